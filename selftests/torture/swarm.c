// SPDX-License-Identifier: GPL-2.0
/*
 * Makes known semaphore waits, and prints how many. known_waits.ko must be loaded.
 *
 *	swarm locks N		a few threads wait on N locks, through many stacks
 *	swarm threads N		N threads are born in a burst, and wait on one lock at once
 */
#include <err.h>

#include "lib/affinity.h"
#include "lib/field.h"
#include "lib/known.h"

static __u64 scatter(unsigned int locks)
{
	struct field field = {
		.nr_locks = locks, .nr_threads = 4, .stacks = 8, .batch = locks / 2
	};

	field_start(&field);
	field_finish(&field);
	return field.waits;
}

static __u64 burst(unsigned int threads)
{
	struct known crowd = { .waiters = threads };

	/* Emulated handovers between CPUs are slow, and this CPU is never taken offline. */
	pin_to(0);
	REQUIRE(!known_start_in_burst(&crowd, KNOWN_SEMAPHORE));
	known_stop(&crowd);
	return crowd.measures[KNOWN_SEMAPHORE].count;
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "locks"))
		printf("%llu\n", scatter(atoi(argv[2])));
	else if (argc == 3 && !strcmp(argv[1], "threads"))
		printf("%llu\n", burst(atoi(argv[2])));
	else
		errx(2, "usage: swarm locks|threads N");
	return 0;
}
