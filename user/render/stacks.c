// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "render/labels.h"
#include "render/stacks.h"
#include "util/text.h"

static void print_location(FILE *out, const struct source_place *location)
{
	if (*location->object) {
		print_label(out, " (", text_for_terminal(basename(location->object)));
		fputc(')', out);
	}
	if (location->file) {
		print_label(out, " at ", text_for_terminal(location->file));
		fprintf(out, ":%llu", location->line);
	}
}

static void print_stack(FILE *out, const struct stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++) {
		char *symbol = text_for_terminal(stack->frames[i].symbol);

		fputs("\t\t\t", out);
		if (stack->frames[i].address)
			fprintf(out, "0x%llx  ", stack->frames[i].address);
		fputs(symbol, out);
		if (stack->frames[i].location)
			print_location(out, stack->frames[i].location);
		fputc('\n', out);
		free(symbol);
	}
}

static void print_user_stack(FILE *out, const struct stack *stack)
{
	if (!stack->depth)
		fputs("\t\t\t" NO_USER_STACK_LABEL "\n", out);
	print_stack(out, stack);
}

const char *row_owner_label(const struct row *row)
{
	if (row->owner_throttler && row->owner_origin == LOCKSTAT_ORIGIN_SLEEP)
		return "where the owner was throttled:";
	if (row->owner_origin == LOCKSTAT_ORIGIN_NONE && row->owner_user_stack.depth)
		return "where the owner was in its program:";
	return owner_stack_label(row->owner_origin, row->owner_state);
}

void render_stacks(FILE *out, const struct row *row, u32 keys)
{
	if (keys & KEY_STACK)
		print_stack(out, &row->stack);
	if (keys & KEY_USER_STACK && !row->other)
		print_user_stack(out, &row->user_stack);
	if (!(keys & (KEY_OWNER_STACK | KEY_OWNER_USER_STACK)) || row->other ||
	    row->owner.id == LOCKSTAT_TASK_UNKNOWN)
		return;
	if (row->owner_throttler) {
		print_label(out, "\t\t\tthrottled by the CPU limit of cgroup ",
			    text_for_terminal(row->owner_throttler));
		fputc('\n', out);
	}
	fprintf(out, "\t\t\t%s\n", row_owner_label(row));
	print_stack(out, &row->owner_stack);
	if (keys & KEY_OWNER_USER_STACK && (row->owner_stack.depth || row->owner_user_stack.depth))
		print_user_stack(out, &row->owner_user_stack);
}
