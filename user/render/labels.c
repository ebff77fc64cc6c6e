// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "render/labels.h"
#include "util/text.h"

char *task_label(const struct task *task)
{
	char *comm = text_for_terminal(task->comm), *label;

	if (task->id < 0)
		return comm;
	label = format_string("%s (%d)", comm, task->id);
	free(comm);
	return label;
}

char *lock_label(const struct row *row)
{
	if (*row->symbol || !row->address)
		return text_for_terminal(row->address ? row->symbol : NOT_KNOWN);
	return format_string("%llx", row->address);
}

void print_label(FILE *out, const char *before, char *label)
{
	fprintf(out, "%s%s", before, label);
	free(label);
}
