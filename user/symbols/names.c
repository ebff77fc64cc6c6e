// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "symbols/lock_functions.h"
#include "symbols/names.h"
#include "symbols/owner_functions.h"
#include "util/transient.h"

struct name {
	u64 address;
	bool is_frame;
	bool in_lock_function;
	bool in_owner_plumbing;
	const char *text;
};

const char *role_name(unsigned int role)
{
	static const char *const names[LOCKSTAT_NR_ROLES] = {
		[LOCKSTAT_ROLE_MMAP_LOCK] = NAME_MMAP_LOCK,
		[LOCKSTAT_ROLE_SIGLOCK] = NAME_SIGLOCK,
		[LOCKSTAT_ROLE_ZONE_LOCK] = NAME_ZONE_LOCK,
	};

	return role < LOCKSTAT_NR_ROLES ? names[role] : NULL;
}

/* kallsyms lists the kernel by address, so what these two want is in its first lines. */
static enum symbol_verdict keep_zero_based(const struct symbol *symbol, const void *unused)
{
	(void)unused;
	if (!strcmp(symbol->name, "__per_cpu_end"))
		return SYMBOL_STOP;
	return symbol_is_zero_based(symbol) ? SYMBOL_KEEP : SYMBOL_STOP;
}

static enum symbol_verdict keep_text_start(const struct symbol *symbol, const void *found)
{
	if (!strcmp(symbol->name, "_text") || !strcmp(symbol->name, "_stext"))
		return SYMBOL_KEEP;
	return ((const struct symtab *)found)->count == 2 ? SYMBOL_STOP : SYMBOL_SKIP;
}

bool kallsyms_is_masked(void)
{
	return !access(PROC_KALLSYMS, R_OK) && !first_line(PROC_KALLSYMS);
}

/* KASLR moves the kernel as a whole, so one symbol tells how far. Returns whether one did. */
static bool relocate(struct symtab *from_file, const char *path)
{
	const struct symbol *anchor = NULL;
	struct symtab running;

	if (kallsyms_is_masked())
		die("cannot use %s: " KALLSYMS_MASKED, path);
	symtab_read_kallsyms(&running, PROC_KALLSYMS,
			     &(struct symbol_selector){ keep_text_start, &running });
	if (!running.has_addresses)
		die("cannot use %s: %s hides the kernel's address; check kernel.kptr_restrict",
		    path, PROC_KALLSYMS);
	for (size_t i = 0; !anchor && i < running.count; i++) {
		anchor = symtab_named(from_file, running.symbols[i].name);
		if (anchor)
			symtab_relocate(from_file, running.symbols[i].address - anchor->address);
	}
	symtab_free(&running);
	return anchor;
}

/* schedule() is late in the text of every kernel, so it moves with almost any change. */
static void check_same_kernel(const struct names *names, const char *path)
{
	const struct symbol *expected = symtab_named(&names->from_file, "schedule");
	struct lockstat_symbol found;

	if (!expected)
		return;
	device_symbol(names->device, expected->address, false, &found);
	if (found.offset || strcmp(found.name, expected->name) != 0)
		die("%s is not of the running kernel; its names would be wrong", path);
}

void names_init(struct names *names, const struct device *device, const struct symbol_files *files)
{
	const char *path = files->vmlinux ?: files->kallsyms;

	*names = (struct names){ .device = device };
	if (device_hides_addresses(device))
		names->heap.why_not = "kernel addresses are hidden; check kernel.kptr_restrict";
	if (!path)
		return;
	if (device_hides_addresses(device))
		die("cannot use %s: kernel addresses are hidden; check kernel.kptr_restrict", path);

	if (files->vmlinux)
		symtab_read_vmlinux(&names->from_file, path);
	else
		symtab_read_kallsyms(&names->from_file, path, NULL);
	if (!names->from_file.has_addresses)
		die("%s has no addresses; copy %s as root", path, PROC_KALLSYMS);
	if (!relocate(&names->from_file, path) && files->vmlinux)
		die("%s is not a kernel: it has no symbol _text", path);
	check_same_kernel(names, path);
}

static void keep_name(const void *node, VISIT visit, int depth)
{
	(void)depth;
	if (visit == postorder || visit == leaf)
		transient_keep((*(const struct name *const *)node)->text);
}

void names_keep_some(struct names *names)
{
	if (names->nr_cached < MAX_CACHED_NAMES) {
		twalk(names->cache, keep_name);
		return;
	}
	tdestroy(names->cache, free);
	names->cache = NULL;
	names->nr_cached = 0;
}

void names_free(struct names *names)
{
	symtab_free(&names->from_file);
	symtab_free(&names->zero_based);
	heap_close(&names->heap);
	tdestroy(names->cache, free);
}

static bool rename_from(const struct symtab *symtab, u64 address, struct lockstat_symbol *answer)
{
	/* A call that ends its function returns to the start of the next. */
	const struct symbol *symbol = symtab_at(symtab, address - answer->return_address);

	if (!symbol)
		return false;
	snprintf(answer->name, sizeof(answer->name), "%s", symbol->name);
	answer->offset = address - symbol->address;
	return true;
}

static void name_zero_based(struct names *names, struct lockstat_symbol *answer)
{
	if (rename_from(&names->from_file, answer->offset, answer))
		return;
	if (!names->have_zero_based) {
		symtab_read_kallsyms(&names->zero_based, PROC_KALLSYMS,
				     &(struct symbol_selector){ keep_zero_based, NULL });
		names->have_zero_based = true;
	}
	if (names->zero_based.has_addresses)
		rename_from(&names->zero_based, answer->offset, answer);
}

static bool is_class_key(const char *name)
{
	return !strncmp(name, "__key.", strlen("__key."));
}

static enum symbol_verdict keep_alias_of_key(const struct symbol *symbol, const void *address)
{
	bool is_alias = symbol->address == *(const u64 *)address && !is_class_key(symbol->name);

	return is_alias ? SYMBOL_KEEP : SYMBOL_SKIP;
}

/*
 * Without lockdep a lock class key is empty, and so has the address of the next object. The kernel
 * tells only one name for an address; kallsyms has them all, unless it hides addresses.
 */
static void name_behind_key(u64 address, struct lockstat_symbol *answer)
{
	u64 start = address - answer->offset;
	struct symtab aliases;

	symtab_read_kallsyms(&aliases, PROC_KALLSYMS,
			     &(struct symbol_selector){ keep_alias_of_key, &start });
	if (!rename_from(&aliases, address, answer))
		answer->name[0] = '\0';
	symtab_free(&aliases);
}

static const char *lock_text(const struct lockstat_symbol *answer)
{
	if (role_name(answer->role))
		return role_name(answer->role);
	if (!strcmp(answer->name, RUN_QUEUE_SYMBOL) && answer->offset < RUN_QUEUE_LOCK_SPAN)
		return NAME_RQ_LOCK;
	if (answer->name[0] && answer->offset)
		return transient_format("%s+0x%llx", answer->name, answer->offset);
	return transient(answer->name);
}

static void resolve(struct names *names, struct name *name)
{
	struct lockstat_symbol answer;

	device_symbol(names->device, name->address, name->is_frame, &answer);
	name->in_lock_function = answer.flags & LOCKSTAT_SYMBOL_LOCK_TEXT ||
				 !strcmp(answer.module, "lockstat") ||
				 (name->is_frame && is_lock_function(answer.name));
	name->in_owner_plumbing = name->is_frame && is_owner_plumbing(answer.name);

	if (answer.flags & LOCKSTAT_SYMBOL_PERCPU && !answer.name[0])
		name_zero_based(names, &answer);
	else
		rename_from(&names->from_file, name->address, &answer);
	if (is_class_key(answer.name))
		name_behind_key(name->address, &answer);

	if (!name->is_frame)
		name->text = lock_text(&answer);
	else if (answer.name[0])
		name->text = transient_format("%s+0x%llx", answer.name, answer.offset);
	else
		name->text = transient_format("0x%llx", name->address);
}

static int compare_names(const void *left, const void *right)
{
	const struct name *a = left, *b = right;

	return compare_u64(a->address, b->address) ?: a->is_frame - b->is_frame;
}

static const struct name *look_up(struct names *names, u64 address, bool is_frame)
{
	struct name key = { .address = address, .is_frame = is_frame };
	struct name *name = tree_get(&names->cache, &key, sizeof(key), compare_names);

	if (!name->text) {
		resolve(names, name);
		names->nr_cached++;
	}
	return name;
}

const char *names_lock(struct names *names, u64 address, enum lockstat_role role)
{
	return role_name(role) ?: look_up(names, address, false)->text;
}

void names_heap_lock(struct names *names, struct row *row)
{
	struct heap_name name = heap_name_lock(&names->heap, row->address, row->type);

	row->slab = name.slab;
	if (name.slab && !*row->symbol)
		row->symbol = name.field ?: name.slab;
}

struct stack names_stack(struct names *names, const u64 *addresses, size_t count, size_t max_depth)
{
	struct frame frames[LOCKSTAT_MAX_FRAMES] = {};
	size_t first = 0, depth;

	/* Of a stack with nothing else, the outermost lock function is the best there is. */
	while (first + 1 < count && look_up(names, addresses[first], true)->in_lock_function)
		first++;
	depth = min_u64(min_u64(count - first, max_depth), ARRAY_SIZE(frames));
	for (size_t i = 0; i < depth; i++) {
		frames[i].address = addresses[first + i];
		frames[i].symbol = look_up(names, frames[i].address, true)->text;
	}
	return (struct stack){ transient_bytes(frames, depth * sizeof(*frames)), depth };
}

struct stack names_owner_stack(struct names *names, const u64 *addresses, size_t count)
{
	for (; count > 1; addresses++, count--) {
		const struct name *name = look_up(names, *addresses, true);

		if (!name->in_lock_function && !name->in_owner_plumbing)
			break;
	}
	return names_stack(names, addresses, count, LOCKSTAT_MAX_FRAMES);
}
