// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "actors.h"
#include "require.h"

#define MAX_ACTORS 32

unsigned int actor_number;

static pid_t pids[MAX_ACTORS];
/* In an actor, this is its own place. */
static unsigned int nr_actors;
static atomic_uint *steps;

/* The test would otherwise wait for steps that never come. */
static void fail_the_test(int number)
{
	kill(getppid(), number);
}

pid_t actor_start(const char *name, void (*body)(void))
{
	pid_t pid;

	steps = steps ?: shared_memory(MAX_ACTORS * sizeof(*steps));
	pid = fork();
	REQUIRE(pid >= 0 && nr_actors < MAX_ACTORS);
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		signal(SIGABRT, fail_the_test);
		prctl(PR_SET_NAME, name);
		/* Huge pages would make short work of the memory, and bring khugepaged in. */
		REQUIRE(!prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
		body();
		for (;;)
			pause();
	}
	pids[nr_actors++] = pid;
	return pid;
}

void actors_start(unsigned int count, const char *name, void (*body)(void))
{
	for (actor_number = 0; actor_number < count; actor_number++)
		actor_start(name, body);
}

void actors_end(void)
{
	/* Or one could see another die, and fail the test for it. */
	for (unsigned int i = 0; i < nr_actors; i++)
		kill(pids[i], SIGSTOP);
	for (unsigned int i = 0; i < nr_actors; i++)
		kill(pids[i], SIGKILL);
	for (unsigned int i = 0; i < nr_actors; i++)
		waitpid(pids[i], NULL, 0);
	nr_actors = 0;
	steps = NULL;
}

void actor_step(void)
{
	steps[nr_actors]++;
}

void actors_await_steps(unsigned int count)
{
	unsigned int before[MAX_ACTORS];

	for (unsigned int i = 0; i < nr_actors; i++)
		before[i] = steps[i];
	for (unsigned int i = 0; i < nr_actors; i++)
		WAIT_UNTIL(!before[i] || steps[i] >= before[i] + count);
}

static unsigned int count_ready(void)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < nr_actors; i++)
		count += steps[i] > 0;
	return count;
}

void actors_await_ready(unsigned int count)
{
	WAIT_UNTIL(count_ready() >= count);
}

static void *map_anonymous(size_t size, int flags)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);

	REQUIRE(memory != MAP_FAILED);
	return memory;
}

void *shared_memory(size_t size)
{
	return map_anonymous(size, MAP_SHARED);
}

void *map_memory(size_t size, int flags)
{
	return map_anonymous(size, MAP_PRIVATE | flags);
}

void map_and_unmap_page(void)
{
	REQUIRE(!munmap(map_memory(getpagesize(), 0), getpagesize()));
}
