// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/stable.h"

static const char *name_up_to(const char *symbol, const char *ends)
{
	int length = strcspn(symbol, ends);

	if (!length || !strncmp(symbol, "0x", 2))
		return UNNAMED_LABEL;
	return intern_format("%.*s", length, symbol);
}

const char *stable_function(const char *symbol)
{
	return name_up_to(symbol, "+.");
}

static struct stack stable_stack(const struct stack *stack)
{
	struct frame frames[LOCKSTAT_MAX_FRAMES] = {};

	for (size_t i = 0; i < stack->depth; i++)
		frames[i].symbol = stable_function(stack->frames[i].symbol);
	return (struct stack){ intern_bytes(frames, stack->depth * sizeof(*frames)), stack->depth };
}

static void forget_id(struct task *task)
{
	/* The others say that there is no such task, which is so in any boot. */
	if (task->id > 0)
		task->id = 0;
}

void result_keep_stable_names(struct result *result)
{
	for (size_t i = 0; i < result->nr_rows; i++) {
		struct row *row = &result->rows[i];

		if (row->other)
			continue;
		row->address = 0;
		if (result->keys & KEY_LOCK)
			row->symbol = name_up_to(row->symbol, "+");
		if (result->keys & KEY_CALLER)
			row->caller = stable_function(row->caller);
		row->stack = stable_stack(&row->stack);
		row->owner_stack = stable_stack(&row->owner_stack);
		forget_id(&row->thread);
		forget_id(&row->process);
		forget_id(&row->owner);
	}
}
