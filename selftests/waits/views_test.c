// SPDX-License-Identifier: GPL-2.0
/* Waits on all types of lock at once: each view must keep them apart, and add them up rightly. */
#include "lib/accuracy.h"

/* Each has a caller of its own, and a count of its own by which a mix-up shows. */
static const struct share {
	enum known_kind kind;
	unsigned int waits;
} mix[] = {
	{ KNOWN_MUTEX, 1 },	   { KNOWN_WW_MUTEX, 2 },      { KNOWN_RWSEM_READ, 3 },
	{ KNOWN_RWSEM_WRITE, 4 },  { KNOWN_RT_MUTEX, 5 },      { KNOWN_SEMAPHORE, 6 },
	{ KNOWN_PERCPU_READ, 7 },  { KNOWN_PERCPU_WRITE, 8 },  { KNOWN_SPINLOCK, 9 },
	{ KNOWN_RWLOCK_READ, 10 }, { KNOWN_RWLOCK_WRITE, 11 },
};

#define for_each_share(share) \
	for (const struct share *share = mix; share < mix + ARRAY_SIZE(mix); share++)

FIXTURE(view)
{
	struct known known;
};

FIXTURE_SETUP(view)
{
	load_modules("");
	ASSERT_EQ(0, known_start(&self->known));
}

FIXTURE_TEARDOWN(view)
{
	known_stop(&self->known);
}

static void run_mix(struct known *known)
{
	for_each_share(share)
		REQUIRE(!known_run(known, share->kind, share->waits));
}

static void expect_callers(struct __test_metadata *_metadata, json_object *result,
			   const struct known *known)
{
	EXPECT_EQ(ARRAY_SIZE(mix), rows_count(result, "caller=known_take_*"));
	for_each_share(share) {
		struct known_names names = known_names(share->kind);

		expect_measure(_metadata,
			       rows_one(result, "caller=%s+0x* type=%s", names.caller, names.type),
			       &known->measures[share->kind]);
	}
}

/* perf puts mutex, percpu-rwsem and rwlock waits in one row, under their caller's caller. */
TEST_F(view, by_caller)
{
	struct reader *reader;

	SKIP_UNLESS_POSSIBLE(return, KNOWN_SPINLOCK);
	reader = reader_begin("-a --json");
	run_mix(&self->known);
	expect_callers(_metadata, capture_result(reader), &self->known);
}

TEST_F(view, by_caller_in_the_standing_capture)
{
	SKIP_UNLESS_POSSIBLE(return, KNOWN_SPINLOCK);
	ASSERT_EQ(0, reader_run("reset")->status);
	run_mix(&self->known);
	expect_callers(_metadata, reader_json(reader_run("--json")), &self->known);
}

TEST_F(view, by_caller_without_the_stack_cache)
{
	struct reader *reader;

	SKIP_UNLESS_POSSIBLE(return, KNOWN_SPINLOCK);
	module_load("lockstat", "stack_cache=0");
	reader = reader_begin("-a --json");
	run_mix(&self->known);
	expect_callers(_metadata, capture_result(reader), &self->known);
}

static int waits_for(const char *symbol)
{
	int waits = 0;

	for_each_share(share)
		if (!strcmp(known_names(share->kind).symbol, symbol))
			waits += share->waits;
	return waits;
}

/* A lock's readers and writers share its row. */
TEST_F(view, by_lock)
{
	struct reader *reader;
	json_object *result;

	SKIP_UNLESS_POSSIBLE(return, KNOWN_SPINLOCK);
	reader = reader_begin("--tid %d --json -l", self->known.waiter_tid);
	run_mix(&self->known);
	result = capture_result(reader);

	for_each_share(share) {
		struct known_names names = known_names(share->kind);
		int kind_length = strcspn(names.type, ":");

		rows_one(result, "symbol=%s type=%.*s", names.symbol, kind_length, names.type);
		EXPECT_EQ(waits_for(names.symbol), rows_waits(result, "symbol=%s", names.symbol));
	}
}

/* Two pairs take turns at the same locks, and are gone before the report is made. */
static json_object *run_two_pairs(struct known *first, struct known *second, const char *view)
{
	struct reader *reader = reader_begin("-a --json %s -S known_take_", view);

	REQUIRE(!known_start(second));
	REQUIRE(!known_run(first, KNOWN_MUTEX, 1) && !known_run(second, KNOWN_MUTEX, 2));
	REQUIRE(!known_run(first, KNOWN_RWSEM_READ, 4) && !known_run(second, KNOWN_RWSEM_WRITE, 8));
	REQUIRE(!known_run(first, KNOWN_RT_MUTEX, 16) && !known_run(second, KNOWN_RT_MUTEX, 32));
	known_stop(first);
	known_stop(second);
	return capture_result(reader);
}

TEST_F(view, by_thread)
{
	struct known *first = &self->known, second = { .waiter_name = "second" };
	json_object *result = run_two_pairs(first, &second, "-t -Y mutex,rwsem,rt-mutex,rwlock-rt");

	EXPECT_EQ(2, rows_count(result, "tid=*"));
	rows_one(result, "tid=%d comm=" KNOWN_WAITER_NAME " contended=21", first->waiter_tid);
	rows_one(result, "tid=%d comm=second contended=42", second.waiter_tid);
}

/* perf names no owner for a write-held rwsem or an rt-mutex. */
TEST_F(view, by_owner)
{
	struct known *first = &self->known, second = { .holder_name = "second" };
	json_object *result = run_two_pairs(first, &second, "-o -Y mutex,rwsem,rt-mutex,rwlock-rt");

	EXPECT_EQ(2, rows_count(result, "owner_tid=*"));
	rows_one(result, "owner_tid=%d owner_comm=" KNOWN_HOLDER_NAME " contended=21",
		 first->holder_tid);
	rows_one(result, "owner_tid=%d owner_comm=second contended=42", second.holder_tid);
}

TEST_HARNESS_MAIN
