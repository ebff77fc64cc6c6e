/* SPDX-License-Identifier: GPL-2.0 */
/* Symbol tables, from kallsyms or from an ELF file. A file that cannot be read is fatal. */
#ifndef SYMBOLS_SYMTAB_H
#define SYMBOLS_SYMTAB_H

#include "util/util.h"

#define PROC_KALLSYMS "/proc/kallsyms"
/* A longer gap to the next symbol is the end of a region, and not one object. */
#define MAX_SYMBOL_SIZE (16 << 20)

struct Elf;

struct symbol {
	u64 address;
	u32 size;
	bool is_function;
	bool is_percpu;
	const char *name; /* interned once it is in a table */
	const char *module; /* likewise: "[xfs]" if kallsyms says so, or else NULL */
};

/* Sorted by address. */
struct symtab {
	struct symbol *symbols;
	size_t count;
	bool has_addresses; /* kallsyms shows zeros to those who may not see them */
};

enum symbol_verdict {
	SYMBOL_SKIP,
	SYMBOL_KEEP,
	SYMBOL_STOP, /* read no further */
};

/* Chooses the symbols to keep. @size and @is_percpu may not be settled yet. */
typedef enum symbol_verdict symbol_judge(const struct symbol *symbol, const void *argument);

/* Keeps every symbol if @judge is NULL. */
void symtab_read_kallsyms(struct symtab *symtab, const char *path, symbol_judge *judge,
			  const void *argument);
void symtab_read_vmlinux(struct symtab *symtab, const char *path);
/* From the sections of that type in any ELF file. The table may come out empty. */
void symtab_read_elf(struct symtab *symtab, struct Elf *elf, u32 section_type);
/* The variables of a loaded module, from its file. @sections is its directory of those in sysfs. */
void symtab_read_module(struct symtab *symtab, struct Elf *elf, const char *sections);
/* Adds to @selected, which is then no longer sorted, what @judge keeps of @from. */
void symtab_select(struct symtab *selected, const struct symtab *from, symbol_judge *judge,
		   const void *argument);
void symtab_free(struct symtab *symtab);

/* Moves the kernel's symbols by @offset. Modules move on their own, so theirs are dropped. */
void symtab_relocate(struct symtab *symtab, u64 offset);

/* These return NULL if there is none. */
const struct symbol *symtab_at(const struct symtab *symtab, u64 address);
const struct symbol *symtab_named(const struct symtab *symtab, const char *name);

static inline bool is_kernel_address(u64 address)
{
	return address >> 63;
}

/* On older x86-64 kernels, such as 6.1, per-CPU symbols are offsets and not addresses. */
static inline bool symbol_is_zero_based(const struct symbol *symbol)
{
	return !is_kernel_address(symbol->address);
}

#endif /* SYMBOLS_SYMTAB_H */
