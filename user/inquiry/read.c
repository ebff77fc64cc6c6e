// SPDX-License-Identifier: GPL-2.0
/* From the captures of an inquiry that has stopped to its findings. */
#include <stdlib.h>

#include "capture/guesses.h"
#include "inquiry/inquiry.h"
#include "inquiry/open_files.h"
#include "inquiry/reader.h"
#include "inquiry/sleeps.h"
#include "why/closer.h"
#include "why/deduce.h"
#include "why/verdict.h"

#define IDLE_COMM_PREFIX "swapper/"

/* What a CPU does for want of a task is no task's time. */
static bool is_of_idle_task(const struct row *row)
{
	return !row->other && row->thread.comm &&
	       !strncmp(row->thread.comm, IDLE_COMM_PREFIX, strlen(IDLE_COMM_PREFIX));
}

static void drop_bystanders(const struct inquiry *inquiry, struct result *result)
{
	size_t kept = 0;

	for (size_t i = 0; i < result->nr_rows; i++) {
		if (!row_is_readers(&inquiry->request.scope, &result->rows[i]) &&
		    !is_of_idle_task(&result->rows[i]))
			result->rows[kept++] = result->rows[i];
	}
	result->nr_rows = kept;
}

static void name_files(const struct inquiry *inquiry, struct row **rows, size_t count)
{
	if (!(inquiry->capture.device.info.flags & LOCKSTAT_INFO_PATHS_HIDDEN))
		open_files_name(rows, count);
	free(rows);
}

static void name_files_of_older_waits(const struct inquiry *inquiry, struct hang_list *stuck)
{
	struct row **rows = NULL;
	size_t count = 0;

	for (size_t i = 0; i < stuck->count; i++) {
		if (!hang_has_lock(&stuck->all[i]))
			APPEND(rows, count, &stuck->all[i].row);
	}
	name_files(inquiry, rows, count);
}

static void rename_hangs(struct names *names, const struct hangs *hangs)
{
	for (int state = 0; state < NR_HANG_STATES; state++) {
		for (size_t i = 0; i < hangs->lists[state].count; i++)
			names_set_member(names, &hangs->lists[state].all[i].row);
	}
}

/* The first table has the most on who takes each lock, and so settles the names. */
static void read_first_table(struct inquiry *inquiry, struct evidence *evidence,
			     struct findings *findings)
{
	struct capture *capture = &inquiry->capture;
	struct result *result = &inquiry->waiters;

	capture_read(capture, 0, result);
	open_waits_report(&inquiry->open, result);
	capture_check_tasks(capture, result);
	findings_init(findings, result);
	rename_hangs(&capture->names, &result->hangs);
	name_files_of_older_waits(inquiry, &result->hangs.lists[HANG_STUCK]);
	evidence_add_hangs(evidence, &result->hangs, false);
	drop_bystanders(inquiry, result);
	evidence_add_rows(evidence, result, BIT(VIEW_WAITERS));
}

static void read_stuck_holders(struct inquiry *inquiry, struct evidence *evidence, u64 duration_ns)
{
	struct look *look = &inquiry->last_look;

	look_name(look, &inquiry->capture, KEY_OWNER_CGROUP);
	guesses_drop_wrong(&look->waiters);
	waiters_link(&look->waiters);
	for (size_t i = 0; i < look->waiters.count; i++) {
		const struct waiter *waiter = &look->waiters.all[i];

		if (look_has_in_scope(look, waiter) && waiter->age_ns >= stuck_age_ns(duration_ns))
			evidence_add_stuck_holder(evidence, waiter,
						  min_u64(waiter->age_ns, duration_ns));
	}
}

static void read_locks(struct inquiry *inquiry, struct evidence *evidence,
		       struct findings *findings)
{
	struct capture *capture = &inquiry->capture;
	struct result result;

	read_first_table(inquiry, evidence, findings);
	for (u32 table = VIEW_WAITERS + 1; table < NR_TABLE_VIEWS; table++) {
		capture_select(capture, table);
		capture_read(capture, 0, &result);
		for (size_t i = 0; i < result.nr_remarks; i++)
			findings_remark(findings, result.remarks[i]);
		drop_bystanders(inquiry, &result);
		evidence_add_rows(evidence, &result, BIT(table));
		result_free(&result);
	}
	holder_sampler_finish(&inquiry->sampler, &evidence->locks);
	if (evidence->stuck.views[VIEW_WAITERS].count)
		read_stuck_holders(inquiry, evidence, findings->duration_ns);
	findings->has_parking = capture->names.user.stacks.parking;
	findings->tells_spinlock_holders = tells_spinlock_holders(&capture->device.info);
}

static void read_sleeps(struct inquiry *inquiry, struct evidence *evidence,
			struct findings *findings)
{
	size_t nr_counted, nr_stuck = 0;
	struct row **stuck = NULL;
	struct result result;

	side_read(&inquiry->sleeps, &result);
	nr_counted = result.nr_rows;
	old_sleeps_read(&inquiry->old_sleeps, &inquiry->capture.device, findings->duration_ns,
			&result);
	for (size_t i = 0; i < result.nr_rows; i++) {
		if (result.rows[i].stats.nr_stuck)
			APPEND(stuck, nr_stuck, &result.rows[i]);
	}
	name_files(inquiry, stuck, nr_stuck);
	for (size_t i = 0; i < result.nr_rows; i++)
		sleeps_add_row(evidence, &inquiry->request.scope, result.rows[i], i >= nr_counted);
	if (result_lost_waits(&result))
		findings_remark(findings, intern_format("%llu of the other sleeps were lost",
							result_lost_waits(&result)));
	result_free(&result);
}

static void read_cpu_time(const struct inquiry *inquiry, struct findings *findings)
{
	struct figures *figures = &findings->figures;

	findings->machine = inquiry->machine;
	figures->is_timed = inquiry->sleeps.is_on;
	figures->cpu_ns = inquiry->sleeps.status.cpu_ns;
	if (reader_is_in_scope(&inquiry->capture))
		figures->cpu_ns -= min_u64(figures->cpu_ns, inquiry->reader_ns);
	if (figures->is_timed)
		return;
	findings_remark(findings,
			inquiry->capture.device.info.config_flags & LOCKSTAT_CONFIG_SLEEPS ?
				"the module had no room for a capture of CPU time and sleeps" :
				"the module cannot count CPU time and sleeps on this kernel");
}

static void remark_on_name(struct inquiry *inquiry, struct findings *findings,
			   const struct finding *lock, const struct row *row)
{
	const char *shortfall;

	if (row->other || compare_names(row->symbol, lock->name))
		return;
	shortfall = names_shortfall(&inquiry->capture.names, row);
	if (shortfall)
		findings_remark(findings,
				intern_format("a lock lacks its member's name: %s", shortfall));
}

/* Only for the locks that the screen is about. */
static void remark_on_names(struct inquiry *inquiry, struct findings *findings)
{
	const struct result *result = &inquiry->waiters;
	const struct hang_list *hangs = &result->hangs.lists[HANG_STUCK];

	for_each_listed(lock, &findings->stuck) {
		for (size_t i = 0; i < hangs->count; i++)
			remark_on_name(inquiry, findings, lock, &hangs->all[i].row);
	}
	for_each_listed(lock, &findings->locks) {
		for (size_t i = 0; lock_is_notable(findings, lock) && i < result->nr_rows; i++)
			remark_on_name(inquiry, findings, lock, &result->rows[i]);
	}
}

void inquiry_read(struct inquiry *inquiry, struct run *run, struct findings *findings)
{
	struct evidence evidence = {};

	read_locks(inquiry, &evidence, findings);
	read_sleeps(inquiry, &evidence, findings);
	findings_deduce(findings, &evidence);
	evidence_free(&evidence);
	read_cpu_time(inquiry, findings);
	family_read(&inquiry->family, findings);
	remark_on_names(inquiry, findings);
	for (size_t i = 0; i < run->remarks.count; i++)
		findings_remark(findings, run->remarks.words[i]);
	run->remarks.count = 0;
	findings->closer = closer_for_scope(findings, &inquiry->request.scope);
}
