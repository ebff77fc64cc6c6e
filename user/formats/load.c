// SPDX-License-Identifier: GPL-2.0
/* From a JSON result to the result model: the inverse of render/json.c. */
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "formats/json.h"
#include "formats/saved.h"
#include "util/parse.h"

#define for_each_element(element, array)                                                    \
	for (size_t index = 0; index < json_object_array_length(array) &&                   \
			       ((element) = json_object_array_get_idx(array, index), true); \
	     index++)

/* A type is unavailable for no reason that the file gives, or that this reader knows. */
#define COVERAGE_UNEXPLAINED 0xff

/* An object of the file, and where it is. */
struct place {
	struct json_object *object;
	const char *file;
	size_t row; /* from 1; 0 outside the rows */
};

static __noreturn void reject(const struct place *place, const char *name, const char *expected)
{
	die("%s is damaged: %s\"%s\" must be %s", place->file,
	    place->row ? intern_format("in row %zu, ", place->row) : "", name, expected);
}

static struct place within(const struct place *place, struct json_object *object)
{
	return (struct place){ object, place->file, place->row };
}

/* NULL if there is none, or if the place is no object at all. */
static struct json_object *member(const struct place *place, const char *name)
{
	return json_object_object_get(place->object, name);
}

static struct json_object *get_typed(const struct place *place, const char *name,
				     enum json_type type)
{
	if (!json_object_is_type(member(place, name), type))
		reject(place, name, intern_format("a JSON %s", json_type_to_name(type)));
	return member(place, name);
}

/* Tools that keep numbers as doubles write large ones back as 1e+18. */
static bool is_int64(struct json_object *value)
{
	double real = json_object_get_double(value);

	if (json_object_is_type(value, json_type_int))
		return json_object_get_uint64(value) <= INT64_MAX;
	return json_object_is_type(value, json_type_double) && real == floor(real) &&
	       fabs(real) < 0x1p63;
}

static int64_t get_integer(const struct place *place, const char *name, int64_t min, int64_t max)
{
	struct json_object *value = member(place, name);
	int64_t integer = json_object_get_int64(value);

	if (!is_int64(value) || integer < min || integer > max)
		reject(place, name,
		       intern_format("a whole number from %lld to %lld", (long long)min,
				     (long long)max));
	return integer;
}

static u64 get_count(const struct place *place, const char *name)
{
	return get_integer(place, name, 0, INT64_MAX);
}

static u64 get_optional_count(const struct place *place, const char *name)
{
	return member(place, name) ? get_count(place, name) : 0;
}

/* It lasts as long as the object. */
static const char *peek_text(const struct place *place, const char *name)
{
	struct json_object *value = get_typed(place, name, json_type_string);
	const char *text = json_object_get_string(value);

	if (strlen(text) != (size_t)json_object_get_string_len(value))
		reject(place, name, "text without a null character");
	return text;
}

static const char *get_text(const struct place *place, const char *name)
{
	return intern(peek_text(place, name));
}

static const char *get_optional_text(const struct place *place, const char *name)
{
	return member(place, name) ? get_text(place, name) : NULL;
}

static bool get_flag(const struct place *place, const char *name)
{
	return member(place, name) &&
	       json_object_get_boolean(get_typed(place, name, json_type_boolean));
}

static u64 get_address(const struct place *place)
{
	u64 address;

	if (!read_number(peek_text(place, "address"), 16, &address))
		reject(place, "address", "a hexadecimal number of at most 64 bits");
	return address;
}

static struct task get_task(const struct place *place, const char *id_name, const char *comm_name)
{
	return (struct task){ get_integer(place, id_name, INT_MIN, INT_MAX),
			      get_text(place, comm_name) };
}

static struct stack get_stack(const struct place *place, const char *name)
{
	struct json_object *array = get_typed(place, name, json_type_array), *element;
	struct frame frames[LOCKSTAT_MAX_FRAMES] = {};
	size_t depth = 0;

	if (json_object_array_length(array) > ARRAY_SIZE(frames))
		reject(place, name, intern_format("at most %d frames", LOCKSTAT_MAX_FRAMES));
	for_each_element(element, array) {
		struct place frame = within(place, element);

		frames[depth++] = (struct frame){ get_address(&frame), get_text(&frame, "symbol") };
	}
	return (struct stack){ intern_bytes(frames, depth * sizeof(*frames)), depth };
}

/* A kind is kept as the first of its types. */
static u8 get_type(const struct place *place)
{
	u32 types = types_from_name(get_text(place, "type"));

	if (!types)
		reject(place, "type", "a lock type that this reader knows");
	return __builtin_ctz(types);
}

static void get_row_keys(const struct place *place, struct row *row, u32 keys)
{
	if (keys & KEY_LOCK) {
		row->address = get_address(place);
		row->symbol = get_text(place, "symbol");
		row->slab = get_optional_text(place, "slab");
	}
	if (keys & KEY_LOCK || keys_have_type(keys))
		row->type = get_type(place);
	if (keys & KEY_CALLER)
		row->caller = get_text(place, "caller");
	if (keys & KEY_STACK)
		row->stack = get_stack(place, "stack");
	if (keys & KEY_THREAD)
		row->thread = get_task(place, "tid", "comm");
	if (keys & KEY_PROCESS)
		row->process = get_task(place, "pid", "process");
	if (keys & KEY_OWNER)
		row->owner = get_task(place, "owner_tid", "owner_comm");
	if (keys & KEY_OWNER_STACK) {
		row->owner_state = owner_state_from_name(get_text(place, "owner_state"));
		row->owner_origin = owner_origin_from_name(get_text(place, "owner_origin"));
		row->owner_stack = get_stack(place, "owner_stack");
	}
	if (keys & KEY_CGROUP)
		row->cgroup = get_text(place, "cgroup");
	if (keys & KEY_CPU)
		row->cpu = get_integer(place, "cpu", 0, UINT32_MAX);
}

static struct stats get_stats(const struct place *place)
{
	struct lockstat_stats stats = {};
	struct json_object *histogram = get_typed(place, "histogram", json_type_array), *element;
	u64 placed = 0;

	stats.count = get_count(place, "contended");
	stats.total_ns = get_count(place, "wait_total_ns");
	stats.max_ns = get_count(place, "wait_max_ns");
	stats.min_ns = get_count(place, "wait_min_ns");
	for_each_element(element, histogram) {
		struct place entry = within(place, element);
		u64 from_ns = get_count(&entry, "from_ns"), count = get_count(&entry, "count");
		int bucket = LOCKSTAT_NR_BUCKETS - 1;

		while (LOCKSTAT_BUCKET_START_NS(bucket) > from_ns)
			bucket--;
		stats.histogram[bucket] += count;
		placed += count;
		if (placed > stats.count)
			reject(place, "histogram", "of no more waits than \"contended\"");
	}
	return stats_pack(&stats);
}

/* Stacks are not among the "keys". The first row shows whether all have them; no row, any view. */
static u32 stack_keys(const struct place *first, u32 keys)
{
	bool no_row = !first || get_flag(first, "other");
	u32 stacks = 0;

	if (keys & KEY_CALLER && (no_row || member(first, "stack")))
		stacks |= KEY_STACK;
	if (keys & KEY_OWNER && (no_row || member(first, "owner_stack")))
		stacks |= KEY_OWNER_STACK;
	return stacks;
}

static void get_rows(struct scanner *scanner, struct result *result)
{
	struct place place = { .file = scanner->name };

	while (scan_row(scanner, &place.object)) {
		struct row row = { .type = TYPE_MIXED };

		if (!place.row++)
			result->keys |= stack_keys(&place, result->keys);
		row.other = get_flag(&place, "other");
		if (!row.other)
			get_row_keys(&place, &row, result->keys);
		row.stats = get_stats(&place);
		result_add(result, &row);
		json_object_put(place.object);
	}
	if (!place.row)
		result->keys |= stack_keys(NULL, result->keys);
}

/* A key that a later release adds only splits rows, and regrouping joins them again. */
static u32 get_keys(const struct place *head)
{
	struct json_object *names = get_typed(head, "keys", json_type_array), *name;
	u32 keys = 0;

	for_each_element(name, names)
		keys |= key_from_name(json_object_get_string(name) ?: "");
	if (!keys)
		reject(head, "keys", "a list of the words of --by");
	return keys;
}

static u32 get_types(const struct place *head, const char *name)
{
	struct json_object *words = get_typed(head, name, json_type_array), *word;
	u32 types = 0;

	for_each_element(word, words)
		types |= types_from_name(json_object_get_string(word) ?: "");
	return types;
}

static u8 get_coverage(const struct place *head, unsigned int type, bool unavailable)
{
	struct place all = within(head, member(head, "coverage"));
	const char *name = get_optional_text(&all, type_name(type)) ?: "";

	for (unsigned int coverage = 0; coverage < COVERAGE_UNEXPLAINED; coverage++) {
		if (!strcmp(name, coverage_name(coverage)) &&
		    coverage_is_blind(coverage) == unavailable)
			return coverage;
	}
	return unavailable ? COVERAGE_UNEXPLAINED : LOCKSTAT_COVERED;
}

static void get_remarks(const struct place *head, struct result *result)
{
	struct json_object *remarks = get_typed(head, "remarks", json_type_array), *remark;

	if (json_object_array_length(remarks) > MAX_REMARKS)
		reject(head, "remarks", intern_format("at most %d texts", MAX_REMARKS));
	for_each_element(remark, remarks) {
		if (!json_object_is_type(remark, json_type_string))
			reject(head, "remarks", "a list of texts");
		result_remark(result, intern(json_object_get_string(remark)));
	}
}

static void get_gaps(const struct place *head, struct result *result)
{
	struct place losses = within(head, get_typed(head, "losses", json_type_object));
	u32 unavailable = get_types(head, "unavailable");

	result->open_waits = get_count(head, "open_waits");
	result->omitted_rows = get_optional_count(head, "omitted_rows");
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++)
		result->losses[loss] = get_optional_count(&losses, loss_name(loss));
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++)
		result->coverage[type] = get_coverage(head, type, unavailable & BIT(type));

	result->types = member(head, "types") ? get_types(head, "types") : ALL_TYPES;
	result->stopped = get_flag(head, "stopped");
	result->other_unfiltered = get_flag(head, "other_unfiltered");
	if (member(head, "remarks"))
		get_remarks(head, result);
}

static time_t get_time(const struct place *head)
{
	struct tm utc = {};
	const char *rest = strptime(peek_text(head, "time"), ORIGIN_TIME_FORMAT, &utc);

	if (!rest || *rest)
		reject(head, "time", "of the form 2026-01-31T23:59:59Z");
	return timegm(&utc);
}

static struct origin get_origin(const struct place *head)
{
	return (struct origin){
		.time = member(head, "time") ? get_time(head) : 0,
		.command = get_optional_text(head, "command"),
		.scope = get_optional_text(head, "scope"),
		.filters = get_optional_text(head, "filters"),
		.max_stack = min_u64(get_optional_count(head, "max_stack"), LOCKSTAT_MAX_FRAMES),
	};
}

static void check_format(const struct place *head)
{
	struct json_object *format = member(head, "format");

	if (json_object_is_type(format, json_type_int) && json_object_get_int(format) > JSON_FORMAT)
		die("%s has format %s, newer than the format %d that this reader knows; upgrade it",
		    head->file, json_object_get_string(format), JSON_FORMAT);
	if (!format || !member(head, "rows"))
		die("%s is JSON, but not a result of '" PROGRAM " --json': it has no \"%s\"",
		    head->file, format ? "rows" : "format");
	get_integer(head, "format", 1, JSON_FORMAT);
}

void saved_decode(struct json_object *head, struct scanner *scanner, struct result *result)
{
	const struct place place = { .object = head, .file = scanner->name };

	check_format(&place);
	*result = (struct result){ .origin = get_origin(&place) };
	result->keys = get_keys(&place);
	result->host = get_text(&place, "host");
	result->kernel = get_text(&place, "kernel");
	result->source = get_text(&place, "source");
	result->duration_ns = get_count(&place, "duration_ns");
	result->interval = get_optional_count(&place, "interval");
	get_gaps(&place, result);
	get_typed(&place, "rows", json_type_array);
	get_rows(scanner, result);
}
