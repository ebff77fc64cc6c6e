// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "render/stacks.h"
#include "util/text.h"

static void print_stack(FILE *out, const struct stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++) {
		char *symbol = text_for_terminal(stack->frames[i].symbol);

		fputs("\t\t\t", out);
		if (stack->frames[i].address)
			fprintf(out, "0x%llx  ", stack->frames[i].address);
		fprintf(out, "%s\n", symbol);
		free(symbol);
	}
}

void render_stacks(FILE *out, const struct row *row, u32 keys)
{
	if (keys & KEY_STACK)
		print_stack(out, &row->stack);
	if (!(keys & KEY_OWNER_STACK) || row->other || row->owner.id == LOCKSTAT_TASK_UNKNOWN)
		return;
	fprintf(out, "\t\t\t%s\n", owner_stack_label(row->owner_origin, row->owner_state));
	print_stack(out, &row->owner_stack);
}
