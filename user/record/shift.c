// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/wait.h>

#include "capture/sampled.h"
#include "record/shift.h"

/* An interval with less waiting than this part of its length keeps only its totals. */
#define QUIET_FRACTION 1000
#define CLOCK_READING_NS NSEC_PER_MSEC
#define LEAST_STEP_NS (10 * NSEC_PER_MSEC)

static u64 clock_offset_ns(void)
{
	u64 before_ns, real_ns;

	do {
		before_ns = monotonic_ns();
		real_ns = realtime_ns();
	} while (monotonic_ns() - before_ns > CLOCK_READING_NS);
	return real_ns - before_ns;
}

/* At a round time of day, so that a span between round times has whole intervals. */
static void aim(struct shift *shift)
{
	u64 period_ns = shift->request.scope.interval_ns;
	u64 earliest_ns = monotonic_ns() + period_ns / 4;

	shift->end_ns = earliest_ns + period_ns - (earliest_ns + shift->clock_ns) % period_ns;
}

void shift_begin(struct shift *shift, u64 interval_ns, u64 threshold_ns)
{
	struct capture *capture = &shift->capture;
	struct lockstat_status status;

	*shift = (struct shift){
		.request = { HISTORY_KEYS, .scope.interval_ns = interval_ns,
			     .max_stack = SAMPLED_FRAMES },
		.capture.device.fd = -1,
		.lookout.threshold_ns = threshold_ns,
		.interval.uptime_ns = uptime_ns(),
		.clock_ns = clock_offset_ns(),
	};
	capture_open(capture, &shift->request);
	shift->is_open = true;
	kernel_symbols_preload(capture->names.kernel);
	sampled_start(capture);
	device_status(&capture->device, capture->id, &status);
	shift->begin_ns = monotonic_ns() - status.duration_ns;
	open_waits_begin(&shift->open, capture);
	aim(shift);
	device_park(&capture->device);
}

u64 shift_due_ns(const struct shift *shift)
{
	return min_u64(shift->end_ns, min_u64(shift->lookout.due_ns, shift->open.follow_ns));
}

/*
 * A wait that ends between the snapshot and the look is in neither, and so its earlier part is
 * carried over once more. If it is missing again it was lost, and must not hide later waiting.
 */
static u64 time_waited_within(struct shift *shift, u64 counted_ns)
{
	const struct open_waits *open = &shift->open;
	u64 open_ns = 0, all_ns, missing_ns;

	for (size_t i = 0; i < open->count; i++)
		open_ns += open->all[i].waited_ns;
	for (size_t i = 0; i < open->nr_ended; i++)
		counted_ns += open->ended[i].began_earlier ? open->ended[i].waited_ns : 0;

	all_ns = counted_ns + open_ns;
	missing_ns = shift->is_behind ? 0 : shift->carried_ns - min_u64(all_ns, shift->carried_ns);
	all_ns -= min_u64(shift->carried_ns, all_ns);
	shift->carried_ns = open_ns + missing_ns;
	shift->is_behind = missing_ns;
	return all_ns;
}

static void stamp(struct shift *shift, struct interval *interval)
{
	int64_t step_ns = clock_offset_ns() - shift->clock_ns;

	if ((u64)llabs(step_ns) >= LEAST_STEP_NS) {
		interval->clock_step_ns = step_ns;
		shift->clock_ns += step_ns;
	}
	shift->begin_ns += interval->result.duration_ns;
	interval->result.origin.time_ns = shift->begin_ns + shift->clock_ns;
	for (size_t i = 0; i < interval->stalls.count; i++)
		interval->stalls.all[i].seen_ns += shift->clock_ns;
}

/* On a machine without memory it fails, and the interval goes on. */
static bool end_interval(struct shift *shift, struct interval *interval)
{
	struct harvest harvest;

	if (!sampled_harvest(&shift->capture, &harvest))
		return false;
	open_waits_update(&shift->open);
	*interval = shift->interval;
	shift->interval = (struct interval){};
	interval->estimated_ns =
		sampled_read(&shift->capture, &harvest, harvest.duration_ns / QUIET_FRACTION,
			     &interval->result);
	interval->waited_ns = time_waited_within(shift, interval_ended_ns(interval));
	open_waits_report(&shift->open, &interval->result);
	stamp(shift, interval);
	return true;
}

bool shift_take_turn(struct shift *shift, bool is_last, struct interval *interval)
{
	bool ends = is_last || monotonic_ns() >= shift->end_ns, has_ended = false;

	device_unpark(&shift->capture.device);
	if (monotonic_ns() >= shift->open.follow_ns)
		shift->open.follow_ns = open_waits_follow(&shift->open);
	/* So that each interval of a stall has it, even if they are shorter than the threshold. */
	if (monotonic_ns() >= shift->lookout.due_ns ||
	    (ends && shift->open.count && !shift->interval.stalls.count))
		lookout_look(&shift->lookout, &shift->capture, &shift->interval);
	if (ends) {
		has_ended = end_interval(shift, interval);
		aim(shift);
	}
	if (!is_last)
		device_park(&shift->capture.device);
	return has_ended;
}

void shift_keep(const struct shift *shift)
{
	open_waits_keep(&shift->open);
	interval_keep(&shift->interval);
}

void shift_end(struct shift *shift)
{
	records_unmap_all();
	if (!shift->is_open) {
		device_close(&shift->capture.device);
		return;
	}
	interval_free(&shift->interval);
	open_waits_free(&shift->open);
	capture_close(&shift->capture);
	shift->is_open = false;
	/* The readers of mounts that were too slow to end. */
	while (waitpid(-1, NULL, WNOHANG | __WCLONE) > 0)
		;
}
