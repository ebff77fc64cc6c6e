// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "symbols/lock_functions.h"
#include "symbols/ranges.h"

struct search {
	struct symtab named; /* the symbols that the filter names */
	struct names *names;
	bool addresses_hidden;
	struct filter_ranges *found;
};

static unsigned int role_from_name(const char *name)
{
	for (unsigned int role = LOCKSTAT_ROLE_NONE + 1; role < LOCKSTAT_NR_ROLES; role++) {
		if (!strcmp(name, role_name(role)))
			return role;
	}
	return LOCKSTAT_ROLE_NONE;
}

/* The symbol that holds the lock; NULL if none is needed to recognise it. */
static const char *symbol_to_find(const struct lock_pattern *lock)
{
	if (!lock->name || (!lock->has_offset && role_from_name(lock->name)) ||
	    lock_pattern_is_cache(lock) || lock_pattern_is_member(lock) ||
	    lock_pattern_is_taker(lock))
		return NULL;
	return !lock->has_offset && !strcmp(lock->name, NAME_RQ_LOCK) ? RUN_QUEUE_SYMBOL :
									lock->name;
}

static bool holds_lock(const struct symbol *symbol, const struct lock_pattern *lock)
{
	const char *name = symbol_to_find(lock);

	return name && !symbol->is_function && !strcmp(symbol->name, name);
}

/* Lock functions are cut from stacks, and __pfx_ symbols are only the padding before functions. */
static bool is_matching_caller(const struct symbol *symbol, const char *part)
{
	size_t length = strcspn(part, "+");
	bool matches = part[length] ?
			       !strncmp(symbol->name, part, length) && !symbol->name[length] :
			       !!strstr(symbol->name, part);

	return symbol->is_function && matches &&
	       strncmp(symbol->name, "__pfx_", strlen("__pfx_")) != 0 &&
	       !is_lock_function(symbol->name);
}

static enum symbol_verdict keep_filtered(const struct symbol *symbol, const void *argument)
{
	const struct filter *filter = argument;

	for (size_t i = 0; !symbol->is_function && i < filter->nr_locks; i++) {
		if (holds_lock(symbol, &filter->locks[i]))
			return SYMBOL_KEEP;
	}
	for (size_t i = 0; i < filter->functions.count; i++) {
		if (is_matching_caller(symbol, filter->functions.words[i]))
			return SYMBOL_KEEP;
	}
	return SYMBOL_SKIP;
}

static void add_range(struct range_list *list, u64 start, u32 length, u32 flags)
{
	struct lockstat_range range = { start, length, flags };

	if (list->count == LOCKSTAT_MAX_LIST)
		list->usable = false;
	else
		APPEND(list->ranges, list->count, range);
}

/* A module may be loaded again elsewhere, and another take its place, so no address will do. */
static void add_modules(struct range_list *list)
{
	if (!list->has_modules)
		add_range(list, 0, 1, LOCKSTAT_RANGE_MODULES);
	list->has_modules = true;
}

static void add_symbol(const struct search *search, struct range_list *list,
		       const struct symbol *symbol, u64 offset, u32 length)
{
	if (symbol->module && !symbol->is_percpu)
		add_modules(list);
	else if (search->addresses_hidden)
		list->usable = false;
	else
		add_range(list, symbol->address + offset, length,
			  symbol->is_percpu ? LOCKSTAT_RANGE_PERCPU : 0);
}

static void add_unknown(const struct search *search, struct filter alone, const char *complaint)
{
	APPEND(search->found->unknown, search->found->nr_unknown,
	       (struct unknown_name){ alone, complaint });
}

static bool find_lock_symbol(const struct search *search, const struct lock_pattern *lock)
{
	bool known = false;

	for (size_t i = 0; i < search->named.count; i++) {
		const struct symbol *symbol = &search->named.symbols[i];
		u32 length = strcmp(symbol->name, lock->name) ? RUN_QUEUE_LOCK_SPAN : symbol->size;

		if (!holds_lock(symbol, lock))
			continue;
		if (!search->named.has_addresses && symbol->is_percpu)
			die("-L: cannot recognise the per-CPU lock '%s' %s", lock->name,
			    "while addresses are hidden; check kernel.kptr_restrict");
		add_symbol(search, &search->found->locks, symbol, lock->value,
			   lock->has_offset ? 1 : length);
		known = true;
	}
	if (!known)
		add_modules(&search->found->locks);
	return known;
}

static void require(const struct lock_pattern *lock, const char *why_not)
{
	if (why_not)
		die("-L: cannot recognise '%s': %s", lock->name, why_not);
}

static const char *lack_of_slabs(const struct search *search)
{
	return device_tells_slabs(search->names->device) ? NULL : NO_SLABS;
}

/* A function's name may have a compiler's suffix. */
static enum symbol_verdict keep_function(const struct symbol *symbol, const void *name)
{
	size_t length = strcspn(symbol->name, ".");
	bool matches = strlen(name) == length && !strncmp(symbol->name, name, length);

	return matches && symbol->is_function ? SYMBOL_KEEP : SYMBOL_SKIP;
}

/* Its own name may have dots too, as "state.3" has. */
static enum symbol_verdict keep_variable(const struct symbol *symbol, const void *member)
{
	size_t length = strlen(symbol->name);
	bool matches = !strncmp(symbol->name, member, length) &&
		       strspn((const char *)member + length, ".[");

	return matches && !symbol->is_function ? SYMBOL_KEEP : SYMBOL_SKIP;
}

static void select_symbols(const struct search *search, struct symtab *selected,
			   symbol_judge *judge, const void *argument, bool wants_variables)
{
	kallsyms_require("look up the names of -L or -S");
	kernel_symbols_select(search->names->kernel, selected, judge, argument, wants_variables);
}

/* Its other takers' waits count too, so the module can leave none out. */
static bool find_taker(const struct search *search, const struct lock_pattern *lock)
{
	struct symtab functions;
	bool known;

	select_symbols(search, &functions, keep_function, lock->name + strlen(TAKER_PREFIX), false);
	known = functions.count && !lock->has_offset;
	symtab_free(&functions);
	search->found->locks.usable = false;
	return known;
}

/* In the struct or variable @outer, or if that is NULL, in any. */
static bool has_member(const struct type_unit *unit, const char *outer, const char *path)
{
	for_each_named_type(type, unit, LAYOUT_STRUCT) {
		if ((!outer || !strcmp(type->name, outer)) &&
		    layout_member(unit->btf, type->id, path).size)
			return true;
	}
	for_each_named_type(variable, unit, LAYOUT_VARIABLE) {
		if (!outer &&
		    layout_member(unit->btf, layout_variable_type(unit->btf, variable->id), path)
			    .size)
			return true;
	}
	return false;
}

static bool types_have_member(struct types *types, const char *outer, const char *path)
{
	bool found = has_member(types->kernel, outer, path);

	for (const struct type_unit *unit = found ? NULL : types_of_all(types); unit && !found;
	     unit = unit->next)
		found = has_member(unit, outer, path);
	return found;
}

static bool is_member_of_variable(const struct search *search, const char *name)
{
	struct symtab variables;
	bool found = false;

	select_symbols(search, &variables, keep_variable, name, true);
	for (size_t i = 0; !found && i < variables.count; i++)
		found = types_have_member(&search->names->locks.heap.types, NULL,
					  name + strlen(variables.symbols[i].name));
	symtab_free(&variables);
	return found;
}

static bool find_member(const struct search *search, const struct lock_pattern *lock)
{
	struct heap *heap = &search->names->locks.heap;
	const char *path = strchr(lock->name, '.');

	require(lock, types_open(&heap->types));
	if (lock->has_offset)
		return false;
	if (heap_find_member(heap, lock->name, &search->found->slabs)) {
		require(lock, lack_of_slabs(search));
		return true;
	}
	/* The module cannot tell such a lock from others in its place, but its row's name does. */
	search->found->locks.usable = false;
	return types_have_member(&heap->types, strndupa(lock->name, path - lock->name), path) ||
	       is_member_of_variable(search, lock->name);
}

static bool find_cache(const struct search *search, const struct lock_pattern *lock)
{
	require(lock, lack_of_slabs(search));
	return heap_find_cache(lock, &search->found->slabs);
}

static const char *lock_complaint(const struct search *search, const struct lock_pattern *lock)
{
	if (symbol_to_find(lock) && device_lacks_variables(search->names->device) &&
	    !kernel_symbols_variables_file(search->names->kernel))
		return intern_format(
			"-L: unknown lock '%s'; give a name or an address as -l prints it, since %s",
			lock->name, NO_VARIABLES);
	if (lock_pattern_is_cache(lock))
		return intern_format(
			"-L: unknown slab cache '%s'; give it as /proc/slabinfo lists it",
			lock->name);
	return intern_format("-L: unknown lock '%s'; give a name or an address as -l prints it",
			     lock->name);
}

static void find_lock(const struct search *search, struct lock_pattern *lock)
{
	bool known = true;

	if (lock_pattern_is_cache(lock))
		known = find_cache(search, lock);
	else if (lock_pattern_is_taker(lock))
		known = find_taker(search, lock);
	else if (lock_pattern_is_member(lock))
		known = find_member(search, lock);
	else if (symbol_to_find(lock))
		known = find_lock_symbol(search, lock);
	else if (lock->name)
		search->found->roles |= BIT(role_from_name(lock->name));
	else
		add_range(&search->found->locks, lock->value, 1, 0);
	if (!known)
		add_unknown(search, (struct filter){ .locks = lock, .nr_locks = 1 },
			    lock_complaint(search, lock));
}

static const char *function_complaint(const char *part)
{
	if (strchr(part, '+'))
		return intern_format("-S: this kernel has no '%s'; leave out the offset, or see -v",
				     part);
	return intern_format("-S: no kernel function has '%s' in its name; -v shows stacks", part);
}

static void find_functions(const struct search *search, const char **word)
{
	const char *part = *word, *plus = strchr(part, '+');
	u64 offset = plus ? strtoull(plus, NULL, 16) : 0;
	bool known = false;

	for (size_t i = 0; i < search->named.count; i++) {
		const struct symbol *symbol = &search->named.symbols[i];

		if (!is_matching_caller(symbol, part) ||
		    (search->named.has_addresses && offset > symbol->size))
			continue;
		/* The module looks at the call, which ends where a frame points. */
		add_symbol(search, &search->found->functions, symbol, plus ? offset - 1 : 0,
			   plus ? 1 : symbol->size);
		known = true;
	}
	if (known)
		return;
	if (is_lock_function(part))
		usage_error("-S: stacks leave out lock functions such as '%s'; use -Y TYPE", part);
	add_modules(&search->found->functions);
	add_unknown(search, (struct filter){ .functions = { word, 1 } }, function_complaint(part));
}

static bool needs_symbols(const struct filter *filter)
{
	for (size_t i = 0; i < filter->nr_locks; i++) {
		if (symbol_to_find(&filter->locks[i]))
			return true;
	}
	return filter->functions.count;
}

void filter_ranges_find(struct filter_ranges *found, struct names *names,
			const struct filter *filter)
{
	struct search search = { .names = names, .found = found };

	*found = (struct filter_ranges){ .locks.usable = true, .functions.usable = true };
	if (needs_symbols(filter))
		select_symbols(&search, &search.named, keep_filtered, filter, filter->nr_locks);
	search.addresses_hidden =
		!search.named.has_addresses || device_hides_addresses(names->device);

	for (size_t i = 0; i < filter->nr_locks; i++)
		find_lock(&search, &filter->locks[i]);
	if (found->slabs.count > LOCKSTAT_MAX_SLAB_RANGES)
		found->locks.usable = false;
	for (size_t i = 0; i < filter->functions.count; i++)
		find_functions(&search, &filter->functions.words[i]);
	symtab_free(&search.named);
}

void filter_ranges_free(struct filter_ranges *found)
{
	free(found->locks.ranges);
	free(found->slabs.ranges);
	free(found->functions.ranges);
	free(found->unknown);
}
