// SPDX-License-Identifier: GPL-2.0
#include <lockstat.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/candidates.h"

/* Only the functions of these locks take the spinlock inside them. */
#define LOCKS_WITH_SPINLOCK "mutex rw_semaphore qrwlock rt_mutex rt_mutex_base"
/* These are parts of other structs, and are seldom allocated alone. */
#define BUILDING_BLOCKS "qspinlock wait_queue_head swait_queue_head completion " DECLARED_TYPES
/* Functions with one prefix are a struct's own if at least a third of them are given it. */
#define FAMILY_FRACTION 3
#define MIN_FAMILY 3

struct candidate {
	const char *name;
	const char *module;
	struct lock_path path;
	bool is_loose; /* it fits only by its flexible array, as it would fit any larger object */
};

struct candidates {
	struct candidate *all;
	size_t count;
};

/* The structs that the prototypes around a taker name. */
struct evidence {
	const struct taker *taker;
	struct word_list of_taker, of_callers, indirect;
	struct word_list of_family; /* of the functions with the taker's prefix */
	size_t family_size;
};

static const char *const object_structs[] = {
	[LOCKSTAT_OBJECT_FILE] = "inode dentry file address_space",
	[LOCKSTAT_OBJECT_FILESYSTEM] = "super_block",
	[LOCKSTAT_OBJECT_PROCESS] = "mm_struct signal_struct sighand_struct files_struct",
	[LOCKSTAT_OBJECT_THREAD] = "task_struct",
	[LOCKSTAT_OBJECT_SOCKET] = "sock socket",
	[LOCKSTAT_OBJECT_BLOCK_DEVICE] = "request_queue blk_mq_hw_ctx gendisk",
	[LOCKSTAT_OBJECT_NET_DEVICE] = "net_device netdev_queue Qdisc",
};

bool share_prefix(const char *a, const char *b)
{
	size_t length;

	a += strspn(a, "_");
	b += strspn(b, "_");
	length = strcspn(a, "_-");
	return length && !strncasecmp(a, b, length) && strcspn(b, "_-") == length;
}

static bool leads_through(const struct lock_path *path, const char *structs)
{
	char *rest = strdupa(structs);

	while (rest) {
		if (is_one_of(strsep(&rest, " "), path->structs))
			return true;
	}
	return false;
}

static bool suits_helper(const struct lock_path *path, const struct shape *shape,
			 const char *within)
{
	if (within)
		return leads_through(path, within);
	return shape->lock_type != LOCKSTAT_TYPE_SPINLOCK ||
	       !leads_through(path, LOCKS_WITH_SPINLOCK);
}

/* Modules that share a struct each have a copy of it. */
static void add_once(struct candidates *found, const struct candidate *candidate)
{
	for (size_t i = 0; i < found->count; i++) {
		if (found->all[i].path.text == candidate->path.text &&
		    !strcmp(found->all[i].name, candidate->name))
			return;
	}
	APPEND(found->all, found->count, *candidate);
}

static void collect(const struct type_unit *unit, const struct shape *shape,
		    const struct taker *taker, struct candidates *found)
{
	for_each_named_type(type, unit, LAYOUT_STRUCT) {
		struct candidate candidate = { type->name, unit->module,
					       .is_loose = type->size < shape->min_size };

		if (type->size > shape->max_size ||
		    (candidate.is_loose &&
		     !(shape->may_have_tail && layout_has_tail(unit->btf, type->id))))
			continue;
		candidate.path =
			layout_lock_at(unit->btf, type->id, shape->offset, shape->lock_type);
		candidate.is_loose |= candidate.path.is_in_tail;
		if (candidate.path.matches &&
		    (!taker || suits_helper(&candidate.path, shape, taker->within)))
			add_once(found, &candidate);
	}
}

static void gather_family(const struct type_unit *unit, const char *function,
			  struct evidence *evidence)
{
	char initial = function[strspn(function, "_")];

	for_each_named_type(other, unit, LAYOUT_FUNCTION) {
		if ((*other->name != initial && *other->name != '_') ||
		    !share_prefix(function, other->name))
			continue;
		layout_add_parameters(unit->btf, other->id, false, &evidence->of_family);
		evidence->family_size++;
	}
}

static void gather(struct types *types, struct evidence *evidence)
{
	for (size_t i = 0; i < TAKER_DEPTH && evidence->taker->frames[i].function; i++) {
		const struct taker_frame *frame = &evidence->taker->frames[i];
		const struct type_unit *unit = types_of(types, frame->module);
		u32 id = types_find(unit, LAYOUT_FUNCTION, frame->function);

		if (id)
			layout_add_parameters(unit->btf, id, false,
					      i ? &evidence->of_callers : &evidence->of_taker);
		if (id && !i)
			layout_add_parameters(unit->btf, id, true, &evidence->indirect);
		if (unit && !i)
			gather_family(unit, frame->function, evidence);
	}
}

static size_t mentions(const struct word_list *structs, const char *name)
{
	size_t count = 0;

	for (size_t i = 0; i < structs->count; i++)
		count += !strcmp(structs->words[i], name);
	return count;
}

static bool is_kin(const struct candidate *candidate, const struct evidence *evidence)
{
	const struct taker_frame *frame = evidence->taker->frames;
	size_t in_family = mentions(&evidence->of_family, candidate->name);

	return (frame->function && share_prefix(frame->function, candidate->name)) ||
	       (candidate->module && candidate->module == frame->module) ||
	       (in_family >= MIN_FAMILY && in_family * FAMILY_FRACTION >= evidence->family_size);
}

/* As pipe_inode_info's prefix is in anon_pipe_read(). */
static bool is_middle_word(const char *function, const char *struct_name)
{
	const char *second = strchr(function + strspn(function, "_"), '_');

	return second && strchr(second + 1, '_') && share_prefix(second, struct_name);
}

static bool is_near(const struct candidate *candidate, const struct evidence *evidence)
{
	for (size_t i = 0; i < evidence->of_taker.count; i++) {
		const char *name = evidence->of_taker.words[i];

		if (is_one_of(name, candidate->path.structs) && !is_one_of(name, BUILDING_BLOCKS))
			return true;
	}
	return mentions(&evidence->indirect, candidate->name) ||
	       is_middle_word(evidence->taker->frames[0].function ?: "", candidate->name);
}

static bool is_the_object(const struct candidate *candidate, u64 kind)
{
	return kind < ARRAY_SIZE(object_structs) && object_structs[kind] &&
	       is_one_of(candidate->name, object_structs[kind]);
}

static enum ground ground_for(const struct candidate *candidate, const struct shape *shape,
			      const struct evidence *evidence)
{
	if (is_the_object(candidate, evidence->taker->object_kind))
		return GROUND_OBJECT;
	if (mentions(&evidence->of_taker, candidate->name))
		return GROUND_TAKER;
	if (mentions(&evidence->of_callers, candidate->name))
		return GROUND_CALLER;
	if (shape->is_called && shape->is_called(candidate->name, shape->argument))
		return GROUND_CALLED;
	if (is_kin(candidate, evidence))
		return GROUND_KIN;
	return !candidate->is_loose && is_near(candidate, evidence) ? GROUND_NEAR : GROUND_NONE;
}

static struct verdict verdict_for(const struct candidate *candidate, const struct shape *shape,
				  enum ground ground)
{
	if (!candidate || !candidate->path.text)
		return (struct verdict){};
	return (struct verdict){
		candidate->name,
		shape->is_variable ? candidate->path.text : candidate->path.shared_text,
		ground,
	};
}

static bool is_inside_another(const struct candidates *found, const struct candidate *inner)
{
	for (size_t i = 0; i < found->count; i++) {
		if (&found->all[i] != inner && is_one_of(inner->name, found->all[i].path.structs))
			return true;
	}
	return false;
}

static struct verdict best_grounded(struct types *types, const struct candidates *found,
				    const struct shape *shape, const struct taker *taker)
{
	struct evidence evidence = { .taker = taker };
	const struct candidate *best = NULL;
	enum ground most = GROUND_NONE;

	if (found->count)
		gather(types, &evidence);
	for (size_t i = 0; i < found->count; i++) {
		enum ground ground = ground_for(&found->all[i], shape, &evidence);

		if (ground >= most)
			best = ground > most ? &found->all[i] : NULL;
		most = max_u64(most, ground);
	}
	free(evidence.of_taker.words);
	free(evidence.of_callers.words);
	free(evidence.indirect.words);
	free(evidence.of_family.words);
	if (best && shape->is_variable && is_inside_another(found, best))
		best = NULL;
	return verdict_for(best, shape, most);
}

/* Those that fit only by the elements of their flexible array fit nearly anywhere. */
static const struct candidate *the_only(const struct candidates *found)
{
	const struct candidate *only = NULL;

	for (size_t i = 0; i < found->count; i++) {
		if (found->all[i].path.is_in_tail)
			continue;
		if (only)
			return NULL;
		only = &found->all[i];
	}
	return only && !only->is_loose ? only : NULL;
}

/*
 * With nothing to speak for it, a struct needs every other to be ruled out. That cannot be where a
 * module without types is involved, nor for spinlocks and variables, which are often plain arrays.
 */
static struct verdict left_alone(struct types *types, struct candidates *found,
				 const struct shape *shape, const struct taker *taker)
{
	if (!the_only(found) || shape->lock_type == LOCKSTAT_TYPE_SPINLOCK || shape->is_variable)
		return (struct verdict){};
	for (size_t i = 0; i < TAKER_DEPTH; i++) {
		if (!types_of(types, taker->frames[i].module))
			return (struct verdict){};
	}
	for (const struct type_unit *unit = types_of_all(types)->next; unit; unit = unit->next)
		collect(unit, shape, taker, found);
	return verdict_for(the_only(found), shape, GROUND_ALONE);
}

struct verdict candidates_judge(struct types *types, const struct shape *shape,
				const struct taker *taker)
{
	struct candidates found = {};
	struct verdict verdict;

	collect(types->kernel, shape, taker, &found);
	for (size_t i = 0; i < TAKER_DEPTH; i++) {
		const char *module = taker->frames[i].module;

		if (module && types_of(types, module))
			collect(types_of(types, module), shape, taker, &found);
	}
	verdict = best_grounded(types, &found, shape, taker);
	/* A module seldom takes a lock of the kernel's structs without being given one. */
	if (!verdict.ground && taker->frames[0].function && !taker->frames[0].module)
		verdict = left_alone(types, &found, shape, taker);
	free(found.all);

	/* The lock may be in a struct of that module's own, which nothing here describes. */
	if (verdict.ground != GROUND_OBJECT && !types_of(types, taker->frames[0].module))
		return (struct verdict){};
	return verdict;
}

struct verdict candidates_judge_by_name(const struct type_unit *units, bool all,
					const struct shape *shape)
{
	struct candidates found = {};
	struct verdict verdict;
	size_t kept = 0;

	for (; units; units = all ? units->next : NULL)
		collect(units, shape, NULL, &found);
	for (size_t i = 0; i < found.count; i++) {
		if (shape->is_called(found.all[i].name, shape->argument))
			found.all[kept++] = found.all[i];
	}
	verdict = verdict_for(kept == 1 ? found.all : NULL, shape, GROUND_CALLED);
	free(found.all);
	return verdict;
}
