// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "formats/json.h"
#include "render/labels.h"
#include "render/render.h"
#include "render/waiters.h"
#include "util/text.h"

#define STACK_KEYS (KEY_STACK | KEY_OWNER_STACK)

enum {
	AGE,
	WAITER,
	TYPE,
	LOCK,
	CALLER,
	OWNER,
	STATE,
	NR_COLUMNS
};

/* Its cells are allocated and escaped. */
struct line {
	char *cells[NR_COLUMNS];
};

static const struct line headings = {
	{ "age", "waiter", "type", "lock", "caller", "owner", "owner is" },
};

static const char *state_text(const struct waiter *waiter)
{
	if (waiter->deadlocked)
		return "deadlocked";
	if (waiter->blocker)
		return "waiting";
	return waiter->row.owner_state ? owner_state_name(waiter->row.owner_state) : NOT_KNOWN;
}

static struct line make_line(const struct waiter *waiter)
{
	const struct row *row = &waiter->row;

	return (struct line){ {
		[AGE] = waiter_has_age(waiter) ? text_from_time(waiter->age_ns) :
						 text_for_terminal(NOT_KNOWN),
		[WAITER] = task_label(&row->thread),
		[TYPE] = text_for_terminal(type_name(row->type)),
		[LOCK] = lock_label(row),
		[CALLER] = text_for_terminal(row->caller),
		[OWNER] = task_label(&row->owner),
		[STATE] = text_for_terminal(state_text(waiter)),
	} };
}

static void widen(size_t *widths, const struct line *line)
{
	for (int column = 0; column < NR_COLUMNS; column++)
		widths[column] = max_u64(widths[column], text_width(line->cells[column]));
}

static void print_line(FILE *out, const struct line *line, const size_t *widths)
{
	fprintf(out, "%10s", line->cells[AGE]);
	for (int column = WAITER; column < STATE; column++)
		fprintf(out, "   %s%*s", line->cells[column],
			(int)(widths[column] - text_width(line->cells[column])), "");
	fprintf(out, "   %s\n", line->cells[STATE]);
}

static void print_table(FILE *out, const struct waiters *waiters, bool with_stacks)
{
	struct line *lines = zalloc((waiters->count + 1) * sizeof(*lines));
	size_t widths[NR_COLUMNS] = {};

	widen(widths, &headings);
	for (size_t i = 0; i < waiters->count; i++) {
		lines[i] = make_line(&waiters->all[i]);
		widen(widths, &lines[i]);
	}
	print_line(out, &headings, widths);
	fputc('\n', out);
	for (size_t i = 0; i < waiters->count; i++) {
		print_line(out, &lines[i], widths);
		render_stacks(out, &waiters->all[i].row, with_stacks ? STACK_KEYS : 0);
		for (int column = 0; column < NR_COLUMNS; column++)
			free(lines[i].cells[column]);
	}
	free(lines);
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

void render_waiters(FILE *out, const struct waiters *waiters, bool with_stacks)
{
	print_table(out, waiters, with_stacks);
	if (waiters->count)
		print_chains(out, waiters);
}

static void add_waiter(struct json_object *rows, const struct waiters *waiters,
		       const struct waiter *waiter, bool with_stacks)
{
	struct json_object *object = json_append(rows, json_object_new_object()), *chain;
	u32 keys = with_stacks ? WAITER_KEYS : WAITER_KEYS & ~STACK_KEYS;

	if (waiter_has_age(waiter))
		json_add_u64(object, "age_ns", waiter->age_ns);
	json_add_row_keys(object, &waiter->row, waiter_has_age(waiter) ? keys : keys & ~KEY_LOCK);
	json_add_text(object, "owner_state", owner_state_name(waiter->row.owner_state));
	json_add_bool(object, "deadlock", waiter->deadlocked);
	chain = json_add_array(object, "chain");
	for (size_t left = chain_length(waiters, waiter); left; left--, waiter = waiter->blocker)
		json_append(chain, json_object_new_int(waiter->row.owner.id));
}

void render_waiters_json(FILE *out, const struct waiters *waiters, const struct result *summary,
			 bool with_stacks)
{
	struct json_object *object = json_from_summary(summary);
	struct json_object *rows = json_add_array(object, "rows");

	json_add_u64(object, "open_waits", waiters->count);
	for (size_t i = 0; i < waiters->count; i++)
		add_waiter(rows, waiters, &waiters->all[i], with_stacks);
	json_print(out, object);
}
