// SPDX-License-Identifier: GPL-2.0
/* report, against the test module's counts and /proc/lock_stat. */
#include <fcntl.h>

#include "lib/facts.h"
#include "lib/harness.h"
#include "lib/known.h"
#include "lib/mount.h"

#define LOCK_STAT "/proc/lock_stat"
#define LOCK_STAT_SWITCH "/proc/sys/kernel/lock_stat"
#define ROUNDS 7
#define HOLD_US 20000
#define HEADER \
	"\\` *Name +acquired +contended +total wait +max wait +min wait +total hold +max hold$"

/* A line of /proc/lock_stat. Its times are in microseconds. */
struct class_line {
	long contentions, acquisitions;
	double wait_total, hold_total;
};

static struct class_line class_line(const char *name)
{
	char *text = text_read(open(LOCK_STAT, O_RDONLY)), *label, *line;
	struct class_line found;

	REQUIRE(asprintf(&label, " %s: ", name) > 0);
	line = strstr(text, label);
	REQUIRE(line && sscanf(line + strlen(label), "%*d %ld %*f %*f %lf %*f %*d %ld %*f %*f %lf",
			       &found.contentions, &found.wait_total, &found.acquisitions,
			       &found.hold_total) == 4);
	return found;
}

static bool within_a_tenth(double expected, double actual)
{
	fprintf(stderr, "# expected %.0f ns, reported %.0f ns\n", expected, actual);
	return actual >= 0.9 * expected && actual <= 1.1 * expected;
}

FIXTURE(report)
{
	struct known known;
};

FIXTURE_SETUP(report)
{
	load_modules("standing=0");
	self->known = (struct known){ .hold_us = HOLD_US };
	ASSERT_EQ(0, known_start(&self->known));
}

FIXTURE_TEARDOWN(report)
{
	known_stop(&self->known);
}

static struct reader *begin(const struct known *known, const char *options)
{
	return reader_begin("report %s --tid %d,%d", options, known->waiter_tid, known->holder_tid);
}

/* In each round the holder takes the lock, and then the waiter does. */
TEST_F(report, agrees_with_the_module_and_the_kernel)
{
	const struct known_measure *measure = &self->known.measures[KNOWN_MUTEX];
	struct class_line kernel;
	struct reader *reader;
	json_object *row;

	if (access(LOCK_STAT, F_OK))
		SKIP(return, NO_LOCK_STAT);
	/* A class inherits the figures of an unloaded one, and is cleared only once it is in use. */
	ASSERT_EQ(0, known_run(&self->known, KNOWN_MUTEX, 1));
	self->known.measures[KNOWN_MUTEX] = (struct known_measure){};
	text_write(LOCK_STAT, "0");
	reader = begin(&self->known, "--json -c");
	ASSERT_EQ(0, known_run_timed(&self->known, KNOWN_MUTEX, ROUNDS));
	row = rows_one(reader_json(reader_end(reader)), "class=known_mutex");
	kernel = class_line("known_mutex");

	EXPECT_EQ(measure->count, json_number(row, "contended"));
	EXPECT_EQ(2 * measure->count, json_number(row, "acquired"));
	EXPECT_TRUE(within_a_tenth(measure->total_ns, json_number(row, "wait_total_ns")));

	EXPECT_EQ(kernel.contentions, json_number(row, "contended"));
	EXPECT_EQ(kernel.acquisitions, json_number(row, "acquired"));
	EXPECT_TRUE(within_a_tenth(1000 * kernel.wait_total, json_number(row, "wait_total_ns")));
	EXPECT_TRUE(within_a_tenth(1000 * kernel.hold_total, json_number(row, "hold_total_ns")));
}

TEST_F(report, by_instance_and_by_thread)
{
	struct known *known = &self->known;
	struct reader *instances, *threads, *holder;
	json_object *result;

	if (access(LOCK_STAT, F_OK))
		SKIP(return, NO_LOCK_STAT);
	instances = begin(known, "--json");
	threads = begin(known, "--json -t");
	holder = reader_begin("report --json -c --tid %d", known->holder_tid);
	ASSERT_EQ(0, known_run(known, KNOWN_RWSEM_WRITE, ROUNDS));

	EXPECT_EQ(1, rows_count(reader_json(reader_end(instances)),
				"class=known_rwsem address=0x* acquired=%d contended=%d",
				2 * ROUNDS, ROUNDS));
	EXPECT_EQ(1, rows_count(reader_json(reader_end(holder)),
				"class=known_rwsem acquired=%d contended=0", ROUNDS));
	result = reader_json(reader_end(threads));
	EXPECT_EQ(2, rows_count(result, ""));
	EXPECT_LE(ROUNDS, rows_waits(result, "tid=%d comm=" KNOWN_WAITER_NAME, known->waiter_tid));
}

TEST_F(report, table_and_csv)
{
	struct reader *table, *csv;

	if (access(LOCK_STAT, F_OK))
		SKIP(return, NO_LOCK_STAT);
	table = begin(&self->known, "-c -k hold_max");
	csv = begin(&self->known, "-c -x,");
	ASSERT_EQ(0, known_run(&self->known, KNOWN_MUTEX, ROUNDS));

	reader_end(table);
	EXPECT_TRUE(text_matches(table->out, HEADER));
	EXPECT_TRUE(text_matches(table->out, "^ *known_mutex +%d +%d( +[0-9.]+ [mun]?s ?){5}$",
				 2 * ROUNDS, ROUNDS));
	EXPECT_TRUE(text_matches(reader_end(csv)->out, "^known_mutex, %d, %d(, [0-9]+){5}$",
				 2 * ROUNDS, ROUNDS));
}

/* Under lockdep even a free mutex is taken through the slow path, which has the tracepoints. */
TEST_F(report, a_free_mutex_is_no_contention)
{
	struct reader *holder = reader_begin("--json -l --tid %d", self->known.holder_tid);
	struct reader *all = reader_begin("--json -l -a");

	ASSERT_EQ(0, known_run(&self->known, KNOWN_MUTEX, ROUNDS));
	EXPECT_EQ(0, rows_count(reader_json(reader_end(holder)), "symbol=known_mutex type=%s",
				known_names(KNOWN_MUTEX).type));
	EXPECT_EQ(ROUNDS, rows_waits(reader_json(reader_end(all)), "symbol=known_mutex type=%s",
				     known_names(KNOWN_MUTEX).type));
}

TEST_F(report, says_when_lockdep_is_not_counting)
{
	struct reader *reader;

	if (access(LOCK_STAT, F_OK))
		SKIP(return, NO_LOCK_STAT);
	text_write(LOCK_STAT_SWITCH, "0");
	reader = reader_run("report true");
	text_write(LOCK_STAT_SWITCH, "1");
	EXPECT_TRUE(reader_refused(reader, 1, "write 1 to " LOCK_STAT_SWITCH));

	/* Lockdep cannot be turned on again, so a file stands in for its state. */
	text_write("/tmp/lockdep_stats", " lock-classes: 7 [max: 8192]\n debug_locks:     0\n");
	mount_privately("/tmp/lockdep_stats", "/proc/lockdep_stats", NULL, NULL);
	EXPECT_TRUE(reader_refused(reader_run("report true"), 1, "lockdep has turned itself off"));
	unlink("/tmp/lockdep_stats");
}

TEST_F(report, other_kernels_point_to_the_contention_view)
{
	if (!access(LOCK_STAT, F_OK))
		SKIP(return, "this kernel keeps lock statistics");
	EXPECT_TRUE(reader_refused(reader_run("report true"), 1,
				   "CONFIG_LOCK_STAT.*'lockstat-read -l'"));
}

TEST_F(report, usage_errors)
{
	EXPECT_TRUE(reader_refused(reader_run("report -c -t true"), EXIT_USAGE, "give one"));
	EXPECT_TRUE(reader_refused(reader_run("report -k p99 true"), EXIT_USAGE, "unknown field"));
}

TEST_HARNESS_MAIN
