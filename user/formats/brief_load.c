// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "formats/brief.h"
#include "formats/brief_members.h"
#include "formats/load.h"
#include "formats/load_row.h"
#include "formats/sums.h"

/* Within a text, its quotes would be escaped. */
#define MARK "\"" FOLDED_MEMBER "\":"

bool has_brief_mark(const char *text, size_t size)
{
	return memmem(text, size, MARK, strlen(MARK));
}

static u64 count_at(const struct node *node, const char *name, size_t index)
{
	struct json_object *array = get_typed(node, name, json_type_array);
	struct json_object *value = json_object_array_get_idx(array, index);

	if (!is_int64(value) || json_object_get_int64(value) < 0)
		reject(node, name, "a list of enough whole numbers");
	return json_object_get_int64(value);
}

/* From the element @first on. It sets only the count and the histogram. */
static struct stats get_buckets(const struct node *node, const char *name, size_t first)
{
	u64 bucket = count_at(node, name, first);
	size_t length = json_object_array_length(member(node, name));
	struct lockstat_stats full = {};

	for (size_t i = first + 1; i < length; i++, bucket++) {
		if (bucket >= LOCKSTAT_NR_BUCKETS)
			reject(node, name, intern_format("within %d buckets", LOCKSTAT_NR_BUCKETS));
		full.histogram[bucket] = count_at(node, name, i);
		full.count = checked_sum(full.count, full.histogram[bucket], node->file);
	}
	return stats_pack(&full);
}

static void add_row(struct result *result, struct row *row, u64 spin_ns)
{
	struct lockstat_info info = { .source = LOCKSTAT_SOURCE_TRACEPOINTS };

	if (strcmp(result->source, source_name(&info)) != 0)
		info.source = LOCKSTAT_SOURCE_PROBES;
	row->stats.spin =
		(struct spin){ spin_ns, true, type_spin_is_lower_bound(&info, row->type) };
	row->stats.blame.ns = row->stats.total_ns;
	result_add(result, row);
}

static void get_folded(const struct node *head, struct result *result)
{
	const struct node folded = within(head, get_typed(head, FOLDED_MEMBER, json_type_object));

	json_object_object_foreach(folded.object, name, unused) {
		struct row row = { true, .type = type_from_name(name) };

		(void)unused;
		row.stats = get_buckets(&folded, name, FOLDED_FIRST_BUCKET);
		row.stats.total_ns = count_at(&folded, name, FOLDED_TOTAL_NS);
		row.stats.min_ns = count_at(&folded, name, FOLDED_MIN_NS);
		row.stats.max_ns = count_at(&folded, name, FOLDED_MAX_NS);
		add_row(result, &row, count_at(&folded, name, FOLDED_SPIN_NS));
	}
}

static void get_rows(struct scanner *scanner, struct result *result)
{
	struct node node = { .file = scanner->name, .is_passing = true };

	while (scan_row(scanner, &node.object)) {
		struct row row = {};

		node.row++;
		get_row_keys(&node, &row, HISTORY_KEYS);
		row.stats = get_buckets(&node, "buckets", 0);
		if (row.stats.count != get_count(&node, "contended"))
			reject(&node, "buckets", "of as many waits as \"contended\"");
		for (const struct field *field = fields; field < fields + NR_FIELDS; field++) {
			if (field_is_stored(field))
				STORED_FIELD(&row.stats, field) =
					get_count(&node, field->json_name);
		}
		add_row(result, &row,
			get_optional_count(&node, fields[FIELD_SPIN_TOTAL].json_name));
	}
}

static struct waiter get_waiter(const struct node *node)
{
	struct waiter waiter = {
		.age_ns = get_count(node, "age_ns"),
		.read_held = get_flag(node, "read_held"),
		.has_guess = member(node, "guess_tid"),
	};

	get_row_keys(node, &waiter.row, WAITER_KEYS);
	if (waiter.has_guess)
		waiter.guess = (struct guess){
			.task = { get_integer(node, "guess_tid", INT_MIN, INT_MAX),
				  get_text(node, "guess_comm") },
			.stack = get_stack(node, "guess_stack"),
			.state = word_index(owner_states, peek_text(node, "guess_state")),
			.throttler = get_optional_text(node, "guess_throttler"),
		};
	return waiter;
}

static void get_stalls(const struct node *head, struct stalls *stalls)
{
	struct json_object *array = get_typed(head, "stalls", json_type_array), *element;

	for_each_element(element, array) {
		const struct node node = within(head, element);
		struct json_object *waits = get_typed(&node, "waits", json_type_array);
		struct stall stall = {
			.seen_ns = get_count(&node, "seen_ns"),
			.tasks = get_integer(&node, "tasks", 1, UINT32_MAX),
			.length = min_u64(json_object_array_length(waits), MAX_STALL_CHAIN),
		};

		if (!stall.length)
			reject(&node, "waits", "a list that is not empty");
		for (size_t i = 0; i < stall.length; i++) {
			const struct node wait = within(&node, json_object_array_get_idx(waits, i));

			stall.chain[i] = get_waiter(&wait);
		}
		stalls_add(stalls, &stall, MAX_SUMMED_STALLS);
	}
}

static void get_head(const struct node *head, struct result *result)
{
	const struct node losses = within(head, member(head, "losses"));
	const struct node coverage = within(head, member(head, "coverage"));

	check_format_number(head);
	result->host = get_text(head, "host");
	result->kernel = get_text(head, "kernel");
	result->source = get_text(head, "source");
	result->origin = (struct origin){
		.time_ns = get_count(head, "time_ns"),
		.command = "",
		.scope = ORIGIN_HISTORY,
		.filters = "",
		.is_saved = true,
	};
	result->keys = HISTORY_KEYS;
	result->types = KERNEL_TYPES;
	result->duration_ns = get_count(head, "duration_ns");
	result->interval = get_integer(head, "interval", 1, INT64_MAX);
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++)
		result->losses[loss] = get_optional_count(&losses, loss_name(loss));
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++)
		result->coverage[type] =
			get_coverage(head, type, member(&coverage, type_name(type)));
	get_remarks(head, result);
	get_hangs(head, &result->hangs);
	result->hangs.listed = !get_flag(head, "stuck_unknown");
}

static void brief_load(const struct node *head, struct scanner *scanner, struct interval *interval)
{
	get_head(head, &interval->result);
	for (size_t i = 0; i < ARRAY_SIZE(brief_counts); i++)
		BRIEF_COUNT(interval, brief_counts[i]) =
			get_optional_count(head, brief_counts[i].name);
	if (member(head, "clock_step_ns"))
		interval->clock_step_ns = get_integer(head, "clock_step_ns", -INT64_MAX, INT64_MAX);
	interval->follows_module = get_flag(head, "follows_module");
	if (member(head, "stalls"))
		get_stalls(head, &interval->stalls);
	get_folded(head, &interval->result);
	get_typed(head, "rows", json_type_array);
	get_rows(scanner, &interval->result);
}

void interval_load(struct json_object *head, struct scanner *scanner, struct interval *interval)
{
	const struct node node = { head, scanner->name, .is_passing = true };

	if (member(&node, FOLDED_MEMBER))
		brief_load(&node, scanner, interval);
	else
		result_load(head, scanner, &interval->result);
	interval->waited_ns = member(&node, "waited_ns") ? get_count(&node, "waited_ns") :
							   interval_ended_ns(interval);
}
