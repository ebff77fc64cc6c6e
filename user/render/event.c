// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "formats/json.h"
#include "render/event.h"
#include "render/labels.h"
#include "render/render.h"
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
	struct json_object *object = must(json_object_new_object());

	json_add_u64(object, "time_ns", event->time_ns);
	json_add_u64(object, "wait_ns", event->wait_ns);
	json_add_row_keys(object, &event->row, EVENT_KEYS);
	json_add_u64(object, "dropped", event->dropped);
	json_print(out, object);
}
