// SPDX-License-Identifier: GPL-2.0
#include "formats/brief.h"
#include "formats/brief_members.h"
#include "formats/row_cells.h"
#include "formats/save_hangs.h"

static struct json_object *keys_in_json(const struct row *row, u32 keys)
{
	struct line line = { .medium = MEDIUM_JSON };

	line_add_keys(&line, row, keys);
	line_shorten_stacks(&line);
	return line_to_json(&line);
}

/* Appends the number of the first bucket that has a wait, and the counts from there on. */
static void append_buckets(struct json_object *array, const struct stats *stats)
{
	const struct bucket *bucket;
	u64 next = stats->nr_buckets ? stats->buckets->index : 0;

	json_append(array, json_u64(next));
	for_each_bucket(bucket, stats) {
		for (; next <= bucket->index; next++)
			json_append(array, json_u64(next == bucket->index ? bucket->count : 0));
	}
}

static struct json_object *row_in_json(const struct row *row)
{
	struct json_object *object = keys_in_json(row, HISTORY_KEYS);

	for (const struct field *field = fields; field < fields + NR_FIELDS; field++) {
		if (field_is_stored(field))
			json_add_u64(object, field->json_name, STORED_FIELD(&row->stats, field));
	}
	if (row->stats.spin.ns)
		json_add_u64(object, fields[FIELD_SPIN_TOTAL].json_name, row->stats.spin.ns);
	append_buckets(json_add_array(object, "buckets"), &row->stats);
	return object;
}

static void add_folded(struct json_object *folded, const struct row *row)
{
	struct json_object *array = json_add_array(folded, type_name(row->type));
	const u64 figures[] = {
		[FOLDED_TOTAL_NS] = row->stats.total_ns,
		[FOLDED_MIN_NS] = row->stats.min_ns,
		[FOLDED_MAX_NS] = row->stats.max_ns,
		[FOLDED_SPIN_NS] = row->stats.spin.ns,
	};

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		json_append(array, json_u64(figures[i]));
	append_buckets(array, &row->stats);
}

static struct json_object *waiter_in_json(const struct waiter *waiter)
{
	struct json_object *object = keys_in_json(&waiter->row, WAITER_KEYS);
	const struct guess *guess = &waiter->guess;

	json_add_u64(object, "age_ns", waiter->age_ns);
	if (waiter->read_held)
		json_add_bool(object, "read_held", true);
	if (!waiter->has_guess)
		return object;
	json_add(object, "guess_tid", json_object_new_int(guess->task.id));
	json_add_text(object, "guess_comm", guess->task.comm);
	json_add_text(object, "guess_state", word_at(owner_states, guess->state));
	if (guess->throttler)
		json_add_text(object, "guess_throttler", guess->throttler);
	json_add(object, "guess_stack", stack_symbols(&guess->stack));
	return object;
}

static void add_stalls(struct json_object *array, const struct stalls *stalls)
{
	for (const struct stall *stall = stalls->all; stall < stalls->all + stalls->count;
	     stall++) {
		struct json_object *object = json_append(array, json_object_new_object()), *chain;

		json_add_u64(object, "seen_ns", stall->seen_ns);
		json_add_u64(object, "tasks", stall->tasks);
		chain = json_add_array(object, "waits");
		for (size_t i = 0; i < stall->length; i++)
			json_append(chain, waiter_in_json(&stall->chain[i]));
	}
}

/* Makes the member at its first use. */
static struct json_object *object_named(struct json_object *head, const char *name)
{
	return json_object_object_get(head, name) ?: json_add_object(head, name);
}

static void add_caveats(struct json_object *head, const struct result *result)
{
	struct json_object *remarks = result->nr_remarks ? json_add_array(head, "remarks") : NULL;

	for (size_t i = 0; i < result->nr_remarks; i++)
		json_append(remarks, json_text(result->remarks[i]));
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++) {
		if (result->losses[loss])
			json_add_u64(object_named(head, "losses"), loss_name(loss),
				     result->losses[loss]);
	}
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (coverage_is_blind(result->coverage[type]))
			json_add_text(object_named(head, "coverage"), type_name(type),
				      coverage_name(result->coverage[type]));
	}
	if (!result->hangs.listed)
		json_add_bool(head, "stuck_unknown", true);
}

static void add_course(struct json_object *head, const struct interval *interval)
{
	for (size_t i = 0; i < ARRAY_SIZE(brief_counts); i++) {
		if (BRIEF_COUNT(interval, brief_counts[i]))
			json_add_u64(head, brief_counts[i].name,
				     BRIEF_COUNT(interval, brief_counts[i]));
	}
	if (interval->waited_ns != interval_ended_ns(interval))
		json_add_u64(head, "waited_ns", interval->waited_ns);
	if (interval->clock_step_ns)
		json_add(head, "clock_step_ns", json_object_new_int64(interval->clock_step_ns));
	if (interval->follows_module)
		json_add_bool(head, "follows_module", true);
}

void brief_save(FILE *out, const struct interval *interval)
{
	const struct result *result = &interval->result;
	struct json_object *head = json_head_of(result->host, result->kernel), *folded;
	const char *separator = "";

	json_add_u64(head, "format", JSON_NEWEST_FORMAT);
	json_add_text(head, "source", result->source);
	json_add_text(head, "time", origin_time_text(&result->origin));
	json_add_u64(head, "time_ns", interval_end_ns(interval));
	json_add_u64(head, "duration_ns", result->duration_ns);
	json_add_u64(head, "interval", result->interval);
	folded = json_add_object(head, FOLDED_MEMBER);
	for (size_t i = 0; i < result->nr_rows; i++) {
		if (result->rows[i].other)
			add_folded(folded, &result->rows[i]);
	}
	add_course(head, interval);
	add_caveats(head, result);
	json_add_brief_hangs(head, &result->hangs);
	if (interval->stalls.count)
		add_stalls(json_add_array(head, "stalls"), &interval->stalls);

	json_open_array(out, head, "rows");
	for (size_t i = 0; i < result->nr_rows; i++) {
		if (result->rows[i].other)
			continue;
		json_print(out, separator, row_in_json(&result->rows[i]), "");
		separator = ",";
	}
	json_close_array(out, NULL);
	fputc('\n', out);
}
