/* SPDX-License-Identifier: GPL-2.0 */
/* Which CPUs a thread runs on. */
#ifndef SELFTESTS_AFFINITY_H
#define SELFTESTS_AFFINITY_H

#include <pthread.h>
#include <sched.h>

#include "require.h"

/* Those that the calling thread may use. */
static inline cpu_set_t allowed_cpus(void)
{
	cpu_set_t set;

	REQUIRE(!sched_getaffinity(0, sizeof(set), &set));
	return set;
}

static inline cpu_set_t cpu_range(int first, int last)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	for (int cpu = first; cpu <= last; cpu++)
		CPU_SET(cpu, &set);
	return set;
}

/* A @tid of 0 is the calling thread. Returns -1 and sets errno if it can have none of them. */
static inline int try_pin(pid_t tid, int first_cpu, int last_cpu)
{
	cpu_set_t set = cpu_range(first_cpu, last_cpu);

	return sched_setaffinity(tid, sizeof(set), &set);
}

static inline void pin_to(int cpu)
{
	REQUIRE(!try_pin(0, cpu, cpu));
}

/* Under emulation, each handover of a lock between CPUs may wait for the host's scheduler. */
static inline void stay_on_this_cpu(void)
{
	pin_to(sched_getcpu());
}

static inline void pin_thread(pthread_t thread, int cpu)
{
	cpu_set_t set = cpu_range(cpu, cpu);

	errno = pthread_setaffinity_np(thread, sizeof(set), &set);
	REQUIRE(!errno);
}

#endif
