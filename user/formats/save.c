// SPDX-License-Identifier: GPL-2.0
#include "formats/row_cells.h"
#include "formats/save.h"
#include "formats/save_hangs.h"

/* The first whose readers know those. */
#define USER_TYPES_FORMAT 2

static void add_origin(struct json_object *object, const struct origin *origin)
{
	const char *const texts[][2] = {
		{ "time", origin_time_text(origin) },
		{ "command", origin->command },
		{ "scope", origin->scope },
		{ "filters", origin->filters },
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		if (texts[i][1])
			json_add_text(object, texts[i][0], texts[i][1]);
	}
	if (origin->since_ns) {
		json_add_u64(object, "since_ns", origin->since_ns);
		json_add_u64(object, "time_ns", origin->time_ns);
	}
	if (origin->max_stack)
		json_add_u64(object, "max_stack", origin->max_stack);
}

/* What it takes to make the same remarks again. */
static void add_caveats(struct json_object *object, const struct result *result)
{
	struct json_object *coverage = json_add_object(object, "coverage"), *array;

	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++)
		json_add_text(coverage, type_name(type), coverage_name(result->coverage[type]));
	if (result->types != KERNEL_TYPES) {
		array = json_add_array(object, "types");
		for_each_type(type, result->types)
			json_append(array, json_text(type_name(type)));
	}
	if (result->stopped)
		json_add_bool(object, "stopped", true);
	if (result->other_unfiltered)
		json_add_bool(object, "other_unfiltered", true);
	if (result->blames_first_holder && result->keys & OWNER_KEYS)
		json_add_bool(object, "blames_first_holder", true);
	array = json_add_array(object, "remarks");
	for (size_t i = 0; i < result->nr_remarks; i++)
		json_append(array, json_text(result->remarks[i]));
}

struct json_object *json_from_summary(const struct result *result)
{
	struct json_object *object = json_head_of(result->host, result->kernel);
	struct json_object *losses, *unavailable;

	json_add_text(object, "source", result->source);
	add_origin(object, &result->origin);
	json_add_u64(object, "duration_ns", result->duration_ns);
	json_add_u64(object, "open_waits", result->open_waits);
	json_add_hangs(object, &result->hangs);

	losses = json_add_object(object, "losses");
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++)
		json_add_u64(losses, loss_name(loss), result->losses[loss]);

	unavailable = json_add_array(object, "unavailable");
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (coverage_is_blind(result->coverage[type]))
			json_append(unavailable, json_text(type_name(type)));
	}
	add_caveats(object, result);
	return object;
}

static void add_table(struct json_object *head, const struct lockstat_table_config *table)
{
	struct json_object *object = json_add_object(head, "table");
	struct json_object *names = json_add_array(object, "keys");

	for_each_key(key, ~0U) {
		if (key->in_module & table->keys)
			json_append(names, json_text(key_in_table(key)));
	}
	json_add_u64(object, "max_rows", table->max_rows);
}

static void add_blame_parts(struct line *line, const struct blame *blame)
{
	if (blame->released_ns)
		ADD_CELL(line, .name = "released_ns", TIME(blame->released_ns));
	if (blame->last_reader_ns)
		ADD_CELL(line, .name = "last_reader_ns", TIME(blame->last_reader_ns));
}

static void fill_row(struct line *line, const void *record, const void *context)
{
	struct json_object *histogram = must(json_object_new_array()), *entry;
	const struct result *result = context;
	const struct row *row = record;
	const struct bucket *bucket;

	line_add_keys(line, row, result->keys);
	for (enum field_id field = 0; field < NR_FIELDS; field++) {
		if (keys_have_field(result->keys, field))
			line_add_figure(line, &row->stats, field);
	}
	if (result->keys & OWNER_KEYS)
		add_blame_parts(line, &row->stats.blame);
	for_each_bucket(bucket, &row->stats) {
		entry = json_append(histogram, json_object_new_object());
		json_add_u64(entry, "from_ns", LOCKSTAT_BUCKET_START_NS(bucket->index));
		json_add_u64(entry, "count", bucket->count);
	}
	ADD_CELL(line, .name = "histogram", JSON(histogram));
}

void result_save(FILE *out, const struct result *result, size_t nr_rows)
{
	const struct sheet sheet = { RECORDS(result->rows, nr_rows), fill_row, result };
	struct json_object *head = json_from_summary(result);
	u64 omitted = result->omitted_rows + result->nr_rows - nr_rows;

	json_add_u64(head, "format",
		     result->types & USER_TYPES ? USER_TYPES_FORMAT : keys_format(result->keys));
	json_add_keys(head, result->keys);
	if (result->origin.table.max_rows)
		add_table(head, &result->origin.table);
	if (omitted)
		json_add_u64(head, "omitted_rows", omitted);
	if (result->interval) {
		json_add_u64(head, "interval", result->interval);
		json_add_u64(head, "start_ns", result->start_ns);
		json_add_u64(head, "time_ns", result->origin.time_ns);
	}
	sheet_print_json(out, &sheet, head, "rows");
}
