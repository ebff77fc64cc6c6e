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

static void keep_stable_part(struct row *row, const struct part *part)
{
	if (part->type == PART_ADDRESS)
		PART(u64, row, part) = 0;
	/* The others say that there is no such task, which is so in any boot. */
	if (part->type == PART_TASK_ID && PART(int, row, part) > 0)
		PART(int, row, part) = 0;
	if (part->type == PART_STACK)
		PART(struct stack, row, part) = stable_stack(&PART(struct stack, row, part));
}

void result_keep_stable_names(struct result *result)
{
	for (size_t i = 0; i < result->nr_rows; i++) {
		struct row *row = &result->rows[i];

		if (row->other)
			continue;
		for_each_part(part, result->keys)
			keep_stable_part(row, part);
		if (result->keys & KEY_LOCK)
			row->symbol = name_up_to(row->symbol, "+");
		if (result->keys & KEY_CALLER)
			row->caller = stable_function(row->caller);
	}
}
