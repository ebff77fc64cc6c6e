// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "model/stable.h"
#include "render/paths.h"
#include "render/stacks.h"

static void add_step(struct path *path, enum step_kind kind, const char *name)
{
	APPEND(path->steps, path->depth, (struct step){ *name ? name : UNNAMED_LABEL, kind });
}

static void add_stack(struct path *path, const struct stack *stack)
{
	for (size_t i = stack->depth; i--;)
		add_step(path, STEP_FUNCTION, stable_function(stack->frames[i].symbol));
}

static void add_user_stack(struct path *path, const struct stack *stack)
{
	if (!stack->depth)
		add_step(path, STEP_GROUP, NO_USER_STACK_LABEL);
	add_stack(path, stack);
}

static void add_waiter(struct path *path, const struct row *row, u32 keys)
{
	if (keys & KEY_CPU)
		add_step(path, STEP_GROUP, intern_format("cpu%u", row->cpu));
	if (keys & KEY_CGROUP)
		add_step(path, STEP_GROUP, row->cgroup);
	if (keys & KEY_PROCESS)
		add_step(path, STEP_GROUP, row->process.comm);
	if (keys & (KEY_THREAD | KEY_COMM))
		add_step(path, STEP_GROUP, row->thread.comm);
	if (keys & KEY_USER_STACK)
		add_user_stack(path, &row->user_stack);
	if (keys & KEY_STACK && row->stack.depth)
		add_stack(path, &row->stack);
	else if (keys & KEY_CALLER && !(keys & KEY_USER_STACK && type_is_user(row->type)))
		add_step(path, STEP_FUNCTION, stable_function(row->caller));
}

static void add_owner(struct path *path, const struct row *row, u32 keys, enum lockstat_basis basis)
{
	const char *label = row_owner_label(row);

	if (row->owner.id == LOCKSTAT_TASK_UNKNOWN) {
		add_step(path, STEP_GROUP, UNKNOWN_LABEL);
		return;
	}
	if (keys & KEY_OWNER_CGROUP)
		add_step(path, STEP_GROUP, row->owner_cgroup);
	if (keys & (KEY_OWNER | KEY_OWNER_COMM))
		add_step(path, STEP_GROUP, row->owner.comm);
	if (basis_caveat(basis))
		add_step(path, STEP_GROUP, basis_caveat(basis));
	if (!(keys & KEY_OWNER_STACK))
		return;
	if (row->owner_throttler)
		add_step(path, STEP_GROUP, intern_format("throttled by %s", row->owner_throttler));
	add_step(path, STEP_GROUP, intern_format("%.*s", (int)strcspn(label, ":"), label));
	if (keys & KEY_OWNER_USER_STACK)
		add_user_stack(path, &row->owner_user_stack);
	add_stack(path, &row->owner_stack);
}

/* Locks without a name are known by their type alone: thousands of addresses would be slivers. */
static void add_lock(struct path *path, const struct row *row, u32 keys)
{
	const char *type = row_type_name(row, keys);
	bool has_name = keys & (KEY_LOCK | KEY_NAME);

	if (has_name && *row->symbol)
		add_step(path, STEP_LOCK, intern_format("%s (%s)", row->symbol, type));
	else if (has_name || keys_have_type(keys))
		add_step(path, STEP_LOCK, intern_format("(%s)", type));
	if (keys & (KEY_LOCK | KEY_OBJECT) &&
	    (has_name ? row_has_own_object(row) : row_has_object(row)))
		add_step(path, STEP_LOCK, stable_object(row->object));
	else if (!path->depth)
		add_step(path, STEP_LOCK, NO_OBJECT_LABEL);
}

static struct path path_of(const struct row *row, u32 keys, enum lockstat_basis basis)
{
	struct path path = { .waits = row->stats.count, .wait_ns = row->stats.total_ns };

	if (row->other) {
		add_step(&path, STEP_GROUP, OTHER_LABEL);
		return path;
	}
	add_waiter(&path, row, keys);
	if (keys & OWNER_KEYS)
		add_owner(&path, row, keys, basis);
	add_lock(&path, row, keys);
	return path;
}

/* An owner's row has a path for each basis of its blame. The largest gets the waits. */
static void add_paths(struct paths *paths, const struct row *row, u32 keys)
{
	const struct blame *blame = &row->stats.blame;

	if (!(keys & OWNER_KEYS)) {
		APPEND(paths->at, paths->count, path_of(row, keys, LOCKSTAT_BASIS_HELD));
		return;
	}
	for (enum lockstat_basis basis = 0; basis < NR_BLAME_BASES; basis++) {
		bool is_main = basis == blame_main_basis(blame);
		struct path path;

		if (!is_main && !blame_part_ns(blame, basis))
			continue;
		path = path_of(row, keys, basis);
		path.waits = is_main ? path.waits : 0;
		path.wait_ns = blame_part_ns(blame, basis);
		APPEND(paths->at, paths->count, path);
	}
}

static int compare_paths(const void *left, const void *right)
{
	const struct path *a = left, *b = right;
	int order = 0;

	for (size_t i = 0; !order && i < a->depth && i < b->depth; i++)
		order = strcmp(a->steps[i].name, b->steps[i].name);
	return order ?: compare_u64(a->depth, b->depth);
}

void paths_from_result(struct paths *paths, const struct result *result, const struct view *view)
{
	struct paths all = {};
	size_t count = 0;
	struct path *at;

	for (size_t i = 0; i < view_nr_rows(view, result->nr_rows); i++)
		add_paths(&all, &result->rows[i], result->keys);
	at = all.at ?: zalloc(sizeof(*at));
	qsort(at, all.count, sizeof(*at), compare_paths);

	for (size_t i = 0; i < all.count; i++) {
		if (!count || compare_paths(&at[count - 1], &at[i])) {
			at[count++] = at[i];
			continue;
		}
		at[count - 1].waits += at[i].waits;
		at[count - 1].wait_ns += at[i].wait_ns;
		free(at[i].steps);
	}
	*paths = (struct paths){ at, count };
}

void paths_free(struct paths *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		free(paths->at[i].steps);
	free(paths->at);
}
