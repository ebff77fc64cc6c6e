// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "symbols/kernel_symbols.h"
#include "symbols/module_files.h"

/* What kallsyms gives as the module of the code that ftrace and kprobes generate. */
#define BUILTIN_MODULE "[__builtin__"

/* No record tells of a module's unloading. */
struct module {
	const char *name; /* as in a symbol */
	const char *directory;
	u64 load_id;
	u64 seen_ns; /* it was still loaded then */
	bool is_gone;
};

struct kernel_symbols {
	const struct device *device;
	struct lockstat_symbol answer;
	const char *path; /* NULL, or the file that is in @from_file */
	struct symtab from_file;
	bool has_sought_file;
	struct module_files module_files;
	struct symtab zero_based; /* read when a lock first needs it */
	bool have_zero_based;
	void *aliases; /* a tree of what is behind the empty symbols of the kernel itself */

	struct symtab all;
	void *modules; /* a tree of those that were loaded before @all was read */
	void *generated; /* a tree of the symbols that have come since */
	bool gets_changes;
};

/* kallsyms lists the kernel by address, so what these two want is in its first lines. */
static enum symbol_verdict keep_zero_based(const struct symbol *symbol, const void *unused)
{
	(void)unused;
	if (!strcmp(symbol->name, "__per_cpu_end"))
		return SYMBOL_STOP;
	return symbol_is_zero_based(symbol) ? SYMBOL_KEEP : SYMBOL_STOP;
}

struct kernel_symbols *kernel_symbols_open(const struct device *device,
					   const struct symbol_files *files)
{
	struct kernel_symbols *kernel = zalloc(sizeof(*kernel));

	kernel->device = device;
	kernel->path = files->vmlinux ?: files->kallsyms;
	if (kernel->path)
		kernel_file_read(&kernel->from_file, device, kernel->path, files->vmlinux);
	kernel->has_sought_file = kernel->path || !device_lacks_variables(device);
	return kernel;
}

/* It takes time and memory, and so waits for a variable that needs it. */
static const struct symtab *variables_from_file(struct kernel_symbols *kernel)
{
	if (!kernel->has_sought_file)
		kernel->path = kernel_file_find(&kernel->from_file, kernel->device);
	kernel->has_sought_file = true;
	return &kernel->from_file;
}

const char *kernel_symbols_variables_file(struct kernel_symbols *kernel)
{
	variables_from_file(kernel);
	return kernel->path;
}

void kernel_symbols_preload(struct kernel_symbols *kernel)
{
	if (!device_lacks_variables(kernel->device))
		return;
	variables_from_file(kernel);
	module_files_preload(&kernel->module_files);
}

void kernel_symbols_select(struct kernel_symbols *kernel, struct symtab *selected,
			   symbol_judge *judge, const void *argument, bool wants_variables)
{
	symtab_read_kallsyms(selected, PROC_KALLSYMS, judge, argument);
	symtab_select(selected, wants_variables ? variables_from_file(kernel) : &kernel->from_file,
		      judge, argument);
	if (wants_variables && device_lacks_variables(kernel->device))
		module_variables_select(&kernel->module_files, selected, judge, argument);
}

static bool rename_to(const struct symbol *symbol, u64 address, struct kernel_name *name)
{
	if (!symbol)
		return false;
	name->symbol = symbol->name;
	name->offset = address - symbol->address;
	return true;
}

static void name_zero_based(struct kernel_symbols *kernel, struct kernel_name *name)
{
	const struct symbol *symbol;

	/* The address is hidden. */
	if (!name->offset)
		return;
	/* The modules' variables follow the section, where the image has other things. */
	symbol = symtab_at(variables_from_file(kernel), name->offset);
	if (symbol && symbol->is_percpu && rename_to(symbol, name->offset, name))
		return;
	if (!kernel->have_zero_based) {
		symtab_read_kallsyms(&kernel->zero_based, PROC_KALLSYMS, keep_zero_based, NULL);
		kernel->have_zero_based = true;
	}
	if (kernel->zero_based.has_addresses)
		rename_to(symtab_at(&kernel->zero_based, name->offset), name->offset, name);
}

/* A lock class key without lockdep, or a mark that the linker leaves before a module's data. */
static bool is_empty(const char *name)
{
	return !strncmp(name, "__key.", strlen("__key.")) || !strcmp(name, "__start_alloc_tags") ||
	       !strcmp(name, "__stop_alloc_tags");
}

static enum symbol_verdict keep_alias(const struct symbol *symbol, const void *address)
{
	bool is_alias = symbol->address == *(const u64 *)address && !is_empty(symbol->name);

	return is_alias ? SYMBOL_KEEP : SYMBOL_SKIP;
}

/* A list of symbols tells of the present, and so of a wait only if nothing has changed since. */
static bool is_unchanged(const struct kernel_symbols *kernel, u64 address, u32 generation)
{
	const struct lockstat_symbol *then = &kernel->answer;
	struct lockstat_symbol now;

	if (!generation)
		return true;
	device_symbol(kernel->device, address, then->return_address, 0, &now);
	return now.offset == then->offset && !strcmp(now.name, then->name) &&
	       !strcmp(now.module, then->module);
}

static void name_from_file(const struct kernel_symbols *kernel, u64 address, u32 generation,
			   struct kernel_name *name)
{
	/* A call that ends its function returns to the start of the next. */
	const struct symbol *symbol =
		symtab_at(&kernel->from_file, address - name->answer->return_address);

	if (!symbol)
		return;
	/* The file may be from before this module, or this build of it, was loaded. */
	if (symbol->module &&
	    (symbol->module != name->module || symbol->address != address - name->offset))
		return;
	if (is_unchanged(kernel, address, generation))
		rename_to(symbol, address, name);
}

/* It has no name if there is none. */
static struct symbol read_alias(u64 start)
{
	struct symbol alias = { .address = start };
	struct symtab aliases;

	symtab_read_kallsyms(&aliases, PROC_KALLSYMS, keep_alias, &start);
	if (aliases.count)
		alias = aliases.symbols[aliases.count - 1];
	symtab_free(&aliases);
	return alias;
}

/*
 * An empty symbol has the address of the next object. The kernel tells only one name for an
 * address; kallsyms has them all, unless it hides addresses.
 */
static void name_behind(struct kernel_symbols *kernel, u64 address, u32 generation,
			struct kernel_name *name)
{
	u64 start = address - name->offset;
	const struct symbol *known = tree_find(&kernel->aliases, &start, compare_leading_u64);
	struct symbol alias = known ? *known : read_alias(start);

	if (!name->module)
		tree_get(&kernel->aliases, &alias, sizeof(alias), compare_leading_u64);
	else if (alias.module != name->module || !is_unchanged(kernel, address, generation))
		alias.name = NULL;
	name->symbol = alias.name;
}

/* For one that the kernel has just failed to name. */
static const struct symbol *variable_at(struct kernel_symbols *kernel, u64 address)
{
	const char *module = kernel->answer.module;

	return symtab_at(*module ? module_variables(&kernel->module_files, module) :
				   variables_from_file(kernel),
			 address);
}

struct kernel_name kernel_name_during(struct kernel_symbols *kernel, u64 address,
				      bool is_return_address, u32 generation)
{
	struct lockstat_symbol *answer = &kernel->answer;
	struct kernel_name name = { .answer = answer };

	device_symbol(kernel->device, address, is_return_address, generation, answer);
	name.symbol = *answer->name ? answer->name : NULL;
	name.offset = answer->offset;
	name.module = *answer->module ? intern_format("[%s]", answer->module) : NULL;
	if (answer->flags & LOCKSTAT_SYMBOL_PERCPU && !name.symbol)
		name_zero_based(kernel, &name);
	else
		name_from_file(kernel, address, generation, &name);
	if (!name.symbol && !is_return_address && device_lacks_variables(kernel->device))
		rename_to(variable_at(kernel, address), address, &name);
	if (name.symbol && is_empty(name.symbol))
		name_behind(kernel, address, generation, &name);
	return name;
}

struct kernel_name kernel_name_now(struct kernel_symbols *kernel, u64 address)
{
	return kernel_name_during(kernel, address, false, 0);
}

static bool reaches(const struct kernel_symbols *kernel, u64 start, u64 offset)
{
	struct lockstat_symbol found;

	device_symbol(kernel->device, start + offset, false, 0, &found);
	return *found.name && found.offset == offset;
}

/* A few dozen questions to the module take far less time than a reading of kallsyms. */
u64 kernel_symbols_span(struct kernel_symbols *kernel, u64 start, const char *symbol)
{
	u64 inside = 0, outside = MAX_SYMBOL_SIZE;
	const struct symbol *variable;
	struct kernel_name name;

	if (device_hides_addresses(kernel->device))
		return 0;
	name = kernel_name_now(kernel, start);
	if (strcmp(name.symbol ?: "", symbol) != 0)
		return 0;
	variable = *name.answer->name || name.offset ? NULL : variable_at(kernel, start);
	if (variable)
		return variable->size;
	if (!reaches(kernel, start, 0))
		return 0;
	while (outside - inside > 1) {
		u64 middle = inside + (outside - inside) / 2;

		*(reaches(kernel, start, middle) ? &inside : &outside) = middle;
	}
	return outside;
}

static void list_modules(struct kernel_symbols *kernel)
{
	const char **names;
	size_t count = module_directories(&names);

	for (size_t i = 0; i < count; i++) {
		const struct module module = {
			.name = intern_format("[%s]", names[i]),
			.directory = names[i],
			.load_id = module_load_id(names[i]),
		};

		if (module.load_id)
			tree_get(&kernel->modules, &module, sizeof(module),
				 compare_leading_pointer);
	}
	free(names);
}

static bool was_still_loaded(struct kernel_symbols *kernel, const char *name, u64 time)
{
	struct module *module = tree_find(&kernel->modules, &name, compare_leading_pointer);

	if (!module)
		return false;
	if (time > module->seen_ns && !module->is_gone) {
		u64 now = monotonic_ns();

		module->is_gone = module_load_id(module->directory) != module->load_id;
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

struct kernel_symbols *kernel_symbols_read(bool gets_changes)
{
	struct kernel_symbols *kernel = zalloc(sizeof(*kernel));

	kernel->gets_changes = gets_changes;
	list_modules(kernel);
	symtab_read_kallsyms(&kernel->all, PROC_KALLSYMS, NULL, NULL);
	if (!kernel->all.has_addresses)
		note("%s hides its addresses, so the kernel's symbols are unknown; see kernel.kptr_restrict",
		     PROC_KALLSYMS);
	end_symbols_at_holes(&kernel->all);
	return kernel;
}

/* Symbols that overlap are equal. */
static int compare_extents(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address < b->address)
		return b->address - a->address < a->size ? 0 : -1;
	return a->address - b->address < b->size ? 0 : 1;
}

void kernel_symbols_change(struct kernel_symbols *kernel, struct symbol symbol)
{
	struct symbol *old = (struct symbol *)symtab_at(&kernel->all, symbol.address);

	if (old)
		old->size = symbol.address - old->address;
	while ((old = tree_find(&kernel->generated, &symbol, compare_extents))) {
		tdelete(old, &kernel->generated, compare_extents);
		free(old);
	}
	if (symbol.name)
		tree_get(&kernel->generated, &symbol, sizeof(symbol), compare_extents);
}

static const struct symbol *listed_then(struct kernel_symbols *kernel, u64 address, u64 time)
{
	const struct symbol *symbol = symtab_at(&kernel->all, address);

	if (!symbol || !symbol->module)
		return symbol;
	if (is_generated(symbol))
		return kernel->gets_changes ? symbol : NULL;
	return was_still_loaded(kernel, symbol->module, time) ? symbol : NULL;
}

struct kernel_name kernel_name_then(struct kernel_symbols *kernel, u64 address, u64 time)
{
	const struct symbol byte = { .address = address, .size = 1 };
	const struct symbol *found = tree_find(&kernel->generated, &byte, compare_extents);

	found = found ?: listed_then(kernel, address, time);
	if (!found)
		return (struct kernel_name){};
	return (struct kernel_name){ found->name, address - found->address, found->module, NULL };
}

void kernel_symbols_free(struct kernel_symbols *kernel)
{
	if (!kernel)
		return;
	symtab_free(&kernel->from_file);
	module_files_free(&kernel->module_files);
	symtab_free(&kernel->zero_based);
	symtab_free(&kernel->all);
	tdestroy(kernel->aliases, free);
	tdestroy(kernel->modules, free);
	tdestroy(kernel->generated, free);
	free(kernel);
}
