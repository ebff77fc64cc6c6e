// SPDX-License-Identifier: GPL-2.0
#include "model/interval.h"

/* What reading two clocks leaves between neighbours, and between an interval and the next. */
#define ROUNDING_NS (5 * NSEC_PER_MSEC)
#define JITTER_NS NSEC_PER_SEC

u64 interval_ended_ns(const struct interval *interval)
{
	u64 ns = 0;

	for (size_t i = 0; i < interval->result.nr_rows; i++)
		ns += interval->result.rows[i].stats.total_ns;
	return ns;
}

u64 gap_before_ns(const struct interval *next, u64 previous_number, u64 previous_end_ns)
{
	bool follows = next->result.interval == previous_number + 1;
	u64 begin_ns = interval_begin_ns(next), step_ns = next->clock_step_ns;

	/* Otherwise what the step has undone may be in lines that are outside the span. */
	if (next->clock_step_ns < 0 && (follows || next->result.interval == 1))
		begin_ns -= step_ns;
	else if (next->clock_step_ns > 0)
		previous_end_ns += step_ns;
	if (begin_ns <= previous_end_ns || begin_ns > INT64_MAX)
		return 0;
	begin_ns -= previous_end_ns;
	return begin_ns > (follows ? JITTER_NS : ROUNDING_NS) ? begin_ns : 0;
}

int64_t step_before_ns(const struct interval *next, u64 previous_end_ns)
{
	u64 begin_ns = interval_begin_ns(next);

	/* It was set while nothing was recorded, or in an interval outside the span. */
	if (!next->clock_step_ns && begin_ns + JITTER_NS < previous_end_ns)
		return -(int64_t)(previous_end_ns - begin_ns);
	return next->clock_step_ns;
}

void interval_append(struct interval *sum, const struct interval *next)
{
	result_append(&sum->result, &next->result);
	for (size_t i = 0; i < next->stalls.count; i++)
		stalls_add(&sum->stalls, &next->stalls.all[i], MAX_SUMMED_STALLS);
	sum->waited_ns += next->waited_ns;
	sum->stalled_tasks = max_u64(sum->stalled_tasks, next->stalled_tasks);
	sum->estimated_ns += next->estimated_ns;
	sum->dropped += next->dropped;
	sum->clock_step_ns = (u64)sum->clock_step_ns + next->clock_step_ns;
}

void interval_keep(const struct interval *interval)
{
	result_keep(&interval->result);
	stalls_keep(&interval->stalls);
}

void interval_free(struct interval *interval)
{
	result_free(&interval->result);
	stalls_free(&interval->stalls);
}
