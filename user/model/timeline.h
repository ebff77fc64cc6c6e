/* SPDX-License-Identifier: GPL-2.0 */
/* What is to be said of each interval of a history, and of the time between them. */
#ifndef MODEL_TIMELINE_H
#define MODEL_TIMELINE_H

#include "model/interval.h"

enum stretch_state {
	STRETCH_QUIET,
	STRETCH_WAITING,
	STRETCH_STUCK,
	STRETCH_GAP, /* nothing was recorded */
	NR_STRETCH_STATES,
};

/* Its texts are interned, or NULL. */
struct stretch {
	enum stretch_state state;
	u64 begin_ns, end_ns; /* since 1970 */
	u64 intervals;
	u64 waits; /* that ended */
	u64 waited_ns;
	u64 stuck_tasks;
	/* Of the lock that was waited for most. */
	const char *lock, *object;
	struct task holder;
	bool holder_is_guess;
	int64_t clock_step_ns; /* since the stretch before */
	const char *note; /* why it is a gap, or what it lacks */
};

/* Zero it to begin with. */
struct timeline {
	bool joins_quiet; /* quiet intervals that follow each other make one stretch */
	const char *host, *kernel;
	struct stretch *all; /* in the order of recording, whatever the clock did */
	size_t count;
	u64 last_number;
	u8 coverage[LOCKSTAT_NR_LOCK_TYPES]; /* of the types that were ever hidden */
};

/* For programs. */
extern const char *const stretch_state_names[NR_STRETCH_STATES];

void timeline_add(struct timeline *timeline, const struct interval *interval);
/* After the last: makes gaps of the time from @since_ns and up to @until_ns, unless those are 0. */
void timeline_extend(struct timeline *timeline, u64 since_ns, u64 until_ns);
/* How many tasks were waiting, on average. */
double stretch_load(const struct stretch *stretch);
void timeline_free(struct timeline *timeline);

#endif /* MODEL_TIMELINE_H */
