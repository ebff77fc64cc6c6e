/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_AFFINITY_H
#define SELFTESTS_AFFINITY_H

#include <pthread.h>
#include <sched.h>

#include "require.h"

static inline void pin_thread(pthread_t thread, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	errno = pthread_setaffinity_np(thread, sizeof(set), &set);
	REQUIRE(!errno);
}

static inline void pin_to(int cpu)
{
	pin_thread(pthread_self(), cpu);
}

#endif
