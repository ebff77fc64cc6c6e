// SPDX-License-Identifier: GPL-2.0
#include "why/verdict.h"

/* Percentages of the tasks' time, and for spinning of their CPU time. */
#define MATTERS_PERCENT 10
#define SPIN_MATTERS_PERCENT 5
#define MINOR_PERCENT 1
#define SIDE_STORY_PERCENT 2
/* Percentages of the capture's length. Below the floors, any share is noise. */
#define LOCK_FLOOR_PERCENT 2
#define SPIN_FLOOR_PERCENT 10
#define SLEEP_FLOOR_PERCENT 10
#define BUSY_PERCENT 25
#define HALF_A_TASK_PERCENT 50
/* Of the worst lock, and of all sleeps. */
#define RUNNER_UP_PERCENT 10

#define FLOOR_NS (5 * NSEC_PER_MSEC)
/* A wait that somebody may have noticed, however small its share. */
#define LONG_WAIT_NS (100 * NSEC_PER_MSEC)

const char *verdict_name(enum verdict_id verdict)
{
	static const char *const names[] = {
		[VERDICT_UNKNOWN] = "unknown", [VERDICT_CALM] = "calm",
		[VERDICT_BUSY] = "busy",       [VERDICT_MINOR] = "minor",
		[VERDICT_SLEEPS] = "sleeps",   [VERDICT_LOCKS] = "locks",
		[VERDICT_STUCK] = "stuck",
	};

	return names[verdict];
}

static bool reaches(u64 ns, unsigned int percent, u64 whole_ns)
{
	return ns >= FLOOR_NS && 100.0 * (double)ns >= (double)percent * (double)whole_ns;
}

/* An interrupt's spinning may be in no task's CPU time. */
u64 figures_cpu_ns(const struct figures *figures)
{
	return max_u64(figures->cpu_ns, figures->spin_ns);
}

u64 figures_time_ns(const struct figures *figures)
{
	u64 asleep_ns = figures->wait_ns - min_u64(figures->spin_ns, figures->wait_ns);

	return figures_cpu_ns(figures) + asleep_ns + figures->sleep_ns;
}

bool figures_are_busy(const struct figures *figures, u64 duration_ns)
{
	return reaches(figures->cpu_ns, BUSY_PERCENT, duration_ns);
}

bool figures_are_idle(const struct figures *figures, u64 duration_ns)
{
	return !reaches(figures_time_ns(figures), BUSY_PERCENT, duration_ns);
}

/* Even an idle machine spins a little in its interrupts, and a guest whenever its host stalls it. */
static bool is_above_floor(const struct figures *figures, u64 duration_ns)
{
	u64 asleep_ns = figures->wait_ns - min_u64(figures->spin_ns, figures->wait_ns);

	return reaches(asleep_ns, LOCK_FLOOR_PERCENT, duration_ns) ||
	       reaches(figures->wait_ns, SPIN_FLOOR_PERCENT, duration_ns);
}

static bool locks_matter(const struct figures *figures, u64 duration_ns)
{
	if (!figures->is_timed)
		return reaches(figures->wait_ns, MATTERS_PERCENT, duration_ns);
	return is_above_floor(figures, duration_ns) &&
	       (reaches(figures->wait_ns, MATTERS_PERCENT, figures_time_ns(figures)) ||
		reaches(figures->spin_ns, SPIN_MATTERS_PERCENT, figures_cpu_ns(figures)));
}

static bool sleeps_outweigh(const struct figures *figures, u64 duration_ns)
{
	return figures->sleep_ns > figures->wait_ns &&
	       reaches(figures->sleep_ns, SLEEP_FLOOR_PERCENT, duration_ns);
}

/* On a large machine, one task that always waits is a small share. */
static bool locks_show(const struct figures *figures, u64 duration_ns)
{
	return figures->longest_ns >= LONG_WAIT_NS ||
	       reaches(figures->wait_ns, HALF_A_TASK_PERCENT, duration_ns) ||
	       (is_above_floor(figures, duration_ns) &&
		reaches(figures->wait_ns, MINOR_PERCENT, figures_time_ns(figures)));
}

enum verdict_id verdict_on(const struct figures *figures, u64 duration_ns)
{
	/* A holder that sleeps adds as much sleep as one waiter adds waiting. */
	if (locks_matter(figures, duration_ns) && figures->wait_ns >= figures->sleep_ns / 2)
		return VERDICT_LOCKS;
	if (sleeps_outweigh(figures, duration_ns) &&
	    reaches(figures->sleep_ns, MATTERS_PERCENT, figures_time_ns(figures)))
		return VERDICT_SLEEPS;
	if (!figures->is_timed)
		return VERDICT_UNKNOWN;
	if (locks_show(figures, duration_ns))
		return VERDICT_MINOR;
	return figures_are_busy(figures, duration_ns) ? VERDICT_BUSY : VERDICT_CALM;
}

enum verdict_id verdict_of(const struct findings *findings)
{
	enum verdict_id verdict = verdict_on(&findings->figures, findings->duration_ns);

	if (findings->stuck.count)
		return VERDICT_STUCK;
	if (findings->has_stalls)
		return VERDICT_LOCKS;
	if (verdict < VERDICT_SLEEPS && findings->sleeps.all[0].stuck_tasks)
		return VERDICT_SLEEPS;
	return verdict;
}

static bool is_runner_up(const struct finding *finding, const struct finding_list *list)
{
	return reaches(finding->wait_ns, RUNNER_UP_PERCENT,
		       max_u64(list->all[0].wait_ns, finding->wait_ns));
}

bool lock_is_notable(const struct findings *findings, const struct finding *lock)
{
	const struct figures *figures = &findings->figures;
	enum verdict_id verdict = verdict_of(findings);

	if (lock == findings->locks.all && !findings->stuck.count &&
	    (verdict == VERDICT_LOCKS || verdict == VERDICT_MINOR || !figures->is_timed))
		return true;
	if (lock->longest_ns >= LONG_WAIT_NS && lock->spin_ns < lock->wait_ns)
		return true;
	if (verdict < VERDICT_MINOR && figures->is_timed)
		return false;
	return is_runner_up(lock, &findings->locks) &&
	       (reaches(lock->wait_ns, SIDE_STORY_PERCENT, figures_time_ns(figures)) ||
		reaches(lock->wait_ns, HALF_A_TASK_PERCENT, findings->duration_ns));
}

/* Then the story of the lock that it holds tells of that sleep. */
static bool keeps_others_stuck(const struct findings *findings, const struct finding *sleep)
{
	u64 id = sleep->stuck_thread;

	for_each_listed(lock, &findings->stuck) {
		if (id && sleep->stuck_tasks == 1 && lock->activities.count &&
		    (id == lock->holders.all[0].party.id || id == lock->activities.all[0].root.id))
			return true;
	}
	return false;
}

bool sleep_is_notable(const struct findings *findings, const struct finding *sleep)
{
	if (keeps_others_stuck(findings, sleep))
		return false;
	return sleep->stuck_tasks ||
	       (sleeps_outweigh(&findings->figures, findings->duration_ns) &&
		(sleep == findings->sleeps.all ||
		 reaches(sleep->wait_ns, RUNNER_UP_PERCENT, findings->figures.sleep_ns)));
}

bool children_are_notable(const struct findings *findings)
{
	const struct figures *children = &findings->children.figures, *own = &findings->figures;
	enum verdict_id verdict = verdict_of(findings);

	if (verdict < VERDICT_MINOR && figures_time_ns(children) > figures_time_ns(own))
		return true;
	return verdict != VERDICT_STUCK && children->wait_ns > own->wait_ns;
}
