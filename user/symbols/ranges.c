// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "symbols/lock_functions.h"
#include "symbols/ranges.h"

struct search {
	struct symtab named; /* the symbols that the filter names */
	struct heap *heap;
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
	    lock_pattern_is_of_heap(lock))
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

static void add_range(struct range_list *list, u64 start, u32 length, bool is_percpu)
{
	struct lockstat_range range = { start, length, is_percpu ? LOCKSTAT_RANGE_PERCPU : 0 };

	if (list->count == LOCKSTAT_MAX_LIST)
		list->usable = false;
	else
		APPEND(list->ranges, list->count, range);
}

static void find_lock_symbol(const struct search *search, const struct lock_pattern *lock)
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
		add_range(&search->found->locks, symbol->address + lock->value,
			  lock->has_offset ? 1 : length, symbol->is_percpu);
		known = true;
	}
	if (!known)
		usage_error("-L: unknown lock '%s'; give a name or an address as -l prints it",
			    lock->name);
	if (search->addresses_hidden)
		search->found->locks.usable = false;
}

/* Objects come and go, so the module cannot be told where they are: rows are filtered by name. */
static void check_heap_lock(const struct search *search, const struct lock_pattern *lock)
{
	const char *why_not = heap_open(search->heap);
	bool is_cache = *lock->name == SLAB_PREFIX;

	if (why_not)
		die("-L: cannot recognise '%s': %s", lock->name, why_not);
	if (!heap_has_name(search->heap, lock->name) || (lock->has_offset && !is_cache))
		usage_error("-L: unknown %s '%s'; %s", is_cache ? "slab cache" : "lock", lock->name,
			    is_cache ? "give it as /proc/slabinfo lists it" :
				       "give a name or an address as -l prints it");
	search->found->locks.usable = false;
}

static void find_lock(const struct search *search, const struct lock_pattern *lock)
{
	if (lock_pattern_is_of_heap(lock))
		check_heap_lock(search, lock);
	else if (symbol_to_find(lock))
		find_lock_symbol(search, lock);
	else if (lock->name)
		search->found->roles |= BIT(role_from_name(lock->name));
	else
		add_range(&search->found->locks, lock->value, 1, false);
}

static void find_functions(const struct search *search, const char *part)
{
	const char *plus = strchr(part, '+');
	u64 offset = plus ? strtoull(plus, NULL, 16) : 0;
	bool known = false;

	for (size_t i = 0; i < search->named.count; i++) {
		const struct symbol *symbol = &search->named.symbols[i];

		if (!is_matching_caller(symbol, part) ||
		    (search->named.has_addresses && offset > symbol->size))
			continue;
		/* The module looks at the call, which ends where a frame points. */
		add_range(&search->found->functions, symbol->address + (plus ? offset - 1 : 0),
			  plus ? 1 : symbol->size, false);
		known = true;
	}
	if (!known && is_lock_function(part))
		usage_error("-S: stacks leave out lock functions such as '%s'; use -Y TYPE", part);
	if (!known && plus)
		usage_error("-S: this kernel has no '%s'; leave out the offset, or see -v", part);
	if (!known)
		usage_error("-S: no kernel function has '%s' in its name; -v shows stacks", part);
	if (search->addresses_hidden)
		search->found->functions.usable = false;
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
	struct search search = { .heap = &names->heap, .found = found };

	*found = (struct filter_ranges){ .locks.usable = true, .functions.usable = true };
	if (needs_symbols(filter)) {
		kernel_symbols_require("look up the names of -L or -S");
		kernel_symbols_select(names->kernel, &search.named, keep_filtered, filter);
	}
	search.addresses_hidden =
		!search.named.has_addresses || device_hides_addresses(names->device);

	for (size_t i = 0; i < filter->nr_locks; i++)
		find_lock(&search, &filter->locks[i]);
	for (size_t i = 0; i < filter->functions.count; i++)
		find_functions(&search, filter->functions.words[i]);
	symtab_free(&search.named);
}

void filter_ranges_free(struct filter_ranges *found)
{
	free(found->locks.ranges);
	free(found->functions.ranges);
}
