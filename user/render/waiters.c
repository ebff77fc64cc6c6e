// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "formats/row_cells.h"
#include "formats/save.h"
#include "formats/table.h"
#include "render/labels.h"
#include "render/stacks.h"
#include "render/waiters.h"
#include "util/text.h"
#include "util/transient.h"

struct listing {
	const struct waiters *waiters;
	u32 keys;
	bool has_objects;
	bool has_owner_cgroups; /* other than the root */
};

/* Of the lock's owner, or of the reader that is guessed to hold it. */
static const char *state_text(const struct waiter *waiter)
{
	const char *throttler;
	u8 state;

	if (waiter->ahead == AHEAD_QUEUED_WRITER)
		waiter = waiter->blocker;
	if (waiter->deadlocked)
		return waiter->deadlocked == DEADLOCK_CERTAIN ? "deadlocked" : "perhaps deadlocked";
	if (waiter->blocker)
		return "waiting";
	throttler = waiter->has_guess ? waiter->guess.throttler : waiter->row.owner_throttler;
	if (throttler)
		return transient_format(THROTTLED_LABEL " by %s", throttler);
	state = waiter->has_guess ? waiter->guess.state : waiter->row.owner_state;
	return state ? word_at(owner_states, state) : NOT_KNOWN;
}

static const char *owner_text(struct line *line, const struct waiter *waiter)
{
	const char *guess;

	if (!waiter->read_held)
		return line_own(line, task_label(&waiter->row.owner));
	if (!waiter->has_guess)
		return "readers";
	guess = line_own(line, task_label(&waiter->guess.task));
	return line_own(line, format_string("readers; a guess: %s", guess));
}

static void fill_table(struct line *line, const void *record, const void *context)
{
	const struct listing *listing = context;
	const struct waiter *waiter = record;
	const struct row *row = &waiter->row;

	ADD_CELL(line, "age", TIME(waiter->age_ns), .unknown = !waiter_has_age(waiter),
		 .width = 10);
	ADD_CELL(line, "waiter", TEXT(line_own(line, task_label(&row->thread))));
	ADD_CELL(line, "type", TEXT(type_name(row->type)));
	ADD_CELL(line, "lock", TEXT(line_own(line, lock_label(row))));
	ADD_CELL(line, "caller", TEXT(row->caller));
	ADD_CELL(line, "owner", TEXT(owner_text(line, waiter)));
	ADD_CELL(line, "owner is", TEXT(state_text(waiter)));
	if (listing->has_owner_cgroups)
		ADD_CELL(line, "owner cgroup",
			 TEXT(row_has_owner_cgroup(row) ? row->owner_cgroup : NULL));
	if (listing->has_objects)
		ADD_CELL(line, "object", TEXT(row->object));
}

static void print_guess_stack(FILE *out, const struct guess *guess)
{
	if (!guess->stack.depth)
		return;
	fprintf(out, "\t\t\twhere the guessed reader %s:\n",
		guess->state == LOCKSTAT_OWNER_PREEMPTED ? "was preempted" : "slept");
	render_stacks(out, &(struct row){ .stack = guess->stack, .user_stack = guess->user_stack },
		      KEY_STACK | (guess->user_stack.depth ? KEY_USER_STACK : 0));
}

static void print_under_waiter(FILE *out, const void *record, const void *context)
{
	const struct listing *listing = context;
	const struct waiter *waiter = record;

	render_stacks(out, &waiter->row, listing->keys);
	if (waiter->has_guess && listing->keys & KEY_OWNER_STACK)
		print_guess_stack(out, &waiter->guess);
}

/* How many waits there are from @waiter on, until one has no blocker or would come again. */
static size_t chain_length(const struct waiters *waiters, const struct waiter *waiter)
{
	bool *seen = zalloc(waiters->count);
	size_t length = 0;

	for (; waiter && !seen[waiter - waiters->all]; waiter = waiter->blocker, length++)
		seen[waiter - waiters->all] = true;
	free(seen);
	return length;
}

static void print_link(FILE *out, const char *before, const struct waiter *waiter)
{
	static const char *const introductions[] = {
		[AHEAD_OWNER] = " behind ",
		[AHEAD_QUEUED_WRITER] = " behind the queued writer ",
		[AHEAD_GUESSED_READER] = " behind its readers,\n    among them, at a guess, ",
	};
	const struct row *row = &waiter->row;

	print_label(out, before,
		    row->address ? lock_label(row) :
				   format_string("some %s", type_kind_name(row->type)));
	if (row_has_own_object(row))
		print_label(out, " of ", text_for_terminal(row->object));
	if (waiter->ahead != AHEAD_UNKNOWN)
		print_label(out, introductions[waiter->ahead],
			    task_label(waiter_task_ahead(waiter)));
	else if (waiter->read_held)
		fputs(" behind its readers,\n    who are unknown", out);
	else
		fputs(",\n    whose owner is unknown", out);
}

static void print_chain(FILE *out, const struct waiters *waiters, const struct waiter *first,
			size_t companions)
{
	static const char *const headings[] = {
		[DEADLOCK_NONE] = "\nchain: ",
		[DEADLOCK_POSSIBLE] = "\npossible deadlock, if the guess is right: ",
		[DEADLOCK_CERTAIN] = "\ndeadlock: ",
	};
	const struct waiter *waiter = first;

	print_label(out, headings[first->deadlocked], task_label(&first->row.thread));
	if (companions)
		fprintf(out, ", like %zu more,", companions);
	print_link(out, "\n    waits for ", first);
	for (size_t left = chain_length(waiters, first) - 1; left; left--) {
		waiter = waiter->blocker;
		print_link(out, ",\n    who waits for ", waiter);
	}
	if (!first->deadlocked && strcmp(state_text(waiter), NOT_KNOWN) != 0)
		print_label(out, ",\n    who is ", text_for_terminal(state_text(waiter)));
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

/* All who queue behind one task share a chain, which is told from the oldest of them. */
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
	struct listing listing = { waiters, .keys = (WAITER_KEYS | waiters->more_keys) &
						    ~(with_stacks ? 0 : STACK_KEYS) };

	for (size_t i = 0; i < waiters->count; i++) {
		const struct row *row = &waiters->all[i].row;

		listing.has_objects |= row_has_own_object(row);
		listing.has_owner_cgroups |=
			row_has_owner_cgroup(row) && strcmp(row->owner_cgroup, "/") != 0;
	}
	return listing;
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

static void add_guess(struct line *line, const struct guess *guess, bool with_stack)
{
	ADD_CELL(line, .name = "guess_tid", INTEGER(guess->task.id));
	ADD_CELL(line, .name = "guess_comm", TEXT(guess->task.comm));
	ADD_CELL(line, .name = "guess_state", TEXT(word_at(owner_states, guess->state)));
	if (guess->throttler)
		ADD_CELL(line, .name = "guess_throttler", TEXT(guess->throttler));
	if (with_stack)
		ADD_CELL(line, .name = "guess_stack", .type = CELL_STACK, .stack = &guess->stack);
	if (guess->user_stack.depth)
		ADD_CELL(line, .name = "guess_user_stack", .type = CELL_STACK,
			 .stack = &guess->user_stack);
}

/* "chain" has only owners, so that a program may take each of them as certain. */
static void add_chains(struct line *line, const struct waiters *waiters,
		       const struct waiter *waiter)
{
	static const char *const roles[] = {
		[AHEAD_OWNER] = "owner",
		[AHEAD_QUEUED_WRITER] = "queued_writer",
		[AHEAD_GUESSED_READER] = "guessed_reader",
	};
	struct json_object *owners = must(json_object_new_array());
	struct json_object *behind = must(json_object_new_array());
	bool only_owners = true;

	for (size_t left = chain_length(waiters, waiter); left && waiter->ahead != AHEAD_UNKNOWN;
	     left--, waiter = waiter->blocker) {
		struct json_object *link = json_append(behind, json_object_new_object());
		int tid = waiter_task_ahead(waiter)->id;

		json_add(link, "tid", json_object_new_int(tid));
		json_add_text(link, "role", roles[waiter->ahead]);
		only_owners &= waiter->ahead == AHEAD_OWNER;
		if (only_owners)
			json_append(owners, json_object_new_int(tid));
	}
	ADD_CELL(line, .name = "chain", JSON(owners));
	ADD_CELL(line, .name = "behind", JSON(behind));
}

static void add_flag(struct line *line, const char *name, bool value)
{
	ADD_CELL(line, .name = name, JSON(json_object_new_boolean(value)));
}

static void fill_json(struct line *line, const void *record, const void *context)
{
	const struct listing *listing = context;
	const struct waiter *waiter = record;

	if (waiter_has_age(waiter))
		ADD_CELL(line, .name = "age_ns", TIME(waiter->age_ns));
	line_add_keys(line, &waiter->row, listing->keys & ~(waiter_has_age(waiter) ? 0 : KEY_LOCK));
	if (!(listing->keys & KEY_OWNER_STACK))
		ADD_CELL(line, .name = "owner_state",
			 TEXT(word_at(owner_states, waiter->row.owner_state)));
	if (!(listing->keys & KEY_OWNER_STACK) && waiter->row.owner_throttler)
		ADD_CELL(line, .name = "owner_throttler", TEXT(waiter->row.owner_throttler));
	add_flag(line, "read_held", waiter->read_held);
	if (waiter->has_guess)
		add_guess(line, &waiter->guess, listing->keys & KEY_OWNER_STACK);
	add_flag(line, "deadlock", waiter->deadlocked == DEADLOCK_CERTAIN);
	add_flag(line, "possible_deadlock", waiter->deadlocked == DEADLOCK_POSSIBLE);
	add_chains(line, listing->waiters, waiter);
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
