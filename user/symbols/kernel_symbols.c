// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/kernel_symbols.h"

/* What kallsyms gives as the module of generated code. The second is for ftrace and kprobes. */
#define BPF_MODULE "[bpf]"
#define BUILTIN_MODULE "[__builtin__"

/* No record tells of a module's unloading, but each load makes a new directory in sysfs. */
struct module {
	const char *name; /* as in a symbol */
	const char *directory;
	u64 inode;
	u64 seen_ns; /* it was still loaded then */
	bool is_gone;
};

struct kernel_symbols {
	struct symtab symtab;
	void *modules; /* a tree of those that were loaded before @symtab was read */
	void *announced; /* a tree of the symbols from ksymbol records */
	bool gets_records;
};

const char *module_directory = "/sys/module";

static int compare_modules(const void *a, const void *b)
{
	return strcmp(((const struct module *)a)->name, ((const struct module *)b)->name);
}

static u64 inode_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}

static void list_modules(struct kernel_symbols *kernel)
{
	DIR *directory = opendir(module_directory);
	struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		struct module module = {
			.name = intern_format("[%s]", entry->d_name),
			.directory = intern_format("%s/%s", module_directory, entry->d_name),
		};

		module.inode = inode_of(module.directory);
		if (module.inode)
			tree_get(&kernel->modules, &module, sizeof(module), compare_modules);
	}
	closedir(directory);
}

static bool was_still_loaded(struct kernel_symbols *kernel, const char *name, u64 time)
{
	struct module **node =
		tfind(&(struct module){ .name = name }, &kernel->modules, compare_modules);
	struct module *module;

	if (!node)
		return false;
	module = *node;
	if (time > module->seen_ns && !module->is_gone) {
		u64 now = monotonic_ns();

		module->is_gone = inode_of(module->directory) != module->inode;
		if (!module->is_gone)
			module->seen_ns = now;
	}
	return time <= module->seen_ns;
}

static bool is_generated(const struct symbol *symbol)
{
	return !strcmp(symbol->module, BPF_MODULE) ||
	       !strncmp(symbol->module, BUILTIN_MODULE, strlen(BUILTIN_MODULE));
}

/* The kernel's image is in one piece, and so is a module's code. */
static bool are_in_one_piece(const struct symbol *a, const struct symbol *b)
{
	if (a->module != b->module)
		return false;
	return !a->module || (a->is_function && b->is_function && !is_generated(a));
}

/* Elsewhere a whole page without a symbol may be free, and go to the next module to be loaded. */
static void end_symbols_at_holes(struct symtab *symtab)
{
	u64 page_size = getpagesize();

	for (size_t i = 0; i < symtab->count; i++) {
		struct symbol *symbol = &symtab->symbols[i];
		const struct symbol *next = i + 1 < symtab->count ? symbol + 1 : NULL;
		u64 rest_of_page = page_size - symbol->address % page_size;

		if (!next || (!are_in_one_piece(symbol, next) &&
			      next->address - symbol->address >= rest_of_page + page_size))
			symbol->size = rest_of_page;
	}
}

struct kernel_symbols *kernel_symbols_read(const char *kallsyms, bool gets_records)
{
	struct kernel_symbols *kernel = zalloc(sizeof(*kernel));

	kernel->gets_records = gets_records;
	list_modules(kernel);
	symtab_read_kallsyms(&kernel->symtab, kallsyms, NULL);
	if (!kernel->symtab.has_addresses)
		note("%s hides its addresses, so the kernel's symbols are unknown; see kernel.kptr_restrict",
		     kallsyms);
	end_symbols_at_holes(&kernel->symtab);
	return kernel;
}

void kernel_symbols_free(struct kernel_symbols *kernel)
{
	if (!kernel)
		return;
	symtab_free(&kernel->symtab);
	tdestroy(kernel->modules, free);
	tdestroy(kernel->announced, free);
	free(kernel);
}

/* Symbols that overlap are equal. */
static int compare_extents(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address < b->address)
		return b->address - a->address < a->size ? 0 : -1;
	return a->address - b->address < b->size ? 0 : 1;
}

static struct symbol *find_announced(const struct kernel_symbols *kernel, u64 address, u32 size)
{
	struct symbol **node = tfind(&(struct symbol){ .address = address, .size = size },
				     &kernel->announced, compare_extents);

	return node ? *node : NULL;
}

void kernel_symbols_update(struct kernel_symbols *kernel, const struct ksymbol_record *record)
{
	struct symbol symbol = { .address = record->address, .size = record->size ?: 1 };
	struct symbol *old = (struct symbol *)symtab_at(&kernel->symtab, symbol.address);

	if (old)
		old->size = symbol.address - old->address;
	while ((old = find_announced(kernel, symbol.address, symbol.size))) {
		tdelete(old, &kernel->announced, compare_extents);
		free(old);
	}
	if (record->flags & KSYMBOL_UNREGISTERED)
		return;
	symbol.name = intern(record->name);
	symbol.module = record->kind == KSYMBOL_BPF ? intern(BPF_MODULE) : NULL;
	tree_get(&kernel->announced, &symbol, sizeof(symbol), compare_extents);
}

const struct symbol *kernel_symbol_at(struct kernel_symbols *kernel, u64 address, u64 time)
{
	const struct symbol *symbol = find_announced(kernel, address, 1);

	if (symbol)
		return symbol;
	symbol = symtab_at(&kernel->symtab, address);
	if (!symbol || !symbol->module)
		return symbol;
	if (is_generated(symbol))
		return kernel->gets_records ? symbol : NULL;
	return was_still_loaded(kernel, symbol->module, time) ? symbol : NULL;
}
