// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "formats/row_cells.h"
#include "render/event.h"
#include "render/labels.h"
#include "render/stacks.h"
#include "util/moment.h"
#include "util/text.h"

static const char *const holder_leads[NR_BLAME_BASES] = {
	[LOCKSTAT_BASIS_RELEASED] = "released by ",
	[LOCKSTAT_BASIS_LAST_READER] = "last reader to leave ",
};

static void print_holder(FILE *out, const struct task *holder, enum lockstat_basis basis,
			 const char *plain_lead)
{
	bool has_caveat = basis_caveat(basis) && holder->id != LOCKSTAT_TASK_UNKNOWN;

	fputs("  ", out);
	print_label(out, has_caveat ? holder_leads[basis] : plain_lead, task_label(holder));
}

static void print_part(FILE *out, u64 ns, const struct event *event)
{
	char *time = text_from_time(ns);

	fprintf(out, "\t\t%3.0f%% %9s", 100.0 * ns / (event->wait_ns ?: 1), time);
	free(time);
}

/* One holder's share is the whole wait, which the first line has told. */
static void print_shares(FILE *out, const struct event *event)
{
	u64 rest_ns = event->wait_ns;

	if (event->nr_shares < 2)
		return;
	for (const struct share *share = event->shares; share < event->shares + event->nr_shares;
	     share++) {
		print_part(out, share->blame.blame_ns, event);
		print_holder(out, &share->holder, share->basis,
			     share->holder.id == LOCKSTAT_TASK_UNKNOWN ? "" : "held by ");
		if (share->blame.hold_max_ns)
			print_label(out, "  max hold ", text_from_time(share->blame.hold_max_ns));
		fputc('\n', out);
		rest_ns -= min_u64(rest_ns, share->blame.blame_ns);
	}
	if (rest_ns && event->nr_shares == LOCKSTAT_MAX_SHARES) {
		print_part(out, rest_ns, event);
		fputs("  other holders\n", out);
	}
}

void render_event(FILE *out, const struct event *event)
{
	const struct row *row = &event->row;

	fputs(moment_text(event->time_ns, 6), out);
	print_label(out, "  ", text_from_time(event->wait_ns));
	fprintf(out, "  %s", type_name(row->type));
	print_label(out, " ", lock_label(row));
	if (row_has_own_object(row))
		print_label(out, " of ", text_for_terminal(row->object));
	print_label(out, "  waiter ", task_label(&row->thread));
	print_label(out, " in cgroup ", text_for_terminal(row->cgroup));
	print_holder(out, &row->owner, event->owner_basis, "owner ");
	if (row_has_owner_cgroup(row))
		print_label(out, " in cgroup ", text_for_terminal(row->owner_cgroup));
	if (event->spin.ns && !(spinning_types() & BIT(row->type)))
		print_label(out, event->spin.is_incomplete ? "  spun at least " : "  spun ",
			    text_from_time(event->spin.ns));
	fputc('\n', out);
	print_shares(out, event);
	render_stacks(out, row,
		      event->keys & (KEY_STACK | KEY_USER_STACK |
				     (row->owner_user_stack.depth ? KEY_OWNER_USER_STACK : 0)));
}

static struct json_object *shares_in_json(const struct event *event)
{
	struct json_object *array = must(json_object_new_array());

	for (size_t i = 0; i < event->nr_shares; i++) {
		const struct share *share = &event->shares[i];
		struct line line = { .medium = MEDIUM_JSON };

		ADD_CELL(&line, .name = "tid", INTEGER(share->holder.id));
		ADD_CELL(&line, .name = "comm", TEXT(share->holder.comm));
		ADD_CELL(&line, .name = "blame_ns", TIME(share->blame.blame_ns));
		ADD_CELL(&line, .name = "hold_max_ns", TIME(share->blame.hold_max_ns));
		ADD_CELL(&line, .name = "basis", TEXT(word_at(basis_names, share->basis)));
		json_append(array, line_to_json(&line));
	}
	return array;
}

void render_event_json(FILE *out, const struct event *event)
{
	struct line line = { .medium = MEDIUM_JSON };

	ADD_CELL(&line, .name = "time_ns", TIME(event->time_ns));
	ADD_CELL(&line, .name = "wait_ns", TIME(event->wait_ns));
	line_add_figure(&line, &(struct stats){ .spin = event->spin }, FIELD_SPIN_TOTAL);
	line_add_keys(&line, &event->row, event->keys);
	ADD_CELL(&line, .name = "holders", JSON(shares_in_json(event)));
	ADD_CELL(&line, .name = "dropped", COUNT(event->dropped));
	json_print(out, "", line_to_json(&line), "\n");
}
