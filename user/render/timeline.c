// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>

#include "formats/table.h"
#include "render/labels.h"
#include "render/timeline.h"
#include "util/moment.h"
#include "util/text.h"
#include "util/transient.h"

#define BAR "################"
#define BAR_WIDTH (sizeof(BAR) - 1)
#define GAP "  "

struct showing {
	double full_load; /* of a whole bar */
	unsigned int decimals;
	bool has_objects;
};

const char *stretch_holder_text(const struct stretch *stretch)
{
	const struct task *holder = &stretch->holder;
	const char *guess = stretch->holder_is_guess ? "readers; a guess: " : "";

	if (!holder->comm)
		return NULL;
	return holder->id > 0 ? transient_format("%s%s (%d)", guess, holder->comm, holder->id) :
				transient_format("%s%s", guess, holder->comm);
}

const char *stretch_gap_text(const struct stretch *stretch)
{
	return transient_format("no record for %s%s%s",
				time_span_text(stretch->end_ns - stretch->begin_ns),
				stretch->note ? ": " : "", stretch->note ?: "");
}

const char *stretch_step_text(const struct stretch *stretch)
{
	return transient_format("the clock was set %s by %s",
				stretch->clock_step_ns < 0 ? "back" : "forward",
				time_span_text(llabs(stretch->clock_step_ns)));
}

static const char *bar_of(const struct stretch *stretch, const struct showing *showing)
{
	double length = ceil(BAR_WIDTH * fmin(stretch_load(stretch) / showing->full_load, 1));

	return &BAR[BAR_WIDTH - (stretch->state == STRETCH_QUIET ? 0 : (size_t)length)];
}

static void fill_table(struct line *line, const void *record, const void *context)
{
	const struct showing *showing = context;
	const struct stretch *stretch = record;

	ADD_CELL(line, "time", TEXT(moment_text(stretch->begin_ns, showing->decimals)));
	ADD_CELL(line, "waited", TIME(stretch->waited_ns), .width = 10);
	ADD_CELL(line, "", TEXT(bar_of(stretch, showing)), .gap = " ");
	ADD_CELL(line, "stuck", COUNT(stretch->stuck_tasks), .unknown = !stretch->stuck_tasks);
	ADD_CELL(line, "worst lock", TEXT(stretch->lock));
	ADD_CELL(line, "holder", TEXT(stretch_holder_text(stretch)));
	if (showing->has_objects)
		ADD_CELL(line, "object", TEXT(stretch->object));
}

static struct showing showing_of(const struct timeline *timeline)
{
	struct showing showing = { .full_load = 1 };
	u64 longest_ns = 0;

	for (const struct stretch *at = timeline->all; at < timeline->all + timeline->count; at++) {
		showing.full_load = fmax(showing.full_load, stretch_load(at));
		showing.has_objects |= !!at->object;
		if (at->intervals)
			longest_ns =
				max_u64(longest_ns, (at->end_ns - at->begin_ns) / at->intervals);
	}
	showing.decimals = longest_ns < NSEC_PER_SEC - NSEC_PER_SEC / 10 ? 3 : 0;
	return showing;
}

static void print_stretch(FILE *out, const struct table *table, const struct stretch *stretch)
{
	const struct showing *showing = table->sheet->context;
	const char *time = moment_text(stretch->begin_ns, showing->decimals);

	if (stretch->clock_step_ns)
		fprintf(out, "%*s" GAP "-- %s\n", (int)strlen(time), "",
			stretch_step_text(stretch));
	if (stretch->state == STRETCH_GAP) {
		fprintf(out, "%s" GAP "-- %s\n", time, stretch_gap_text(stretch));
		return;
	}
	if (stretch->state == STRETCH_QUIET) {
		char *waited = text_from_time(stretch->waited_ns);

		fprintf(out, "%s" GAP "%*s quiet for %s", time, (int)max_u64(table->widths[1], 10),
			waited, time_span_text(stretch->end_ns - stretch->begin_ns));
		free(waited);
	} else {
		print_label(out, "", table_line(table, stretch));
	}
	fprintf(out, stretch->note ? GAP "[%s]\n" : "\n", stretch->note);
}

static void print_table(FILE *out, const struct timeline *timeline, bool with_headings)
{
	const struct showing showing = showing_of(timeline);
	const struct sheet sheet = { RECORDS(timeline->all, timeline->count), fill_table, &showing,
				     .gap = GAP };
	u64 end_ns = timeline->all[timeline->count - 1].end_ns;
	const char *zone = moment_zone(end_ns);
	struct table table = { .sheet = &sheet };

	table_fit(&table);
	if (with_headings) {
		print_label(out, "# ", text_for_terminal(timeline->host));
		fprintf(out, ", until %s %s. A full bar is %.1f tasks waiting all the time.\n",
			moment_text(end_ns, 0), zone, showing.full_load);
		print_label(out, "", table_line(&table, NULL));
		fputs("\n\n", out);
	}
	for (size_t i = 0; i < timeline->count; i++) {
		const struct stretch *stretch = &timeline->all[i];
		const char *own_zone = moment_zone(stretch->begin_ns);

		/* Where summer time ends, an hour comes twice. */
		if (strcmp(own_zone, zone) != 0)
			fprintf(out, "%*s" GAP "-- from here on, times are in %s\n",
				(int)strlen(moment_text(stretch->begin_ns, showing.decimals)), "",
				own_zone);
		zone = own_zone;
		print_stretch(out, &table, stretch);
	}
}

/* A gap has no figures, since zeros would pass for calm. */
static void fill_for_programs(struct line *line, const void *record, const void *context)
{
	const struct stretch *stretch = record;
	bool is_gap = stretch->state == STRETCH_GAP;

	(void)context;
	ADD_CELL(line, "begin", "begin", TEXT(moment_rfc3339(stretch->begin_ns, 3)));
	ADD_CELL(line, "duration", "duration_ns", TIME(stretch->end_ns - stretch->begin_ns));
	ADD_CELL(line, "state", "state", TEXT(stretch_state_names[stretch->state]));
	ADD_CELL(line, "contended", "contended", COUNT(stretch->waits), .unknown = is_gap);
	ADD_CELL(line, "waited", "waited_ns", TIME(stretch->waited_ns), .unknown = is_gap);
	ADD_CELL(line, "stuck", "stuck_tasks", COUNT(stretch->stuck_tasks), .unknown = is_gap);
	ADD_CELL(line, "lock", "lock", TEXT(stretch->lock));
	ADD_CELL(line, "object", "object", TEXT(stretch->object));
	ADD_CELL(line, "holder pid", "holder_tid", INTEGER(stretch->holder.id),
		 .unknown = stretch->holder.id <= 0);
	ADD_CELL(line, "holder", "holder_comm", TEXT(stretch->holder.comm));
	ADD_CELL(line, "holder basis", "holder_basis",
		 TEXT(stretch->holder_is_guess ? "guess" : "held"),
		 .unknown = !stretch->holder.comm);
	ADD_CELL(line, "clock step", "clock_step_seconds",
		 DECIMAL((double)stretch->clock_step_ns / NSEC_PER_SEC, 3));
	ADD_CELL(line, "note", "note", TEXT(stretch->note));
}

void render_timeline(FILE *out, const struct timeline *timeline, const struct view *view)
{
	const struct sheet sheet = { RECORDS(timeline->all, timeline->count),
				     .fill = fill_for_programs };

	if (view->format->medium == MEDIUM_TABLE)
		print_table(out, timeline, !view->quiet);
	else
		render_sheet(out, &sheet, view);
}

void render_timeline_json(FILE *out, const struct timeline *timeline,
			  const struct word_list *remarks)
{
	const struct sheet sheet = { RECORDS(timeline->all, timeline->count),
				     .fill = fill_for_programs };
	struct json_object *head = json_head_of(timeline->host, timeline->kernel);
	struct json_object *array = json_add_array(head, "remarks");

	for (size_t i = 0; i < remarks->count; i++)
		json_append(array, json_text(remarks->words[i]));
	sheet_print_json(out, &sheet, head, "intervals");
}
