// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/json.h"
#include "render/render.h"
#include "util/text.h"

#define JSON_STYLE (JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE)

static struct json_object *add(struct json_object *object, const char *name,
			       struct json_object *value)
{
	return must(json_object_object_add(object, name, must(value)) ? NULL : value);
}

struct json_object *json_append(struct json_object *array, struct json_object *element)
{
	return must(json_object_array_add(array, must(element)) ? NULL : element);
}

struct json_object *json_add_object(struct json_object *object, const char *name)
{
	return add(object, name, json_object_new_object());
}

struct json_object *json_add_array(struct json_object *object, const char *name)
{
	return add(object, name, json_object_new_array());
}

void json_add_text(struct json_object *object, const char *name, const char *text)
{
	char *valid = text_for_json(text);

	add(object, name, json_object_new_string(valid));
	free(valid);
}

void json_add_u64(struct json_object *object, const char *name, u64 value)
{
	add(object, name, json_object_new_uint64(value));
}

void json_add_int(struct json_object *object, const char *name, int value)
{
	add(object, name, json_object_new_int(value));
}

void json_add_double(struct json_object *object, const char *name, double value)
{
	add(object, name, json_object_new_double(value));
}

void json_add_decimal(struct json_object *object, const char *name, double value, int decimals)
{
	char *text = format_string("%.*f", decimals, value);

	if (isfinite(value))
		add(object, name, json_object_new_double_s(value, text));
	else
		must(json_object_object_add(object, name, NULL) ? NULL : object);
	free(text);
}

void json_add_bool(struct json_object *object, const char *name, bool value)
{
	add(object, name, json_object_new_boolean(value));
}

void json_add_address(struct json_object *object, const char *name, u64 address)
{
	char text[sizeof("0x") + 16];

	snprintf(text, sizeof(text), "0x%llx", address);
	json_add_text(object, name, text);
}

static void add_stack(struct json_object *object, const char *name, const struct stack *stack)
{
	struct json_object *frames = json_add_array(object, name);

	for (size_t i = 0; i < stack->depth; i++) {
		struct json_object *frame = json_append(frames, json_object_new_object());

		json_add_address(frame, "address", stack->frames[i].address);
		json_add_text(frame, "symbol", stack->frames[i].symbol);
	}
}

static void add_task(struct json_object *object, const char *id_name, const char *comm_name,
		     const struct task *task)
{
	json_add_int(object, id_name, task->id);
	json_add_text(object, comm_name, task->comm);
}

void json_add_row_keys(struct json_object *object, const struct row *row, u32 keys)
{
	if (keys & KEY_LOCK) {
		json_add_address(object, "address", row->address);
		json_add_text(object, "symbol", row->symbol);
		if (row->slab)
			json_add_text(object, "slab", row->slab);
	}
	if (keys & KEY_LOCK || keys_have_type(keys))
		json_add_text(object, "type", row_type_name(row, keys));
	if (keys & KEY_CALLER)
		json_add_text(object, "caller", row->caller);
	if (keys & KEY_STACK)
		add_stack(object, "stack", &row->stack);
	if (keys & KEY_THREAD)
		add_task(object, "tid", "comm", &row->thread);
	if (keys & KEY_PROCESS)
		add_task(object, "pid", "process", &row->process);
	if (keys & KEY_OWNER)
		add_task(object, "owner_tid", "owner_comm", &row->owner);
	if (keys & KEY_OWNER_STACK) {
		json_add_text(object, "owner_state", owner_state_name(row->owner_state));
		json_add_text(object, "owner_origin", owner_origin_name(row->owner_origin));
		add_stack(object, "owner_stack", &row->owner_stack);
	}
	if (keys & KEY_CGROUP)
		json_add_text(object, "cgroup", row->cgroup);
	if (keys & KEY_CPU)
		json_add_u64(object, "cpu", row->cpu);
}

void json_add_keys(struct json_object *object, u32 keys)
{
	struct json_object *names = json_add_array(object, "keys");

	for (u32 key = 1; key <= keys; key <<= 1) {
		if (keys & key && key_name(key))
			json_append(names, json_object_new_string(key_name(key)));
	}
}

static void add_stats(struct json_object *object, const struct stats *stats)
{
	struct json_object *histogram, *entry;
	const struct bucket *bucket;

	json_add_u64(object, "contended", stats->count);
	json_add_u64(object, "wait_total_ns", stats->total_ns);
	json_add_u64(object, "wait_max_ns", stats->max_ns);
	json_add_u64(object, "wait_min_ns", stats->min_ns);
	json_add_u64(object, "p50_ns", stats_field(stats, FIELD_P50));
	json_add_u64(object, "p90_ns", stats_field(stats, FIELD_P90));
	json_add_u64(object, "p99_ns", stats_field(stats, FIELD_P99));

	histogram = json_add_array(object, "histogram");
	for_each_bucket(bucket, stats) {
		entry = json_append(histogram, json_object_new_object());
		json_add_u64(entry, "from_ns", LOCKSTAT_BUCKET_START_NS(bucket->index));
		json_add_u64(entry, "count", bucket->count);
	}
}

static const char *serialize(struct json_object *object)
{
	return must((char *)json_object_to_json_string_ext(object, JSON_STYLE));
}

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
	if (origin->max_stack)
		json_add_u64(object, "max_stack", origin->max_stack);
}

static void append_text(struct json_object *array, const char *text)
{
	char *valid = text_for_json(text);

	json_append(array, json_object_new_string(valid));
	free(valid);
}

/* What it takes to make the same remarks again. */
static void add_caveats(struct json_object *object, const struct result *result)
{
	struct json_object *coverage = json_add_object(object, "coverage"), *array;

	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++)
		json_add_text(coverage, type_name(type), coverage_name(result->coverage[type]));
	if (result->types != ALL_TYPES) {
		array = json_add_array(object, "types");
		for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
			if (result->types & BIT(type))
				append_text(array, type_name(type));
		}
	}
	if (result->stopped)
		json_add_bool(object, "stopped", true);
	if (result->other_unfiltered)
		json_add_bool(object, "other_unfiltered", true);
	array = json_add_array(object, "remarks");
	for (size_t i = 0; i < result->nr_remarks; i++)
		append_text(array, result->remarks[i]);
}

struct json_object *json_from_summary(const struct result *result)
{
	struct json_object *object = must(json_object_new_object()), *losses, *unavailable;

	json_add_int(object, "format", JSON_FORMAT);
	json_add_text(object, "host", result->host);
	json_add_text(object, "kernel", result->kernel);
	json_add_text(object, "source", result->source);
	add_origin(object, &result->origin);
	json_add_u64(object, "duration_ns", result->duration_ns);
	json_add_u64(object, "open_waits", result->open_waits);

	losses = json_add_object(object, "losses");
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++)
		json_add_u64(losses, loss_name(loss), result->losses[loss]);

	unavailable = json_add_array(object, "unavailable");
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (coverage_is_blind(result->coverage[type]))
			json_append(unavailable, json_object_new_string(type_name(type)));
	}
	add_caveats(object, result);
	return object;
}

void json_print(FILE *out, struct json_object *object)
{
	fputs(serialize(object), out);
	fputc('\n', out);
	json_object_put(object);
}

void json_print_with_array(FILE *out, struct json_object *object, const char *name, size_t count,
			   void (*fill)(struct json_object *element, size_t index,
					const void *context),
			   const void *context)
{
	const char *members = serialize(object);

	fprintf(out, "%.*s,\"%s\":[", (int)strlen(members) - 1, members, name);
	json_object_put(object);
	for (size_t i = 0; i < count; i++) {
		struct json_object *element = must(json_object_new_object());

		fill(element, i, context);
		fprintf(out, "%s%s", i ? "," : "", serialize(element));
		json_object_put(element);
	}
	fputs("]}\n", out);
}

static void fill_row(struct json_object *object, size_t index, const void *context)
{
	const struct result *result = context;
	const struct row *row = &result->rows[index];

	if (row->other)
		json_add_bool(object, "other", true);
	else
		json_add_row_keys(object, row, result->keys);
	add_stats(object, &row->stats);
}

static void render_json(FILE *out, const struct result *result, const struct view *view)
{
	struct json_object *object = json_from_summary(result);
	size_t shown = view_nr_rows(view, result->nr_rows);
	u64 omitted = result->omitted_rows + result->nr_rows - shown;

	json_add_keys(object, result->keys);
	if (omitted)
		json_add_u64(object, "omitted_rows", omitted);
	if (result->interval) {
		json_add_u64(object, "interval", result->interval);
		json_add_u64(object, "start_ns", result->start_ns);
	}
	json_print_with_array(out, object, "rows", shown, fill_row, result);
}

const struct format format_json = { "--json", true, render_json };
