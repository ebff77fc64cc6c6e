// SPDX-License-Identifier: GPL-2.0
#include "capture/running.h"

static void stop_at_end(struct run *run)
{
	struct open_waits *open = run->measurement;
	struct lockstat_status status;

	open_waits_stop(open);
	device_status(&open->capture->device, open->capture->id, &status);
	run->measured_ns = max_u64(run->measured_ns, status.duration_ns);
}

static u64 tend(struct run *run)
{
	struct open_waits *open = run->measurement;

	if (monotonic_ns() >= open->follow_ns)
		open->follow_ns = open_waits_follow(open);
	return min_u64(open->follow_ns, capture_tend(open->capture));
}

void capture_run(struct capture *capture, struct open_waits *open, struct run *run)
{
	capture_start(capture);
	/* The search for older waits is part of -d, but a command might end those waits. */
	if (!run->scope->command)
		run_release(run);
	open_waits_begin(open, capture);
	run->stop = stop_at_end;
	run->tend = tend;
	run->measurement = open;
	if (run->scope->command)
		run_release(run);
}
