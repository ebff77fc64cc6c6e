/* SPDX-License-Identifier: GPL-2.0 */
/* For the programs that compare the figures of cpu and freq with simulated counters. */
#ifndef SELFTESTS_FIGURES_H
#define SELFTESTS_FIGURES_H

#include <time.h>
#include <x86intrin.h>

#include "recovery.h"
#include "simulated.h"

/* A busy function in a section of its own, so that the linker says where it ends. */
#define SPINNER(name)                                                                        \
	extern const char __start_##name##_code[], __stop_##name##_code[];                   \
	static __attribute__((noipa, section(#name "_code"))) void name(unsigned long ticks) \
	{                                                                                    \
		unsigned long long end = __rdtsc() + ticks;                                  \
		while (__rdtsc() < end)                                                      \
			;                                                                    \
	}

static inline double now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

/* Returns the time, to within 50 us of the reading of @tsc: the closest of many pairs. */
static inline double read_both_clocks(unsigned long long *tsc)
{
	double closest = 50, time = 0;

	*tsc = 0;
	for (int i = 0; i < 200; i++) {
		double before = now_us();
		unsigned long long ticks = __rdtsc();
		double apart = now_us() - before;

		if (apart <= closest) {
			closest = apart;
			time = before;
			*tsc = ticks;
		}
	}
	REQUIRE(*tsc);
	return time;
}

static inline double tsc_mhz(void)
{
	unsigned long long first, last;
	double start = read_both_clocks(&first), end;

	usleep(50000);
	end = read_both_clocks(&last);
	return (last - first) / (end - start);
}

#endif
