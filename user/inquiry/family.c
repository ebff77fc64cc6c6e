// SPDX-License-Identifier: GPL-2.0
#include "inquiry/family.h"
#include "inquiry/sleeps.h"
#include "why/deduce.h"
#include "why/verdict.h"

/* Two captures never agree on the parents' CPU time to better than this part of it. */
#define CPU_TOLERANCE 10
/* Children that were at work for less than this part of the capture are not worth a word. */
#define NOTABLE_FRACTION 100

void family_start(struct family *family, const struct capture_request *request)
{
	const struct scope *scope = &request->scope;
	struct capture_request wider = *request;

	*family = (struct family){
		.is_wanted = scope->processes.count && !scope->children && !scope->threads.count,
	};
	if (!family->is_wanted)
		return;
	wider.scope.children = true;
	side_start(&family->locks, &wider, KEY_NAME | KEY_PROCESS, 0, 0);
	if (family->locks.is_on)
		side_start(&family->sleeps, &wider, SLEEP_KEYS | KEY_PROCESS,
			   LOCKSTAT_CONFIG_SLEEPS, 0);
}

void family_reset(struct family *family)
{
	side_reset(&family->locks);
	side_reset(&family->sleeps);
}

void family_tend(struct family *family)
{
	if (family->locks.is_on)
		capture_tend(&family->locks.capture);
}

void family_stop(struct family *family)
{
	side_stop(&family->locks);
	side_stop(&family->sleeps);
}

static void read_children(struct side *side, struct result *result)
{
	size_t kept = 0;

	side_read(side, result);
	for (size_t i = 0; i < result->nr_rows; i++) {
		const struct row *row = &result->rows[i];

		if (row->other || !has_id(&side->request.scope.processes, row->process.id))
			result->rows[kept++] = *row;
	}
	result->nr_rows = kept;
}

static struct offspring weigh_children(struct family *family)
{
	struct evidence evidence = {};
	struct findings theirs = {};
	struct result result;

	read_children(&family->locks, &result);
	evidence_add_rows(&evidence, &result, BIT(VIEW_WAITERS));
	result_free(&result);
	read_children(&family->sleeps, &result);
	for (size_t i = 0; i < result.nr_rows; i++)
		sleeps_add_row(&evidence, &family->sleeps.request.scope, result.rows[i], false);
	result_free(&result);
	findings_deduce(&theirs, &evidence);
	evidence_free(&evidence);
	return (struct offspring){ theirs.figures, theirs.locks.all[0].name };
}

void family_read(struct family *family, struct findings *findings)
{
	const struct lockstat_status *status = &family->sleeps.status;
	/* The family's captures began sooner and ended later, and so saw more of the parents. */
	double stretch = (double)status->duration_ns / (double)(findings->duration_ns ?: 1);
	u64 own_ns = (u64)(stretch * (double)findings->figures.cpu_ns), all_ns = status->cpu_ns;
	struct offspring children;

	if (family->is_wanted && !family->locks.is_on)
		findings_remark(
			findings,
			"-p leaves out children, and the module had no room to tell whether there are any; --children adds them");
	if (!family->locks.is_on)
		return;
	children = weigh_children(family);
	children.figures.is_timed = family->sleeps.is_on && findings->figures.is_timed;
	if (children.figures.is_timed && all_ns > own_ns + own_ns / CPU_TOLERANCE)
		children.figures.cpu_ns = all_ns - own_ns;
	if (figures_time_ns(&children.figures) > findings->duration_ns / NOTABLE_FRACTION)
		findings->children = children;
}

void family_close(struct family *family)
{
	side_close(&family->locks);
	side_close(&family->sleeps);
}
