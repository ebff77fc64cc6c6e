/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's symbols while modules and generated code come and go. kallsyms is read only once,
 * and has no sizes, so none of its symbols may claim memory that could have changed hands since.
 */
#ifndef SYMBOLS_KERNEL_SYMBOLS_H
#define SYMBOLS_KERNEL_SYMBOLS_H

#include "perf/record.h"
#include "symbols/symtab.h"

struct kernel_symbols;

/* Where the loaded modules are listed. Tests point it elsewhere. */
extern const char *module_directory;

/*
 * Takes long enough to fill a ring, so call it before sampling starts. Generated code, such as
 * BPF's, has names only if every ksymbol record from now on will be passed in.
 */
struct kernel_symbols *kernel_symbols_read(const char *kallsyms, bool gets_records);
void kernel_symbols_update(struct kernel_symbols *kernel, const struct ksymbol_record *record);
void kernel_symbols_free(struct kernel_symbols *kernel);

/* What lay at @address at @time, which has passed. NULL unless that is certain. */
const struct symbol *kernel_symbol_at(struct kernel_symbols *kernel, u64 address, u64 time);

#endif /* SYMBOLS_KERNEL_SYMBOLS_H */
