// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "formats/row_cells.h"
#include "formats/save.h"
#include "formats/table.h"
#include "render/labels.h"
#include "render/stacks.h"
#include "render/waiters.h"

struct listing {
	const struct waiters *waiters;
	u32 keys;
};

static const char *state_text(const struct waiter *waiter)
{
	if (waiter->deadlocked)
		return "deadlocked";
	if (waiter->blocker)
		return "waiting";
	return waiter->row.owner_state ? word_at(owner_states, waiter->row.owner_state) : NOT_KNOWN;
}

static void fill_table(struct line *line, const void *record, const void *context)
{
	const struct waiter *waiter = record;
	const struct row *row = &waiter->row;

	(void)context;
	ADD_CELL(line, "age", TIME(waiter->age_ns), .unknown = !waiter_has_age(waiter),
		 .width = 10);
	ADD_CELL(line, "waiter", TEXT(line_own(line, task_label(&row->thread))));
	ADD_CELL(line, "type", TEXT(type_name(row->type)));
	ADD_CELL(line, "lock", TEXT(line_own(line, lock_label(row))));
	ADD_CELL(line, "caller", TEXT(row->caller));
	ADD_CELL(line, "owner", TEXT(line_own(line, task_label(&row->owner))));
	ADD_CELL(line, "owner is", TEXT(state_text(waiter)));
}

static void print_under_waiter(FILE *out, const void *record, const void *context)
{
	const struct listing *listing = context;
	const struct waiter *waiter = record;

	render_stacks(out, &waiter->row, listing->keys);
}

/* How many owners there are from @waiter on, until one does not wait or would come again. */
static size_t chain_length(const struct waiters *waiters, const struct waiter *waiter)
{
	bool *seen = zalloc(waiters->count);
	size_t length = 0;

	for (; waiter && !seen[waiter - waiters->all]; waiter = waiter->blocker) {
		seen[waiter - waiters->all] = true;
		length += waiter->row.owner.id != LOCKSTAT_TASK_UNKNOWN;
	}
	free(seen);
	return length;
}

/* What holds up the last owner of a chain, who is that of @waiter's lock. */
static void print_root_cause(FILE *out, const struct waiter *waiter)
{
	const struct waiter *last = waiter->blocker;

	if (last && last->row.owner.id == LOCKSTAT_TASK_UNKNOWN) {
		print_label(out, ",\n    who waits for ",
			    last->row.address ?
				    lock_label(&last->row) :
				    format_string("some %s", type_kind_name(last->row.type)));
		fputs(",\n    whose owner is unknown", out);
	} else if (last || waiter->row.owner_state) {
		fprintf(out, ",\n    who is %s", state_text(waiter));
	}
}

static void print_chain(FILE *out, const struct waiters *waiters, const struct waiter *waiter,
			size_t companions)
{
	size_t length = chain_length(waiters, waiter);

	print_label(out, waiter->deadlocked ? "\ndeadlock: " : "\nchain: ",
		    task_label(&waiter->row.thread));
	if (companions)
		fprintf(out, ", like %zu more,", companions);
	for (size_t i = 0; i < length; i++) {
		if (i)
			waiter = waiter->blocker;
		print_label(out, i ? ",\n    who waits for " : "\n    waits for ",
			    lock_label(&waiter->row));
		print_label(out, " behind ", task_label(&waiter->row.owner));
	}
	if (!waiter->deadlocked)
		print_root_cause(out, waiter);
	fputc('\n', out);
}

/* A deadlock is told from its oldest wait. */
static bool begins_deadlock(const struct waiter *waiter)
{
	const struct waiter *next = waiter->blocker;

	if (!waiter->deadlocked)
		return false;
	while (next > waiter)
		next = next->blocker;
	return next == waiter;
}

static bool begins_chain(const struct waiter *waiter)
{
	return waiter->blocker && !waiter->blocks_others;
}

/* All who queue behind one owner share a chain, which is told from the oldest of them. */
static void print_chains(FILE *out, const struct waiters *waiters)
{
	const struct waiter *end = waiters->all + waiters->count, *waiter;
	size_t *behind = zalloc(waiters->count * sizeof(*behind));

	for (waiter = waiters->all; waiter < end; waiter++) {
		if (begins_deadlock(waiter))
			print_chain(out, waiters, waiter, 0);
		if (begins_chain(waiter))
			behind[waiter->blocker - waiters->all]++;
	}
	for (waiter = waiters->all; waiter < end; waiter++) {
		if (begins_chain(waiter) && behind[waiter->blocker - waiters->all]) {
			print_chain(out, waiters, waiter,
				    behind[waiter->blocker - waiters->all] - 1);
			behind[waiter->blocker - waiters->all] = 0;
		}
	}
	free(behind);
}

static struct listing listing_of(const struct waiters *waiters, bool with_stacks)
{
	return (struct listing){ waiters, with_stacks ? WAITER_KEYS : WAITER_KEYS & ~STACK_KEYS };
}

void render_waiters(FILE *out, const struct waiters *waiters, bool with_stacks)
{
	const struct waiter blank = { .row = {
					      .symbol = "", .thread.comm = "", .owner.comm = "" } };
	const struct listing listing = listing_of(waiters, with_stacks);
	const struct sheet sheet = { RECORDS(waiters->all, waiters->count),
				     fill_table,
				     &listing,
				     &blank,
				     .gap = "   ",
				     .spaced = true,
				     .under = print_under_waiter };

	table_print(out, &sheet, true);
	if (waiters->count)
		print_chains(out, waiters);
}

static void fill_json(struct line *line, const void *record, const void *context)
{
	struct json_object *chain = must(json_object_new_array());
	const struct listing *listing = context;
	const struct waiter *waiter = record;

	if (waiter_has_age(waiter))
		ADD_CELL(line, .name = "age_ns", TIME(waiter->age_ns));
	line_add_keys(line, &waiter->row, listing->keys & ~(waiter_has_age(waiter) ? 0 : KEY_LOCK));
	if (!(listing->keys & KEY_OWNER_STACK))
		ADD_CELL(line, .name = "owner_state",
			 TEXT(word_at(owner_states, waiter->row.owner_state)));
	ADD_CELL(line, .name = "deadlock", JSON(json_object_new_boolean(waiter->deadlocked)));
	for (size_t left = chain_length(listing->waiters, waiter); left;
	     left--, waiter = waiter->blocker)
		json_append(chain, json_object_new_int(waiter->row.owner.id));
	ADD_CELL(line, .name = "chain", JSON(chain));
}

void render_waiters_json(FILE *out, const struct waiters *waiters, const struct result *summary,
			 bool with_stacks)
{
	const struct listing listing = listing_of(waiters, with_stacks);
	const struct sheet sheet = { RECORDS(waiters->all, waiters->count), fill_json,
				     .context = &listing };
	struct json_object *head = json_from_summary(summary);

	json_add_u64(head, "open_waits", waiters->count);
	sheet_print_json(out, &sheet, head, "rows");
}
