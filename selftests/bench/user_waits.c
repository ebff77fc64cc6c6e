// SPDX-License-Identifier: GPL-2.0
/*
 * user_waits WORKLOAD TURNS: prints the nanoseconds of a turn, in the median batch and on average.
 *
 * In a turn the main thread wakes a sleeper, which takes the CPU from it and goes to sleep again.
 * Both are SCHED_FIFO on one CPU, so every turn is one sleep, one wake-up and two context switches.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>

#include "../lib/require.h"

#define BATCH_TURNS 32
#define CALLERS 4

struct workload {
	const char *name;
	void (*wake)(long turn);
	void (*sleep)(long turn);
};

/* With one, the main thread would have no turn in which to take it back. */
static pthread_mutex_t bench_mutexes[2] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };
static pthread_cond_t bench_condvar = PTHREAD_COND_INITIALIZER;
static int pipe_ends[2];
static long turns_slept;

static void release_mutex(long turn)
{
	pthread_mutex_unlock(&bench_mutexes[turn % 2]);
	pthread_mutex_lock(&bench_mutexes[turn % 2]);
}

static void wait_for_mutex(long turn)
{
	pthread_mutex_lock(&bench_mutexes[turn % 2]);
	pthread_mutex_unlock(&bench_mutexes[turn % 2]);
}

static void signal_condvar(long turn __attribute__((unused)))
{
	pthread_cond_signal(&bench_condvar);
}

static void wait_for_condvar(long turn __attribute__((unused)))
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&mutex);
	pthread_cond_wait(&bench_condvar, &mutex);
	pthread_mutex_unlock(&mutex);
}

static void write_pipe(long turn)
{
	REQUIRE(write(pipe_ends[1], &turn, sizeof(turn)) > 0);
}

static void read_pipe(long turn)
{
	REQUIRE(read(pipe_ends[0], &turn, sizeof(turn)) > 0);
}

static void call_getppid(long turn __attribute__((unused)))
{
	syscall(SYS_getppid);
}

static const struct workload workloads[] = {
	{ "mutex", release_mutex, wait_for_mutex },
	{ "condvar", signal_condvar, wait_for_condvar },
	{ "pipe", write_pipe, read_pipe },
	{ "getppid", call_getppid, NULL },
};

static __attribute__((noinline)) void call_from_depth(void (*step)(long), long turn, int depth)
{
	if (depth > 1)
		call_from_depth(step, turn, depth - 1);
	else
		step(turn);
	/* A tail call would leave no frame. */
	asm volatile("" ::: "memory");
}

static void set_priority(int priority)
{
	const struct sched_param parameters = { priority };

	REQUIRE(!pthread_setschedparam(pthread_self(), SCHED_FIFO, &parameters));
}

static void *sleep_in_turns(void *argument)
{
	const struct workload *workload = argument;

	set_priority(2);
	for (;; turns_slept++)
		call_from_depth(workload->sleep, turns_slept, CALLERS);
	return NULL;
}

static void start(const struct workload *workload)
{
	pthread_t sleeper;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sysconf(_SC_NPROCESSORS_ONLN) - 1, &cpus);
	REQUIRE(!sched_setaffinity(0, sizeof(cpus), &cpus) && !pipe(pipe_ends));
	set_priority(1);
	for (size_t i = 0; i < ARRAY_SIZE(bench_mutexes); i++)
		pthread_mutex_lock(&bench_mutexes[i]);
	if (workload->sleep)
		REQUIRE(!pthread_create(&sleeper, NULL, sleep_in_turns, (void *)workload));
	usleep(10000);
}

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static long own_sleeps(void)
{
	struct rusage usage;

	REQUIRE(!getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw;
}

static int compare_longs(const void *left, const void *right)
{
	const long *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static void measure(const struct workload *workload, long batches)
{
	long *ns = calloc(batches, sizeof(*ns));
	long turn = 0, total = 0, median, sleeps = own_sleeps(), then = now_ns();

	REQUIRE(ns);
	for (long batch = 0; batch < batches; batch++) {
		for (int i = 0; i < BATCH_TURNS; i++)
			call_from_depth(workload->wake, turn++, CALLERS);
		ns[batch] = now_ns() - then;
		then += ns[batch];
		total += ns[batch];
	}
	/* The emulator's clock skips ahead if all CPUs are idle. */
	REQUIRE(own_sleeps() == sleeps);
	REQUIRE(!workload->sleep || turns_slept == turn);
	qsort(ns, batches, sizeof(*ns), compare_longs);
	median = ns[batches / 2];
	printf("%.0f %.0f\n", (double)median / BATCH_TURNS, (double)total / turn);
	free(ns);
}

int main(int argc, char **argv)
{
	long turns = argc == 3 ? atol(argv[2]) : 0;

	for (size_t i = 0; turns > 0 && !(turns % BATCH_TURNS) && i < ARRAY_SIZE(workloads); i++) {
		if (strcmp(argv[1], workloads[i].name))
			continue;
		start(&workloads[i]);
		measure(&workloads[i], turns / BATCH_TURNS);
		return 0;
	}
	errx(2, "usage: user_waits mutex|condvar|pipe|getppid TURNS (a multiple of %d)",
	     BATCH_TURNS);
}
