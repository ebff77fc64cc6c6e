// SPDX-License-Identifier: GPL-2.0
/* Each kind of wait that a task can make, alone: everything that its row says about it. */
#include "lib/accuracy.h"

#define ROUNDS 5
#define HOLD_US 2000

FIXTURE(wait)
{
	struct known known;
};

FIXTURE_VARIANT(wait)
{
	enum known_kind kind;
	bool fails;
	bool nests;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(wait, mutex) { KNOWN_MUTEX };
FIXTURE_VARIANT_ADD(wait, killable_mutex) { KNOWN_MUTEX_KILLABLE };
FIXTURE_VARIANT_ADD(wait, interruptible_mutex) { KNOWN_MUTEX_INTERRUPTIBLE };
FIXTURE_VARIANT_ADD(wait, mutex_while_about_to_sleep) { KNOWN_MUTEX_DROWSY };
FIXTURE_VARIANT_ADD(wait, ww_mutex) { KNOWN_WW_MUTEX };
FIXTURE_VARIANT_ADD(wait, rwsem_read) { KNOWN_RWSEM_READ };
FIXTURE_VARIANT_ADD(wait, rwsem_write) { KNOWN_RWSEM_WRITE };
FIXTURE_VARIANT_ADD(wait, rwsem_behind_reader) { KNOWN_RWSEM_BEHIND_READER };
FIXTURE_VARIANT_ADD(wait, rt_mutex) { KNOWN_RT_MUTEX };
FIXTURE_VARIANT_ADD(wait, semaphore) { KNOWN_SEMAPHORE };
FIXTURE_VARIANT_ADD(wait, percpu_rwsem_read) { KNOWN_PERCPU_READ };
FIXTURE_VARIANT_ADD(wait, percpu_rwsem_write) { KNOWN_PERCPU_WRITE };
FIXTURE_VARIANT_ADD(wait, spinlock) { KNOWN_SPINLOCK };
FIXTURE_VARIANT_ADD(wait, rwlock_read) { KNOWN_RWLOCK_READ };
FIXTURE_VARIANT_ADD(wait, rwlock_write) { KNOWN_RWLOCK_WRITE };
FIXTURE_VARIANT_ADD(wait, failed_mutex) { KNOWN_FAILED_MUTEX, .fails = true };
FIXTURE_VARIANT_ADD(wait, failed_rt_mutex) { KNOWN_FAILED_RT_MUTEX, .fails = true };
FIXTURE_VARIANT_ADD(wait, failed_semaphore) { KNOWN_FAILED_SEMAPHORE, .fails = true };
FIXTURE_VARIANT_ADD(wait, nested_semaphore) { KNOWN_NESTED_SEMAPHORE, .nests = true };
FIXTURE_VARIANT_ADD(wait, nested_rt_mutex) { KNOWN_NESTED_RT_MUTEX, .nests = true };
FIXTURE_VARIANT_ADD(wait, nested_rwlock) { KNOWN_NESTED_RWLOCK, .nests = true };
/* clang-format on */

FIXTURE_SETUP(wait)
{
	load_modules("");
	self->known.hold_us = HOLD_US;
	ASSERT_EQ(0, known_start(&self->known));
}

FIXTURE_TEARDOWN(wait)
{
	known_stop(&self->known);
}

static void expect_owner(struct __test_metadata *_metadata, json_object *row, enum known_kind kind,
			 pid_t holder)
{
	bool named = known_holder_is_named(kind);

	EXPECT_EQ(named ? holder : LOCKSTAT_TASK_UNKNOWN, json_number(row, "owner_tid"));
	EXPECT_STREQ(named ? KNOWN_HOLDER_NAME : "Unknown", json_text(row, "owner_comm"));
}

TEST_F(wait, has_one_true_row)
{
	struct known *known = &self->known;
	const struct known_measure *measure = &known->measures[variant->kind];
	struct known_names names = known_names(variant->kind);
	json_object *result, *row;
	struct reader *reader;

	SKIP_UNLESS_POSSIBLE(return, variant->kind);
	reader = reader_begin("-a --json --by lock,caller,thread,owner");
	ASSERT_EQ(0, known_run_timed(known, variant->kind, ROUNDS));
	result = capture_result(reader);
	ASSERT_EQ(variant->fails ? measure->count : 0, measure->failed);

	row = rows_one(result, "symbol=%s caller=%s+0x*", names.symbol, names.caller);
	/* The wait for the inner spinlock would be a second row. */
	if (variant->nests)
		rows_one(result, "tid=%d symbol=%s*", known->waiter_tid, names.lock);
	EXPECT_EQ(known->waiter_tid, json_number(row, "tid"));
	EXPECT_STREQ(names.type, json_text(row, "type"));
	EXPECT_STREQ(KNOWN_WAITER_NAME, json_text(row, "comm"));
	expect_owner(_metadata, row, variant->kind, known->holder_tid);
	expect_measure(_metadata, row, measure);
	EXPECT_GE(json_number(row, "wait_min_ns"), HOLD_US * 990);
	EXPECT_EQ(0, lost_waits(result));
}

TEST_HARNESS_MAIN
