// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/lock_functions.h"
#include "symbols/names.h"
#include "util/transient.h"

struct name {
	u64 address;
	u32 generation; /* the address may have another name in each */
	bool is_frame;
	bool in_lock_function;
	bool in_owner_plumbing;
	const char *text;
	/* These are interned, and NULL unless it is a frame or lies inside a variable. */
	const char *symbol;
	const char *module;
	u64 offset;
	const char *helper_of; /* as helper_structs() gives it */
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

void names_init(struct names *names, const struct device *device, const struct symbol_files *files)
{
	*names = (struct names){ .device = device, .kernel = kernel_symbols_open(device, files) };
	names->locks.kernel = names->kernel;
	objects_init(&names->objects, device);
}

static void keep_name(const void *node, VISIT visit, int depth)
{
	(void)depth;
	if (visit == postorder || visit == leaf)
		transient_keep((*(const struct name *const *)node)->text);
}

void names_keep_some(struct names *names)
{
	objects_keep_some(&names->objects);
	user_locks_forget(&names->user);
	user_stacks_keep(&names->user.stacks);
	if (names->nr_cached < MAX_CACHED_NAMES) {
		twalk(names->cache, keep_name);
		return;
	}
	tdestroy(names->cache, free);
	names->cache = NULL;
	names->nr_cached = 0;
	locks_forget(&names->locks);
	names->has_found_takers = false;
}

void names_free(struct names *names)
{
	kernel_symbols_free(names->kernel);
	locks_free(&names->locks);
	objects_free(&names->objects);
	user_locks_close(&names->user);
	tdestroy(names->cache, free);
}

u64 names_tend(struct names *names)
{
	return min_u64(objects_refresh(&names->objects), user_stacks_tend(&names->user.stacks));
}

void names_reconsider(struct names *names)
{
	locks_reconsider(&names->locks);
	user_locks_forget(&names->user);
}

static const char *lock_text(const struct kernel_name *found)
{
	const char *symbol = found->symbol ?: "";

	if (role_name(found->answer->role))
		return role_name(found->answer->role);
	if (!strcmp(symbol, RUN_QUEUE_SYMBOL) && found->offset < RUN_QUEUE_LOCK_SPAN)
		return NAME_RQ_LOCK;
	if (*symbol && found->offset)
		return transient_format("%s+0x%llx", symbol, found->offset);
	return transient(symbol);
}

/* Generated code has no end of names, and no types. */
static void remember_symbol(struct name *name, const struct kernel_name *found)
{
	const char *module = found->answer->module;

	if (!found->symbol || !strcmp(found->module ?: "", BPF_MODULE))
		return;
	if (name->is_frame) {
		name->symbol = intern(strndupa(found->symbol, strcspn(found->symbol, ".")));
		name->helper_of = helper_structs(name->symbol);
	} else if (strchr(name->text, '+')) {
		name->symbol = intern(found->symbol);
	}
	name->module = *module ? intern(module) : NULL;
	name->offset = found->offset;
}

static void resolve(struct names *names, struct name *name)
{
	struct kernel_name found =
		kernel_name_during(names->kernel, name->address, name->is_frame, name->generation);

	name->in_lock_function = found.answer->flags & LOCKSTAT_SYMBOL_LOCK_TEXT ||
				 !strcmp(found.module ?: "", "[lockstat]") ||
				 (name->is_frame && is_lock_function(found.answer->name));
	name->in_owner_plumbing = name->is_frame && is_owner_plumbing(found.answer->name);

	if (!name->is_frame)
		name->text = lock_text(&found);
	else if (found.symbol)
		name->text = transient_format("%s+0x%llx", found.symbol, found.offset);
	else
		name->text = transient_format("0x%llx", name->address);
	remember_symbol(name, &found);
}

static int compare_names(const void *left, const void *right)
{
	const struct name *a = left, *b = right;

	return compare_u64(a->address, b->address)		 ?:
		       compare_u64(a->generation, b->generation) ?:
								   a->is_frame - b->is_frame;
}

static const struct name *look_up(struct names *names, u64 address, u32 generation, bool is_frame)
{
	struct name key = { .address = address, .generation = generation, .is_frame = is_frame };
	struct name *name = tree_get(&names->cache, &key, sizeof(key), compare_names);

	if (!name->text) {
		resolve(names, name);
		names->nr_cached++;
	}
	return name;
}

/* The taker is the first function that is no lock function, and serves no common struct. */
static void find_taker(struct names *names, const u64 *addresses, size_t count, u32 generation,
		       struct taker *taker)
{
	size_t depth = 0;

	for (size_t i = 0; i < count && depth < TAKER_DEPTH; i++) {
		const struct name *name = look_up(names, addresses[i], generation, true);

		if (!depth && (name->in_lock_function || name->helper_of)) {
			taker->within = taker->within ?: name->helper_of;
			continue;
		}
		if (!name->symbol)
			break;
		taker->frames[depth++] = (struct taker_frame){ name->symbol, name->module };
	}
}

static const struct taker *taker_of(struct names *names, const struct wait_record *record)
{
	struct taker taker = {};
	struct lockstat_object stack;

	if (record->object)
		taker.object_kind = object_kind(&names->objects, record);
	if (record->wait->nr_frames)
		find_taker(names, record->frames, record->wait->nr_frames, record->generation,
			   &taker);
	else if (record->taker && device_object(names->device, record->taker, 0, &stack))
		find_taker(names, stack.frames,
			   min_u64(stack.length / sizeof(*stack.frames), ARRAY_SIZE(stack.frames)),
			   stack.facts.number, &taker);
	return intern_bytes(&taker, sizeof(taker));
}

void names_set_lock(struct names *names, const struct wait_record *record, struct row *row)
{
	struct lock_place place = { record->slab, .kind = type_kind(record->wait->type) };
	size_t nr_instances = names->locks.nr_instances;
	const struct taker *taker;

	if (type_is_user(row->type)) {
		user_locks_set_lock(&names->user, &names->objects, record, row);
		return;
	}
	if (*record->slab.cache)
		row->slab = heap_slab_name(&record->slab);
	row->symbol = role_name(record->wait->role);
	if (row->symbol)
		return;
	row->symbol = row->slab;
	if (!row->slab) {
		const struct name *name =
			look_up(names, record->wait->lock, record->generation, false);

		row->symbol = name->text;
		/* A lock with a symbol of its own needs no more, and neither does no lock at all. */
		if (!name->symbol && (*name->text || !record->wait->lock))
			return;
		if (name->symbol) {
			row->variable = name->text;
			place.variable =
				(struct variable){ name->symbol, name->module, name->offset };
		}
	}
	taker = place_needs_takers(&place) ? taker_of(names, record) : NULL;
	if (taker && !record->wait->lock)
		place.taker = taker->frames[0].function;
	row->place = intern_bytes(&place, sizeof(place));
	if (taker)
		locks_note(&names->locks, row->place, record->wait->lock, taker, record->count ?: 1,
			   monotonic_ns());
	names->nr_cached += names->locks.nr_instances - nr_instances;
}

static struct lock_name better_name(struct names *names, const struct row *row)
{
	/* It may have been given a process's lock's name since, by another row. */
	if (row->other || !row->place || process_lock_struct(row->symbol))
		return (struct lock_name){};
	if (names->find_takers && !names->has_found_takers && place_needs_takers(row->place)) {
		names->has_found_takers = true;
		names->find_takers(names);
	}
	return locks_name(&names->locks, row->place, row->address);
}

void names_set_member(struct names *names, struct row *row)
{
	row->symbol = better_name(names, row).text ?: row->symbol;
}

const char *names_shortfall(struct names *names, const struct row *row)
{
	if (row->place && is_taker_name(row->symbol) && !device_tells_slabs(names->device))
		return intern(NO_SLABS);
	return better_name(names, row).shortfall;
}

static struct stack name_frames(struct names *names, const u64 *addresses, size_t count,
				u32 generation, size_t max_depth)
{
	struct frame frames[LOCKSTAT_MAX_FRAMES] = {};
	size_t first = 0, depth;

	/* Of a stack with nothing else, the outermost lock function is the best there is. */
	while (first + 1 < count &&
	       look_up(names, addresses[first], generation, true)->in_lock_function)
		first++;
	depth = min_u64(min_u64(count - first, max_depth), ARRAY_SIZE(frames));
	for (size_t i = 0; i < depth; i++) {
		frames[i].address = addresses[first + i];
		frames[i].symbol = look_up(names, frames[i].address, generation, true)->text;
	}
	return (struct stack){ transient_bytes(frames, depth * sizeof(*frames)), depth };
}

struct stack names_stack(struct names *names, const struct wait_record *record, size_t max_depth)
{
	return name_frames(names, record->frames, record->wait->nr_frames, record->generation,
			   max_depth);
}

struct stack names_owner_stack(struct names *names, const struct wait_record *record)
{
	const u64 *addresses = record->frames + record->wait->nr_frames;
	size_t count = record->wait->nr_owner_frames;

	for (; count > 1; addresses++, count--) {
		const struct name *name = look_up(names, *addresses, record->generation, true);

		if (!name->in_lock_function && !name->in_owner_plumbing)
			break;
	}
	return name_frames(names, addresses, count, record->generation, LOCKSTAT_MAX_FRAMES);
}
