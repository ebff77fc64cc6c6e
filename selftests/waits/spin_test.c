// SPDX-License-Identifier: GPL-2.0
/* The part of a wait that burnt a CPU is told from the part that slept. */
#include <sched.h>
#include <time.h>

#include "handovers.h"
#include "lib/affinity.h"

#define MAX_ERROR_PERCENT 20
#define SPINS 12

FIXTURE(spin)
{
	struct turns turns;
	struct snapshot private, standing;
};

FIXTURE_SETUP(spin)
{
	load_turns();
}

FIXTURE_TEARDOWN(spin)
{
	turns_close(&self->turns);
}

/* Why no task can spin for a mutex here, or NULL if one can. */
static const char *obstacle(void)
{
	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		return "spinning takes two CPUs";
	return kernel_has("preempt_rt") ? "a PREEMPT_RT mutex is an rt-mutex" : NULL;
}

/* How long it ran inside its lock calls. */
static __u64 burnt_ns(const struct player *player)
{
	__u64 ns = 0;

	for_each_turn(turn, player)
		ns += turn->cpu_ns;
	return ns;
}

static __u64 waited_ns(const struct player *player)
{
	__u64 ns = 0;

	for_each_turn(turn, player)
		ns += turn_wait_ns(turn);
	return ns;
}

static void expect_close(struct __test_metadata *_metadata, const char *what, double spin_ns,
			 double true_ns)
{
	double error = percent(distance(spin_ns, true_ns), true_ns);

	TH_LOG("%s: %.0f ns, which is %.1f%% off", what, spin_ns, error);
	EXPECT_TRUE(error <= MAX_ERROR_PERCENT);
}

/* By their priority, nothing takes either's CPU, which would end the spin. Returns the waiter. */
static const struct player *spin_behind_a_runner(struct turns *turns)
{
	const struct player *waiter;

	turns_enter(turns, PART("runner", { .flags = TURN_BUSY, .queue = 1, .hold_us = 15 * MS },
				SPINS, .rest_us = MS, .cpu = 1, .priority = 1));
	waiter = turns_enter(turns,
			     PART("spinner", { .flags = TURN_FOLLOWS }, SPINS, .priority = 1));
	turns_finish(turns);
	return waiter;
}

static bool has_only_spun(const struct player *waiter)
{
	__u64 ns = 0;

	for_each_turn(turn, waiter)
		ns += turn->slept ? 0 : turn_wait_ns(turn);
	return percent(ns, waited_ns(waiter)) > 90;
}

static void play_spins(FIXTURE_DATA(spin) * self)
{
	int fd;

	set_stage(&self->turns, TURNS_MUTEX, 2);
	fd = capture_turns(&self->turns);
	spin_behind_a_runner(&self->turns);
	self->private = blame_end(fd);
	self->standing = blame_standing();
}

/* A wait loses its owner if the host stops a CPU in the middle of a hand-over, but not its spin. */
static __u64 spun_behind(const struct snapshot *standing, const struct player *runner)
{
	__u64 ns = 0;

	for_each_snapshot_row(row, standing) {
		if (row->wait.type == LOCKSTAT_TYPE_MUTEX &&
		    (row->wait.owner.id == runner->tid ||
		     row->wait.owner.id == LOCKSTAT_TASK_UNKNOWN))
			ns += blame_row(standing, row).spin_ns;
	}
	return ns;
}

TEST_F(spin, on_a_mutex_is_measured)
{
	const struct player *runner, *spinner;

	if (obstacle())
		SKIP(return, "%s", obstacle());
	PLAY_UNTIL(play_spins(self), has_only_spun(&self->turns.players[1]), "the spinner slept");
	runner = self->turns.players;
	spinner = runner + 1;
	expect_close(_metadata, "private", blame_sum(&self->private, ANYONE, spinner->tid).spin_ns,
		     burnt_ns(spinner));
	expect_close(_metadata, "standing", spun_behind(&self->standing, runner),
		     burnt_ns(spinner));
}

TEST_F(spin, is_no_part_of_a_sleep)
{
	for (enum turns_type type = 0; type < TURNS_PERCPU_RWSEM; type++) {
		const struct player *waiter;
		struct verdict verdict;
		int fd;

		set_stage(&self->turns, type, 2);
		fd = capture_turns(&self->turns);
		turns_hold(&self->turns, PART("sleeper", { .queue = 1, .hold_us = 60 * MS }));
		waiter = turns_enter(&self->turns, PART("waiter"));
		turns_finish(&self->turns);
		self->private = blame_end(fd);

		verdict = blame_sum(&self->private, ANYONE, waiter->tid);
		EXPECT_EQ(1, verdict.count);
		EXPECT_LE(verdict.spin_ns, burnt_ns(waiter) + verdict.total_ns / 50);
	}
}

static void run_for_ms(int ms)
{
	struct timespec start, now;

	clock_gettime(CLOCK_MONOTONIC, &start);
	do
		clock_gettime(CLOCK_MONOTONIC, &now);
	while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 < ms);
}

/* The calling thread takes the spinner's CPU as it wakes. Afterwards the spinner goes to sleep. */
static void preempt_a_spinner(FIXTURE_DATA(spin) * self)
{
	struct turns *turns = &self->turns;
	int fd;

	set_stage(turns, TURNS_MUTEX, 2);
	fd = capture_turns(turns);
	pin_to(0);
	REQUIRE(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 2 }));
	turns_hold(turns,
		   PART("runner", { .flags = TURN_BUSY, .gate = 1 }, .cpu = 1, .priority = 1));
	turns_enter(turns, PART("spinner", .priority = 1));
	usleep(80 * MS);
	run_for_ms(160);
	REQUIRE(!sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){}));
	turns_finish(turns);
	self->private = blame_end(fd);
}

static bool spun_for_a_part(const struct player *spinner)
{
	double part = percent(burnt_ns(spinner), waited_ns(spinner));

	return part > 10 && part < 60;
}

TEST_F(spin, ends_while_the_spinner_is_preempted)
{
	const struct player *spinner;
	__u64 spin_ns;

	if (obstacle())
		SKIP(return, "%s", obstacle());
	PLAY_UNTIL(preempt_a_spinner(self), spun_for_a_part(&self->turns.players[1]),
		   "the spinner was preempted too soon or too late");
	spinner = &self->turns.players[1];
	spin_ns = blame_sum(&self->private, ANYONE, spinner->tid).spin_ns;
	if (kernel_has("tracepoints") && kernel_has("schedstats"))
		expect_close(_metadata, "private", spin_ns, burnt_ns(spinner));
	else
		EXPECT_LE(spin_ns, burnt_ns(spinner) * 101 / 100);
}

static bool is_lower_bound(json_object *row)
{
	return json_object_get_boolean(json_object_object_get(row, "spin_is_lower_bound"));
}

/* Returns how long CPU 0 waited for spinlocks meanwhile. */
static __u64 watch_spins(struct turns *turns, json_object **rows, json_object **cpus)
{
	struct reader *others = reader_begin("-C 0 --json -l -Y spinlock,rwlock");
	struct reader *by_thread = reader_begin("-p %d --json -t -Y mutex,rwsem", getpid());
	struct reader *by_cpu = reader_begin("cpu --json");

	set_stage(turns, TURNS_RWSEM, 2);
	turns_hold(turns, PART("sleeper", { .queue = 1, .hold_us = MS }));
	turns_enter(turns, PART("writer"));
	turns_finish(turns);
	set_stage(turns, TURNS_MUTEX, 2);
	spin_behind_a_runner(turns);
	*cpus = capture_result(by_cpu);
	*rows = capture_result(by_thread);
	return rows_sum(capture_result(others), "wait_total_ns", "%s", "");
}

static double spin_ns_of_cpu_0(json_object *cpus)
{
	return json_object_get_double(json_at(rows_one(cpus, "cpu=0"), "spin_percent")) / 100 *
	       json_number(cpus, "duration_ns");
}

/* A host that stalls the holder of some spinlock makes CPU 0 spin for that one too. */
static bool is_spoilt(const struct player *spinner, json_object *cpus, __u64 others_ns)
{
	double excess_ns = spin_ns_of_cpu_0(cpus) - burnt_ns(spinner);

	return excess_ns > burnt_ns(spinner) * MAX_ERROR_PERCENT / 100.0 &&
	       others_ns > excess_ns / 2;
}

TEST_F(spin, is_shown_by_row_and_by_cpu)
{
	const struct player *spinner;
	json_object *rows, *cpus, *row;
	__u64 others_ns;

	if (obstacle())
		SKIP(return, "%s", obstacle());
	PLAY_UNTIL(others_ns = watch_spins(&self->turns, &rows, &cpus),
		   has_only_spun(&self->turns.players[1]) &&
			   !is_spoilt(&self->turns.players[1], cpus, others_ns),
		   "the spinner slept, or others spun");
	spinner = &self->turns.players[1];

	row = rows_one(rows, "tid=%d", spinner->tid);
	expect_close(_metadata, "row", json_number(row, "spin_total_ns"), burnt_ns(spinner));
	EXPECT_EQ(!kernel_has("tracepoints"), is_lower_bound(row));
	EXPECT_TRUE(is_lower_bound(rows_one(rows, "comm=writer")));

	expect_close(_metadata, "Spin%", spin_ns_of_cpu_0(cpus), burnt_ns(spinner));
}

TEST_HARNESS_MAIN
