// SPDX-License-Identifier: GPL-2.0
#include "capture/guesses.h"
#include "inquiry/look.h"
#include "inquiry/reader.h"
#include "record/journal.h"
#include "record/lookout.h"

/* Looking takes at most this part of a CPU, however many tasks wait. */
#define DUTY 20
#define MAX_LOOKS_PER_THRESHOLD 10
#define FRAMES 32

struct ages {
	u64 least_past_ns; /* by which a wait has passed the threshold; ~0 if none has */
	u64 most_ns; /* of the others */
};

static struct ages ages_now(const struct capture *capture, u64 threshold_ns)
{
	struct ages ages = { .least_past_ns = ~0ULL };
	struct records records;

	device_waiters(&capture->device, 0, &records);
	for (size_t i = 0; i < records.layout.count; i++) {
		u64 age_ns = ((const struct lockstat_waiter *)records_at(&records, i))->age_ns;

		if (age_ns < threshold_ns)
			ages.most_ns = max_u64(ages.most_ns, age_ns);
		else
			ages.least_past_ns = min_u64(ages.least_past_ns, age_ns - threshold_ns);
	}
	records_unmap(&records);
	return ages;
}

static void note_stalls(struct lookout *lookout, struct capture *capture, struct interval *interval)
{
	struct look look;
	u64 tasks;

	lookout->noted_ns = monotonic_ns();
	look_take(&look, capture);
	look_name(&look, capture, 0);
	guesses_drop_doubtful(&look.waiters);
	waiters_link(&look.waiters);
	waiters_limit_stacks(&look.waiters, FRAMES);
	tasks = stalls_note(&interval->stalls, &look.waiters, lookout->threshold_ns,
			    look.own.taken_ns, JOURNAL_MAX_STALLS);
	interval->stalled_tasks = max_u64(interval->stalled_tasks, tasks);
	look_free(&look);
}

void lookout_look(struct lookout *lookout, struct capture *capture, struct interval *interval)
{
	u64 now_ns = monotonic_ns(), began_ns = reader_cpu_ns(), cost_ns, pause_ns;
	struct ages ages = ages_now(capture, lookout->threshold_ns);
	bool has_new = ages.least_past_ns <= monotonic_ns() - lookout->noted_ns;

	if (has_new || (ages.least_past_ns != ~0ULL && !interval->stalls.count))
		note_stalls(lookout, capture, interval);

	/* One look now and then loads the kernel's types or symbols, and the next ones do not. */
	cost_ns = reader_cpu_ns() - began_ns;
	pause_ns = max_u64(lookout->threshold_ns / MAX_LOOKS_PER_THRESHOLD,
			   DUTY * min_u64(cost_ns, lookout->cost_ns));
	lookout->cost_ns = cost_ns;
	lookout->due_ns = now_ns + max_u64(lookout->threshold_ns - ages.most_ns, pause_ns);
}
