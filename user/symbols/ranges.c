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
	    lock_pattern_is_cache(lock) || lock_pattern_is_member(lock))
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

static bool find_heap_lock(const struct search *search, const struct lock_pattern *lock)
{
	const char *why_not = device_tells_slabs(search->names->device) ? NULL : NO_SLABS;
	struct filter_ranges *found = search->found;
	bool known;

	if (!why_not && lock_pattern_is_member(lock))
		why_not = heap_open(&search->names->heap);
	if (why_not)
		die("-L: cannot recognise '%s': %s", lock->name, why_not);
	known = heap_find_ranges(&search->names->heap, lock, &found->slabs);
	if (found->slabs.count > LOCKSTAT_MAX_SLAB_RANGES)
		found->locks.usable = false;
	return known;
}

static const char *lock_complaint(const struct lock_pattern *lock)
{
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

	if (lock_pattern_is_cache(lock) || lock_pattern_is_member(lock))
		known = find_heap_lock(search, lock);
	else if (symbol_to_find(lock))
		known = find_lock_symbol(search, lock);
	else if (lock->name)
		search->found->roles |= BIT(role_from_name(lock->name));
	else
		add_range(&search->found->locks, lock->value, 1, 0);
	if (!known)
		add_unknown(search, (struct filter){ .locks = lock, .nr_locks = 1 },
			    lock_complaint(lock));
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
	if (needs_symbols(filter)) {
		kernel_symbols_require("look up the names of -L or -S");
		kernel_symbols_select(names->kernel, &search.named, keep_filtered, filter);
	}
	search.addresses_hidden =
		!search.named.has_addresses || device_hides_addresses(names->device);

	for (size_t i = 0; i < filter->nr_locks; i++)
		find_lock(&search, &filter->locks[i]);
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
