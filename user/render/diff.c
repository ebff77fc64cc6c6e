// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>

#include "formats/json.h"
#include "render/columns.h"
#include "render/diff.h"
#include "render/labels.h"
#include "util/text.h"

#define FIGURES "%12s %12s %12s %12s %12s %9s "

struct diff {
	FILE *out;
	const struct comparison *comparison;
	const struct view *view;
	const struct change *first, *end;
};

static const char *const side_names[NR_SIDES] = { "before", "after" };

static const char *change_status(const struct change *change)
{
	if (!change->rows[BEFORE])
		return "new";
	return change->rows[AFTER] ? "both" : "vanished";
}

static double waits_per_second(const struct diff *diff, const struct change *change, enum side side)
{
	return comparison_value(diff->comparison, change, side, FIELD_CONTENDED);
}

static double value(const struct diff *diff, const struct change *change, enum side side)
{
	return comparison_value(diff->comparison, change, side, diff->comparison->field);
}

static const char *field_heading(enum field_id field)
{
	return intern_format("%s%s", fields[field].heading, field_is_sum(field) ? "/s" : "");
}

static void print_value(const struct diff *diff, const char *sign, double figure)
{
	char *text = fields[diff->comparison->field].is_time ?
			     text_from_time(fmin(round(figure), 0x1p63)) :
			     format_string("%.2f", figure);
	char *signed_text = format_string("%s%s", sign, text);

	fprintf(diff->out, "%12s ", signed_text);
	free(signed_text);
	free(text);
}

static void print_figures(const struct diff *diff, const struct change *change)
{
	double before = value(diff, change, BEFORE);
	char *relative;

	if (!change->rows[BEFORE] || !change->rows[AFTER])
		relative = format_string("%s", change_status(change));
	else if (before)
		relative = format_string("%+.1f%%", 100 * change->delta / before);
	else
		relative = format_string("%s", "");

	for (int side = 0; side < NR_SIDES; side++)
		fprintf(diff->out, "%12.2f ", waits_per_second(diff, change, side));
	for (int side = 0; side < NR_SIDES; side++) {
		if (change->rows[side])
			print_value(diff, "", value(diff, change, side));
		else
			fprintf(diff->out, "%12s ", "-");
	}
	print_value(diff, change->delta < 0 ? "-" : "+", fabs(change->delta));
	fprintf(diff->out, "%9s ", relative);
	free(relative);
}

static void print_origin(const struct diff *diff, enum side side)
{
	const struct result *result = &diff->comparison->results[side];
	const struct origin *origin = &result->origin;

	fprintf(diff->out, "%-7s", side_names[side]);
	print_label(diff->out, " ", text_for_terminal(diff->comparison->names[side]));
	print_label(diff->out, ": ",
		    text_for_terminal(intern_format("%.2f s on %s (Linux %s, %s), time %s",
						    (double)result->duration_ns / NSEC_PER_SEC,
						    result->host, result->kernel, result->source,
						    origin_label(origin_time_text(origin)))));
	print_label(diff->out, "\n        scope: ", text_for_terminal(origin_label(origin->scope)));
	print_label(diff->out, "; filters: ", text_for_terminal(origin_label(origin->filters)));
	print_label(diff->out, "; command: ", text_for_terminal(origin_label(origin->command)));
	fputc('\n', diff->out);
}

static void print_table(const struct diff *diff, struct columns *columns)
{
	FILE *out = diff->out;

	for (const struct change *change = diff->first; change < diff->end; change++)
		columns_fit(columns, change_row(change));
	if (!diff->view->quiet) {
		for (int side = 0; side < NR_SIDES; side++)
			print_origin(diff, side);
		fprintf(out, "\n%25s %25s\n", field_heading(FIELD_CONTENDED),
			field_heading(diff->comparison->field));
		fprintf(out, FIGURES, "before", "after", "before", "after", "change", "");
		columns_print(out, columns, NULL);
		fputs("\n\n", out);
	}
	for (const struct change *change = diff->first; change < diff->end; change++) {
		print_figures(diff, change);
		columns_print(out, columns, change_row(change));
		fputc('\n', out);
		render_stacks(out, change_row(change), diff->view->keys);
	}
}

static void print_csv_text(const struct diff *diff, const char *before, const char *text)
{
	char *escaped = text_for_csv(text, diff->view->separator);

	fprintf(diff->out, "%s %s", before, escaped);
	free(escaped);
}

static void print_csv_stack(const struct diff *diff, const struct stack *stack)
{
	fputs(diff->view->separator, diff->out);
	for (size_t i = 0; i < stack->depth; i++)
		print_csv_text(diff, "", stack->frames[i].symbol);
}

static void print_csv_header(const struct diff *diff, const struct columns *columns)
{
	const char *separator = diff->view->separator;
	const char *heading = field_heading(diff->comparison->field);

	fputs("# output: ", diff->out);
	for (int side = 0; side < NR_SIDES; side++)
		fprintf(diff->out, "contended/s %s%s ", side_names[side], separator);
	for (int side = 0; side < NR_SIDES; side++)
		fprintf(diff->out, "%s %s%s ", heading, side_names[side], separator);
	fprintf(diff->out, "change%s status", separator);
	for (size_t i = 0; i < columns->count; i++)
		print_csv_text(diff, separator, columns->at[i]->heading);
	if (diff->view->keys & KEY_STACK)
		print_csv_text(diff, separator, "stacktrace");
	if (diff->view->keys & KEY_OWNER_STACK)
		print_csv_text(diff, separator, "owner stacktrace");
	fputc('\n', diff->out);
}

static void print_csv_row(const struct diff *diff, const struct columns *columns,
			  const struct change *change)
{
	const char *separator = diff->view->separator;
	const struct row *row = change_row(change);

	for (int side = 0; side < NR_SIDES; side++)
		fprintf(diff->out, "%.3f%s ", waits_per_second(diff, change, side), separator);
	for (int side = 0; side < NR_SIDES; side++)
		fprintf(diff->out, "%.3f%s ", value(diff, change, side), separator);
	fprintf(diff->out, "%.3f%s %s", change->delta, separator, change_status(change));
	for (size_t i = 0; i < columns->count; i++) {
		char *text = columns_text(columns, i, row);

		print_csv_text(diff, separator, text);
		free(text);
	}
	if (diff->view->keys & KEY_STACK)
		print_csv_stack(diff, &row->stack);
	if (diff->view->keys & KEY_OWNER_STACK)
		print_csv_stack(diff, &row->owner_stack);
	fputc('\n', diff->out);
}

static void print_csv(const struct diff *diff, const struct columns *columns)
{
	if (!diff->view->quiet)
		print_csv_header(diff, columns);
	for (const struct change *change = diff->first; change < diff->end; change++)
		print_csv_row(diff, columns, change);
}

static void add_json_names(struct json_object *object, const struct row *row, u32 keys)
{
	static const char *const zeroed[] = { "address", "tid", "pid", "owner_tid" };

	if (row->other)
		json_add_bool(object, "other", true);
	else
		json_add_row_keys(object, row, keys);
	for (size_t i = 0; i < ARRAY_SIZE(zeroed); i++)
		json_object_object_del(object, zeroed[i]);
}

static void fill_json_change(struct json_object *object, size_t index, const void *context)
{
	const struct diff *diff = context;
	const struct change *change = &diff->first[index];

	add_json_names(object, change_row(change), diff->view->keys);
	json_add_text(object, "status", change_status(change));
	for (int side = 0; side < NR_SIDES; side++) {
		struct json_object *figures = json_add_object(object, side_names[side]);

		json_add_double(figures, "contended_per_second",
				waits_per_second(diff, change, side));
		json_add_double(figures, "value", value(diff, change, side));
	}
	json_add_double(object, "change", change->delta);
}

static void print_json(const struct diff *diff)
{
	struct json_object *object = must(json_object_new_object());

	json_add_int(object, "format", JSON_FORMAT);
	for (int side = 0; side < NR_SIDES; side++)
		json_object_object_add(object, side_names[side],
				       json_from_summary(&diff->comparison->results[side]));
	json_add_keys(object, diff->view->keys);
	json_add_text(object, "field", fields[diff->comparison->field].name);
	json_print_with_array(diff->out, object, "changes", diff->end - diff->first,
			      fill_json_change, diff);
}

void render_diff(FILE *out, const struct comparison *comparison, const struct view *view)
{
	size_t count = view_nr_rows(view, comparison->count);
	struct diff diff = { out, comparison, view, comparison->changes,
			     count ? comparison->changes + count : comparison->changes };
	struct columns columns;

	columns_choose(&columns, view->keys, COLUMNS_OF_NAMES);
	if (view->format == &format_json)
		print_json(&diff);
	else if (view->format == &format_csv)
		print_csv(&diff, &columns);
	else
		print_table(&diff, &columns);
}
