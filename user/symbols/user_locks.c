// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>

#include "model/stable.h"
#include "symbols/user_locks.h"
#include "util/transient.h"

struct lock_label {
	u64 object;
	u64 address;
	const char *symbol;
	bool is_variable;
};

void user_locks_forget(struct user_locks *locks)
{
	tdestroy(locks->names, free);
	locks->names = NULL;
}

void user_locks_close(struct user_locks *locks)
{
	user_locks_forget(locks);
	user_stacks_close(&locks->stacks);
}

struct stack user_locks_stack(struct user_locks *locks, u32 id, const struct wait_record *record)
{
	const struct user_stack *found = user_stack_of(&locks->stacks, id, record);

	return found ? found->stack : (struct stack){};
}

void user_locks_set_caller(struct user_locks *locks, const struct wait_record *record,
			   struct row *row)
{
	struct stack stack = user_locks_stack(locks, record->user_stack, record);

	row->caller = stack.depth ? stack.frames->symbol : NO_USER_STACK_LABEL;
}

/* A table by lock has no stacks, but the module has kept one for each lock. */
static const struct user_stack *taker_of(struct user_stacks *stacks,
					 const struct wait_record *record)
{
	struct lockstat_object taker;

	if (record->user_stack)
		return user_stack_of(stacks, record->user_stack, record);
	if (record->taker && device_object(stacks->device, record->taker, 0, &taker))
		return user_stack_of(stacks, taker.facts.number, record);
	return NULL;
}

static void find_name(struct lock_label *label, const struct user_stacks *stacks,
		      const struct user_stack *taker, u8 type)
{
	if (!(label->address & LOCKSTAT_SHARED_FUTEX))
		label->symbol = user_variable(stacks, taker, label->address);
	label->is_variable = label->symbol;
	if (!label->symbol && type == LOCKSTAT_TYPE_MALLOC)
		label->symbol = NAME_MALLOC_ARENA;
	if (!label->symbol && taker->stack.depth)
		label->symbol = transient_format(TAKER_PREFIX "%s",
						 short_function(taker->stack.frames->symbol));
}

static int compare_labels(const void *left, const void *right)
{
	const struct lock_label *a = left, *b = right;

	return compare_u64(a->object, b->object) ?: compare_u64(a->address, b->address);
}

void user_locks_set_lock(struct user_locks *locks, struct objects *objects,
			 const struct wait_record *record, struct row *row)
{
	struct lock_label key = { .object = record->object }, *label;
	const struct user_stack *taker = NULL;

	if (row->type == LOCKSTAT_TYPE_FILE_LOCK) {
		row->symbol = object_text(objects, record) ?: "";
		return;
	}
	if (record->wait->type == LOCKSTAT_TYPE_UNSORTED)
		taker = taker_of(&locks->stacks, record);
	if (taker)
		row->address -= taker->futex_offset;

	key.address = row->address;
	label = tree_get(&locks->names, &key, sizeof(key), compare_labels);
	if (!label->symbol)
		taker = taker ?: taker_of(&locks->stacks, record);
	if (!label->symbol && taker)
		find_name(label, &locks->stacks, taker, row->type);
	row->symbol = label->symbol ?: "";
	if (label->is_variable && strstr(row->symbol, "+0x"))
		row->variable = row->symbol;
}
