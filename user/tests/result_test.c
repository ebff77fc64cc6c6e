// SPDX-License-Identifier: GPL-2.0
#include "model/filter.h"
#include "model/usage.h"
#include "tests/helpers.h"
#include "util/parse.h"

static const struct frame via_read[] = { { 0x10, "fault+0x10", NULL },
					 { 0x20, "sys_read+0x8", NULL } };
static const struct frame via_write[] = { { 0x10, "fault+0x10", NULL },
					  { 0x30, "sys_write+0x8", NULL } };
static const struct frame via_exit[] = { { 0x40, "do_exit+0x4", NULL } };

#define ROW(lock, name, lock_type, frames)                \
	((struct row){ .address = lock,                   \
		       .symbol = name,                    \
		       .type = LOCKSTAT_TYPE_##lock_type, \
		       .caller = frames->symbol,          \
		       .stack = { frames, ARRAY_SIZE(frames) } })

/* Counts are powers of two, so a sum tells which rows are in it. */
static struct result sample(void)
{
	struct result result = { .keys = KEY_LOCK | KEY_CALLER | KEY_STACK, .types = KERNEL_TYPES };

	add_row(&result, 1, 9000, ROW(0xa0, "", RWSEM_READ, via_read));
	add_row(&result, 2, 100, ROW(0xa0, "mmap_lock", RWSEM_READ, via_write));
	add_row(&result, 4, 10, ROW(0xa0, "", RWSEM_WRITE, via_read));
	add_row(&result, 8, 20, ROW(0xa0, "", MUTEX, via_exit));
	add_row(&result, 16, 1, ROW(0xffffffffb0, "table+0x40", SPINLOCK, via_exit));
	result_share_lock_names(&result);
	return result;
}

static struct result folded_sample(void)
{
	struct result result = sample();

	add_row(&result, 32, 50000, (struct row){ .other = true, .type = LOCKSTAT_TYPE_MUTEX });
	add_row(&result, 64, 50000, (struct row){ .other = true, .type = LOCKSTAT_TYPE_SPINLOCK });
	return result;
}

static const char *counts(struct result result, u32 keys, enum field_id field)
{
	const char *text = "";

	result_regroup(&result, keys);
	result_sort(&result, field);
	for (size_t i = 0; i < result.nr_rows; i++)
		text = intern_format("%s%s%s%llu", text, i ? " " : "",
				     result.rows[i].other ? "other:" : "",
				     result.rows[i].stats.count);
	return text;
}

TEST(rows_merge_by_the_keys_asked_for)
{
	EXPECT_STREQ("16 8 7", counts(sample(), KEY_LOCK, FIELD_CONTENDED));
	EXPECT_STREQ("16 8 4 3", counts(sample(), KEY_CALLER, FIELD_CONTENDED));
	EXPECT_STREQ("16 8 4 2 1", counts(sample(), KEY_CALLER | KEY_STACK, FIELD_CONTENDED));
}

TEST(short_stacks_merge)
{
	struct result result = sample();

	result_limit_stacks(&result, 1);
	EXPECT_STREQ("16 8 4 3", counts(result, KEY_CALLER | KEY_STACK, FIELD_CONTENDED));
}

TEST(merged_row_has_all_figures_and_the_role)
{
	struct result result = sample();

	result_regroup(&result, KEY_LOCK);
	result_sort(&result, FIELD_WAIT_TOTAL);
	EXPECT_STREQ("mmap_lock", result.rows[0].symbol);
	EXPECT_STREQ("rwsem", row_type_name(&result.rows[0], result.keys));
	EXPECT_EQ(9240, result.rows[0].stats.total_ns);
	EXPECT_EQ(10, result.rows[0].stats.min_ns);
	EXPECT_EQ(9000, result.rows[0].stats.max_ns);
	EXPECT_STREQ("", result.rows[1].symbol);
}

TEST(other_is_one_row_and_last)
{
	EXPECT_STREQ("7 8 16 other:96", counts(folded_sample(), KEY_LOCK, FIELD_WAIT_TOTAL));
}

TEST(types_are_exact_despite_folding)
{
	EXPECT_STREQ("80 40 4 3", counts(folded_sample(), KEY_TYPE, FIELD_CONTENDED));
}

static u64 matching(struct result result, const char *types, const char *locks, const char *parts)
{
	struct filter filter = {};
	u64 sum = 0;

	if (types)
		filter_add_types(&filter, types);
	if (locks)
		filter_add_locks(&filter, locks);
	if (parts)
		parse_words("-S", parts, &filter.functions);
	result_filter(&result, &filter);
	for (size_t i = 0; i < result.nr_rows; i++)
		sum += result.rows[i].stats.count;
	return sum;
}

TEST(lock_filter_takes_what_is_printed)
{
	EXPECT_EQ(7, matching(sample(), NULL, "mmap_lock", NULL));
	EXPECT_EQ(15, matching(sample(), NULL, "0xa0", NULL));
	EXPECT_EQ(16, matching(sample(), NULL, "ffffffffb0", NULL));
	EXPECT_EQ(16, matching(sample(), NULL, "table", NULL));
	EXPECT_EQ(23, matching(sample(), NULL, "table+0x40,mmap_lock", NULL));
	EXPECT_EQ(0, matching(sample(), NULL, "table+0x4,tab,mmap_lock+0x8", NULL));
}

TEST(filters_must_all_match)
{
	EXPECT_EQ(5, matching(sample(), NULL, NULL, "s_rea"));
	EXPECT_EQ(0, matching(sample(), NULL, NULL, "0x8"));
	EXPECT_EQ(4, matching(sample(), "rwsem:W,mutex", "mmap_lock", "read,exit"));
}

TEST(filters_keep_folded_waits_that_may_match)
{
	EXPECT_EQ(40, matching(folded_sample(), "mutex", NULL, NULL));
	EXPECT_EQ(80, matching(folded_sample(), "spinlock", "table", NULL));
}

TEST(filters_need_their_keys)
{
	struct filter kind = { .types = types_from_name("rwsem") };
	struct filter mode = { .types = types_from_name("rwsem:W") };

	EXPECT_EQ(0, filter_missing_keys(&kind, KEY_LOCK));
	EXPECT_EQ(KEY_TYPE, filter_missing_keys(&kind, KEY_THREAD));
	EXPECT_EQ(KEY_TYPE, filter_missing_keys(&mode, KEY_LOCK));
	EXPECT_EQ(0, filter_missing_keys(&mode, KEY_CALLER));
	filter_add_locks(&mode, "table");
	EXPECT_EQ(KEY_LOCK, filter_missing_keys(&mode, KEY_CALLER));
}

static bool within_a_quarter(u64 truth, u64 estimate)
{
	return (truth > estimate ? truth - estimate : estimate - truth) <= truth / 4;
}

TEST(percentiles_of_an_even_spread)
{
	struct stats stats = {};

	for (u64 i = 1; i <= 1000; i++)
		add_packed_waits(&stats, 1, i * 1000);
	for (unsigned int percent = 1; percent <= 100; percent++)
		EXPECT_TRUE(within_a_quarter(percent * 10000, stats_percentile(&stats, percent)));
}

/* The worst case: a peak anywhere in its bucket, and outliers that make min and max no help. */
TEST(percentiles_of_two_peaks)
{
	for (u64 ns = 16; ns < NSEC_PER_SEC; ns += ns / 16) {
		struct stats stats = {};

		add_packed_waits(&stats, 1, 1);
		add_packed_waits(&stats, 499, ns);
		add_packed_waits(&stats, 499, 100 * ns);
		add_packed_waits(&stats, 1, 1000 * ns);
		ASSERT_TRUE(within_a_quarter(ns, stats_percentile(&stats, 50)));
		ASSERT_TRUE(within_a_quarter(100 * ns, stats_percentile(&stats, 51)));
		ASSERT_TRUE(within_a_quarter(100 * ns, stats_percentile(&stats, 99)));
	}
}

TEST(percentiles_of_equal_waits_are_exact)
{
	struct stats stats = {};

	EXPECT_EQ(0, stats_percentile(&stats, 50));
	add_packed_waits(&stats, 1000, 12345);
	EXPECT_EQ(12345, stats_percentile(&stats, 50));
	EXPECT_EQ(12345, stats_percentile(&stats, 99));
}

TEST(rows_of_one_class_keep_their_extremes)
{
	static const u64 waits_ns[] = { 30, 10, 20 };
	const struct usage_row row = { .name = "class" };
	struct usage usage = {};

	for (size_t i = 0; i < ARRAY_SIZE(waits_ns); i++) {
		struct lockstat_stats stats = {};

		add_waits(&stats, 1, waits_ns[i]);
		usage_add(&usage, row, LOCKSTAT_TYPE_LOCKDEP_HOLD, &stats);
		usage_add(&usage, row, LOCKSTAT_TYPE_MUTEX, &stats);
	}
	usage_arrange(&usage, USAGE_ACQUIRED);
	ASSERT_EQ(1, usage.nr_rows);
	EXPECT_EQ(60, usage.rows->figures[USAGE_WAIT_TOTAL]);
	EXPECT_EQ(10, usage.rows->figures[USAGE_WAIT_MIN]);
	EXPECT_EQ(30, usage.rows->figures[USAGE_WAIT_MAX]);
	EXPECT_EQ(30, usage.rows->figures[USAGE_HOLD_MAX]);
	usage_free(&usage);
}

TEST_HARNESS_MAIN
