// SPDX-License-Identifier: GPL-2.0
#include "render/metrics.h"
#include "tests/command.h"

#define BUCKET "lockstat_wait_duration_seconds_bucket{type=\"rwsem:W\",le="

static const char *metrics_of(struct result *result, size_t max_locks)
{
	return PRINTED(out, render_metrics(out, result, NULL, max_locks));
}

TEST_F(files, folded_waits_stay_with_their_type)
{
	struct result result = new_result(KEY_LOCK | KEY_TYPE, 1);
	const char *text;

	add_row(&result, 2, 1023, row_named("big_lock"));
	add_row(&result, 3, 1024, (struct row){ .other = true, .type = LOCKSTAT_TYPE_RWSEM_WRITE });
	add_packed_waits(&result.rows->stats, 1, 20 * NSEC_PER_SEC);
	text = metrics_of(&result, 10);
	EXPECT_HOLDS(text, "lockstat_waits_total{type=\"rwsem:W\"} 6\n");
	EXPECT_HOLDS(text, "lockstat_wait_seconds_total{type=\"rwsem:W\"} 20.000005118\n");
	EXPECT_HOLDS(text, BUCKET "\"1.024e-06\"} 2\n" BUCKET "\"4.096e-06\"} 5\n");
	EXPECT_HOLDS(text, BUCKET "\"17.179869184\"} 5\n" BUCKET "\"+Inf\"} 6\n");
	EXPECT_HOLDS(text, "lockstat_top_lock_waits{lock=\"big_lock\",kind=\"rwsem\"} 3\n");
}

TEST_F(files, hidden_type_is_not_zero)
{
	struct result result = new_result(KEY_LOCK | KEY_TYPE, 1);
	const char *text;

	result.coverage[LOCKSTAT_TYPE_SPINLOCK] = LOCKSTAT_HIDDEN_BY_HYPERVISOR;
	text = metrics_of(&result, 10);
	EXPECT_HOLDS(text, "lockstat_type_available{type=\"spinlock\"} 0\n");
	EXPECT_HOLDS(text, "lockstat_waits_total{type=\"mutex\"} 0\n");
	EXPECT_FALSE(strstr(text, "_total{type=\"spinlock\"}"));
}

TEST_F(files, lock_labels_are_bounded_and_distinct)
{
	struct result result = new_result(KEY_LOCK | KEY_TYPE, 1);

	for (int i = 1; i <= 1000; i++) {
		struct row row = row_named(i % 2 ? "" : intern_format("lock%d", i));

		row.address = i;
		add_row(&result, 1, i, row);
	}
	EXPECT_STREQ("lockstat_top_lock_waits{lock=\"(unnamed)\",kind=\"rwsem\"} 500\n"
		     "lockstat_top_lock_waits{lock=\"lock1000\",kind=\"rwsem\"} 1\n",
		     strstr(metrics_of(&result, 2), "lockstat_top_lock_waits{"));
	EXPECT_REFUSAL(EXIT_USAGE, "0 to 100", command("metrics -E 101"));
}

TEST_F(files, each_name_has_one_counter_and_the_rest_has_none)
{
	struct result by_name = new_result(KEY_NAME, 1), by_lock = new_result(KEY_LOCK, 1);
	struct row reader = row_named("inode.i_rwsem");
	const char *text;

	reader.type = LOCKSTAT_TYPE_RWSEM_READ;
	for (int i = 0; i < 200; i++)
		add_row(&by_name, 1, NSEC_PER_SEC, row_named(intern_format("old%d", i)));
	add_row(&by_name, 2, 1000, row_named("inode.i_rwsem"));
	add_row(&by_name, 3, 10, reader);
	add_row(&by_name, 7, 10, (struct row){ .other = true });
	text = PRINTED(out, render_metrics(out, &by_lock, &by_name, 10));
	EXPECT_HOLDS(text, "# TYPE lockstat_lock_waits_total counter\n"
			   "lockstat_lock_waits_total{lock=\"inode.i_rwsem\",kind=\"rwsem\"} 5\n");
	EXPECT_HOLDS(text, "_seconds_total{lock=\"inode.i_rwsem\",kind=\"rwsem\"} 0.000002030\n");
	EXPECT_HOLDS(text, "_seconds_total{lock=\"old199\",kind=\"rwsem\"} 1.000000000\n");
	EXPECT_FALSE(strstr(text, "} 7\n"));
	EXPECT_EQ(7, result_other_row(&by_name)->stats.count);
}

static void add_in_slab(struct result *by_lock, const char *slab, const char *symbol)
{
	struct row row = row_named(symbol);

	row.slab = slab;
	add_row(by_lock, 1, 1, row);
}

TEST_F(files, a_place_has_an_alias_only_if_its_locks_agree)
{
	struct result by_name = new_result(KEY_NAME, 1), by_lock = new_result(KEY_LOCK, 1);
	const char *text;

	add_row(&by_name, 3, 1, row_named("&kmalloc-64+0x8"));
	add_in_slab(&by_lock, "&kmalloc-64+0x8", "one.lock");
	add_in_slab(&by_lock, "&kmalloc-64+0x8", "&kmalloc-64+0x8");
	add_in_slab(&by_lock, "&kmalloc-64+0x8", "one.lock");
	add_row(&by_name, 2, 1, row_named("&kmalloc-96+0x8"));
	add_in_slab(&by_lock, "&kmalloc-96+0x8", "two.lock");
	add_in_slab(&by_lock, "&kmalloc-96+0x8", "three.lock");
	text = PRINTED(out, render_metrics(out, &by_lock, &by_name, 10));
	EXPECT_HOLDS(text,
		     "_alias{lock=\"&kmalloc-64+0x8\",kind=\"rwsem\",alias=\"one.lock\"} 1\n");
	EXPECT_FALSE(strstr(text, "_alias{lock=\"&kmalloc-96"));
}

TEST_F(files, saved_rows_are_no_counters)
{
	EXPECT_FALSE(strstr(output_of("metrics -i old"), "lockstat_lock_"));
}

TEST_F(files, saved_result_needs_types)
{
	EXPECT_HOLDS(output_of("metrics -i old"), "lockstat_waits_total{type=\"rwsem:W\"} 916\n");
	write_file("locks", output_of("-i old -l --json"));
	EXPECT_REFUSAL(EXIT_USAGE, "not by type", command("metrics -i locks"));
}

TEST_HARNESS_MAIN
