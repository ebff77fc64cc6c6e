/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Between the kernel's addresses and its symbols. There are two ways:
 *
 * The module looks one address up in the kernel's own table. That is far cheaper than reading all
 * of kallsyms, and works when addresses are hidden.
 *
 * Sampling needs no module, and names an address some time after it was met. There kallsyms is read
 * once. It has no sizes, so none of its symbols may cover memory that could have changed hands.
 */
#ifndef SYMBOLS_KERNEL_SYMBOLS_H
#define SYMBOLS_KERNEL_SYMBOLS_H

#include "symbols/kernel_file.h"

/* What kallsyms gives as the module of BPF's code. */
#define BPF_MODULE "[bpf]"

/* At most one is set. Its names come before the kernel's. */
struct symbol_files {
	const char *vmlinux;
	const char *kallsyms;
};

struct kernel_name {
	const char *symbol; /* NULL if there is none */
	u64 offset;
	const char *module; /* as in struct symbol */
	/* NULL, or the module's own answer. That and @symbol then last until the next lookup. */
	const struct lockstat_symbol *answer;
};

struct kernel_symbols;

/* The first way. Only a file of @files is read at once. */
struct kernel_symbols *kernel_symbols_open(const struct device *device,
					   const struct symbol_files *files);
/* Reads now whatever files the names could come to need, so that no name ever waits for a disk. */
void kernel_symbols_preload(struct kernel_symbols *kernel);
/* The name that @address had during a wait of this @generation, if that is certain. */
struct kernel_name kernel_name_during(struct kernel_symbols *kernel, u64 address,
				      bool is_return_address, u32 generation);
struct kernel_name kernel_name_now(struct kernel_symbols *kernel, u64 address);
/* How far @symbol, which begins at @start, is from the next one; 0 if that cannot be told. */
u64 kernel_symbols_span(struct kernel_symbols *kernel, u64 start, const char *symbol);
/* What @judge keeps of the running kernel's symbols, followed by the same of the files'. */
void kernel_symbols_select(struct kernel_symbols *kernel, struct symtab *selected,
			   symbol_judge *judge, const void *argument, bool wants_variables);
/* The file that was given, or else was found for a kernel that does not name its variables; or NULL. */
const char *kernel_symbols_variables_file(struct kernel_symbols *kernel);

/*
 * The second way. It takes long enough to fill a ring, so call it before sampling starts. Generated
 * code, such as BPF's, has names only if every change to it from now on will be passed in.
 */
struct kernel_symbols *kernel_symbols_read(bool gets_changes);
/* @symbol has been generated, or without a name, its memory has been freed. */
void kernel_symbols_change(struct kernel_symbols *kernel, struct symbol symbol);
/* What lay at @address at @time, which has passed, if that is certain. The names are interned. */
struct kernel_name kernel_name_then(struct kernel_symbols *kernel, u64 address, u64 time);

void kernel_symbols_free(struct kernel_symbols *kernel);

#endif /* SYMBOLS_KERNEL_SYMBOLS_H */
