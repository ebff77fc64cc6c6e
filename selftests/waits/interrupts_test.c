// SPDX-License-Identifier: GPL-2.0
/* A wait in an interrupt counts on its own, and belongs to no task. */
#include "lib/accuracy.h"

#define ROUNDS 5

FIXTURE(interrupt)
{
	struct known known;
};

FIXTURE_SETUP(interrupt)
{
	load_modules("");
	self->known.hold_us = 1000;
	ASSERT_EQ(0, known_start(&self->known));
}

FIXTURE_TEARDOWN(interrupt)
{
	known_stop(&self->known);
}

static json_object *row_of(json_object *result, enum known_kind kind)
{
	struct known_names names = known_names(kind);

	return rows_one(result, "symbol=%s caller=%s+0x* type=spinlock", names.lock, names.caller);
}

static void expect_own_row(struct __test_metadata *_metadata, struct known *known,
			   enum known_kind kind)
{
	struct reader *all, *task;
	json_object *result, *row;

	SKIP_UNLESS_POSSIBLE(return, kind);
	all = reader_begin("-a --json --by lock,caller,thread,cpu");
	task = reader_begin("--tid %d --json -l", known->waiter_tid);
	ASSERT_EQ(0, known_run_timed(known, kind, ROUNDS));
	EXPECT_EQ(0, rows_count(capture_result(task), "symbol=known_*"));
	result = capture_result(all);
	row = row_of(result, kind);

	expect_measure(_metadata, row, &known->measures[kind]);
	EXPECT_EQ(LOCKSTAT_TASK_INTERRUPT, json_number(row, "tid"));
	EXPECT_EQ(known->waiter_cpu, json_number(row, "cpu"));
	EXPECT_EQ(0, lost_waits(result));
}

TEST_F(interrupt, softirq)
{
	expect_own_row(_metadata, &self->known, KNOWN_SOFTIRQ);
}

TEST_F(interrupt, hardirq)
{
	expect_own_row(_metadata, &self->known, KNOWN_HARDIRQ);
}

TEST_F(interrupt, nmi)
{
	expect_own_row(_metadata, &self->known, KNOWN_NMI);
}

TEST_F(interrupt, waits_on_top_of_other_waits)
{
	const struct known_measure *measure = &self->known.measures[KNOWN_INTERRUPTED];
	json_object *result, *task, *hardirq, *nmi;
	struct reader *reader;

	SKIP_UNLESS_POSSIBLE(return, KNOWN_INTERRUPTED);
	reader = reader_begin("-a --json --by lock,caller,thread");
	ASSERT_EQ(0, known_run_timed(&self->known, KNOWN_INTERRUPTED, ROUNDS));
	result = capture_result(reader);
	task = row_of(result, KNOWN_INTERRUPTED);
	hardirq = row_of(result, KNOWN_HARDIRQ);
	nmi = row_of(result, KNOWN_NMI);

	/* The holder keeps all three waiting at once, inside the task's lock call. */
	expect_measure(_metadata, task, measure);
	expect_measure(_metadata, hardirq, measure);
	expect_measure(_metadata, nmi, measure);
	EXPECT_GT(json_number(task, "wait_total_ns"), json_number(hardirq, "wait_total_ns"));
	EXPECT_GT(json_number(hardirq, "wait_total_ns"), json_number(nmi, "wait_total_ns"));
	EXPECT_EQ(self->known.waiter_tid, json_number(task, "tid"));
	EXPECT_EQ(0, lost_waits(result));
}

TEST_F(interrupt, leaves_the_interrupted_wait_in_scope)
{
	struct reader *reader;
	json_object *result;

	SKIP_UNLESS_POSSIBLE(return, KNOWN_INTERRUPTED);
	reader = reader_begin("--tid %d --json -l", self->known.waiter_tid);
	ASSERT_EQ(0, known_run(&self->known, KNOWN_INTERRUPTED, ROUNDS));
	result = capture_result(reader);

	EXPECT_EQ(ROUNDS, rows_waits(result, "symbol=%s", known_names(KNOWN_INTERRUPTED).lock));
	EXPECT_EQ(1, rows_count(result, "symbol=known_*"));
}

TEST_HARNESS_MAIN
