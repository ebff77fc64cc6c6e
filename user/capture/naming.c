// SPDX-License-Identifier: GPL-2.0
/* From the module's records of waits to rows. */
#include "capture/capture.h"
#include "capture/comms.h"
#include "util/transient.h"

#define UNSORTED_REMARK \
	"some waits are given as futex because their type is not known; they may be idle"

/* Below these, a poor name is worth no remark. */
#define TOP_ROWS 3

struct task capture_name_task(const struct lockstat_task *task)
{
	switch (task->id) {
	case LOCKSTAT_TASK_UNKNOWN:
		return (struct task){ task->id, UNKNOWN_LABEL };
	case LOCKSTAT_TASK_INTERRUPT:
		return (struct task){ task->id, "(interrupt)" };
	case LOCKSTAT_TASK_FOREIGN:
		return (struct task){ task->id, "(outside)" };
	default:
		return (struct task){ task->id, transient(task->comm) };
	}
}

const char *capture_owner_cgroup(struct capture *capture, const struct wait_record *record)
{
	if (!record->owner_cgroup)
		return UNKNOWN_LABEL;
	return object_cgroup(&capture->names.objects, record->owner_cgroup);
}

static void name_owner(struct capture *capture, u32 keys, const struct wait_record *record,
		       struct row *row)
{
	const struct lockstat_wait *wait = record->wait;

	if (keys & (KEY_OWNER | KEY_OWNER_COMM))
		row->owner = capture_name_task(&wait->owner);
	else
		row->owner.id = record->owner_cgroup ? LOCKSTAT_TASK_ANY : LOCKSTAT_TASK_UNKNOWN;
	if (keys & KEY_OWNER_CGROUP)
		row->owner_cgroup = capture_owner_cgroup(capture, record);
	if (keys & KEY_OWNER_STACK) {
		row->owner_stack = names_owner_stack(&capture->names, record);
		row->owner_origin = wait->owner_origin;
		row->owner_state = wait->owner_state;
		row->owner_throttler = object_throttler(&capture->names.objects, record);
	}
	if (keys & KEY_OWNER_USER_STACK)
		row->owner_user_stack =
			user_locks_stack(&capture->names.user, record->owner_user_stack, record);
}

static void name_code(struct capture *capture, u32 keys, const struct wait_record *record,
		      struct row *row)
{
	struct names *names = &capture->names;

	row->stack = names_stack(names, record, keys & KEY_STACK ? LOCKSTAT_MAX_FRAMES : 1);
	row->caller = row->stack.depth ? row->stack.frames[0].symbol : UNKNOWN_LABEL;
	if (type_is_user(row->type))
		user_locks_set_caller(&names->user, record, row);
	if (keys & KEY_USER_STACK || capture->late_filter.functions.count)
		row->user_stack = user_locks_stack(&names->user, record->user_stack, record);
}

static void name_keys(struct capture *capture, u32 keys, const struct wait_record *record,
		      struct row *row)
{
	const struct lockstat_wait *wait = record->wait;

	*row = (struct row){ .type = user_stacks_type(&capture->names.user.stacks, record),
			     .address = wait->lock };
	/* Of ten thousand idle threads, none is worth a name. */
	if (row->type == LOCKSTAT_TYPE_CONDVAR && !(capture->request->user_types & BIT(row->type)))
		keys = 0;
	comms_see_waiter(&capture->unseen_comms, wait);
	for_each_part(part, keys) {
		const void *ready = (const char *)wait + part->wait_offset;

		if (part->wait_offset && part->type == PART_TASK_ID)
			PART(struct task, row, part) = capture_name_task(ready);
		else if (part->wait_offset)
			PART(u32, row, part) = *(const u32 *)ready;
	}
	if (keys & KEY_COMM)
		row->thread = capture_name_task(&wait->thread);
	if (keys & (KEY_LOCK | KEY_NAME))
		names_set_lock(&capture->names, record, row);
	if (keys & (KEY_LOCK | KEY_OBJECT))
		row->object = object_text(&capture->names.objects, record);
	if (keys & KEY_CALLER)
		name_code(capture, keys, record, row);
	if (keys & OWNER_KEYS)
		name_owner(capture, keys, record, row);
	if (keys & KEY_CGROUP)
		row->cgroup = object_cgroup(&capture->names.objects, wait->cgroup);
}

void capture_name_wait(struct capture *capture, u32 keys, const struct wait_record *record,
		       struct row *row)
{
	name_keys(capture, keys, record, row);
	names_set_member(&capture->names, row);
}

void capture_name_heap_locks(struct capture *capture, struct result *result, size_t nr_rows)
{
	for (size_t i = 0; i < nr_rows; i++)
		names_set_member(&capture->names, &result->rows[i]);
}

void capture_explain_names(struct capture *capture, struct result *result, size_t nr_rows)
{
	for (size_t i = 0; !capture->shortfall_told && i < min_u64(nr_rows, TOP_ROWS); i++) {
		const char *shortfall = result->keys & (KEY_LOCK | KEY_NAME) ?
						names_shortfall(&capture->names, &result->rows[i]) :
						NULL;

		capture->shortfall_told = shortfall;
		if (shortfall)
			result_remark(result, intern_format("'%s' has no member's name, as %s",
							    result->rows[i].symbol, shortfall));
	}
}

struct spin capture_spin(const struct capture *capture, const struct wait_record *record)
{
	return (struct spin){
		.ns = record->spin_ns,
		.is_measured = true,
		.is_incomplete =
			type_spin_is_lower_bound(&capture->device.info, record->wait->type),
	};
}

void capture_add_rows(struct capture *capture, u32 keys, const struct records *records,
		      struct result *result)
{
	for (size_t i = 0; i < records->layout.count; i++) {
		const struct lockstat_row *record = records_at(records, i);
		struct wait_record wait = records_wait(records, i, &record->wait);
		struct row row = { .other = true, .type = record->wait.type };

		if (!record->stats.count && !wait.blame.blame_ns)
			continue;
		wait.count = record->stats.count;
		if (!(record->flags & LOCKSTAT_ROW_OTHER))
			name_keys(capture, keys, &wait, &row);
		if (record->stats.count) {
			row.stats = stats_pack(&record->stats);
			row.stats.spin = capture_spin(capture, &wait);
		}
		if (row.type == LOCKSTAT_TYPE_UNSORTED) {
			row.type = LOCKSTAT_TYPE_FUTEX;
			result_remark(result, intern(UNSORTED_REMARK));
		}
		row.stats.blame = blame_on_basis(&wait.blame, wait.basis);
		result_add(result, &row);
	}
}
