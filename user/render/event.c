// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "formats/row_cells.h"
#include "render/event.h"
#include "render/labels.h"
#include "render/stacks.h"
#include "util/text.h"

void render_event(FILE *out, const struct event *event)
{
	time_t seconds = event->time_ns / NSEC_PER_SEC;
	const struct row *row = &event->row;
	char clock[sizeof("23:59:59")];

	strftime(clock, sizeof(clock), "%T", localtime(&seconds));
	fprintf(out, "%s.%06llu", clock, event->time_ns % NSEC_PER_SEC / NSEC_PER_USEC);
	print_label(out, "  ", text_from_time(event->wait_ns));
	fprintf(out, "  %s", type_name(row->type));
	print_label(out, " ", lock_label(row));
	print_label(out, "  waiter ", task_label(&row->thread));
	print_label(out, "  owner ", task_label(&row->owner));
	print_label(out, "  cgroup ", text_for_terminal(row->cgroup));
	fputc('\n', out);
	render_stacks(out, row, KEY_STACK);
}

void render_event_json(FILE *out, const struct event *event)
{
	struct line line = { .medium = MEDIUM_JSON };

	ADD_CELL(&line, .name = "time_ns", TIME(event->time_ns));
	ADD_CELL(&line, .name = "wait_ns", TIME(event->wait_ns));
	line_add_keys(&line, &event->row, EVENT_KEYS);
	ADD_CELL(&line, .name = "dropped", COUNT(event->dropped));
	json_print(out, "", line_to_json(&line), "\n");
}
