// SPDX-License-Identifier: GPL-2.0
/* From the recorder's two tables to rows, from those to fewer, and from those to a line. */
#include "formats/brief.h"
#include "formats/history.h"
#include "model/sample.h"
#include "model/thinning.h"
#include "record/journal.h"
#include "tests/history.h"
#include "tests/random.h"

#define MAX_WAITS 300

/* Each name follows from a number, so that a wrong one can be told. */
struct wait {
	unsigned int kind, file, code, thread, holder;
	u64 ns;
};

static struct row row_of(struct wait wait)
{
	static const u8 types[] = { LOCKSTAT_TYPE_MUTEX, LOCKSTAT_TYPE_RWSEM_READ,
				    LOCKSTAT_TYPE_RWSEM_WRITE, LOCKSTAT_TYPE_SPINLOCK };
	const struct row row = {
		.type = types[wait.kind % ARRAY_SIZE(types)],
		.address = 0x1000000 * (wait.kind + 1) + 64 * wait.file,
		.symbol = intern_format("lock%u", wait.kind),
		.slab = intern_format("&cache%u+0x8", wait.kind),
		.object = intern_format("/file%u", wait.file),
		.thread = { 100 + wait.thread, intern_format("app%u", wait.thread % 3) },
		.process = { 100 + wait.thread / 4, "main" },
		.cgroup = intern_format("/group%u", wait.thread % 2),
		.owner = { 9000 + wait.holder, intern_format("holder%u", wait.holder % 3) },
		.owner_cgroup = intern_format("/group%u", wait.holder % 2),
	};

	return waiting_in(row, intern_format("take%u via%u start", wait.code / 2, wait.code));
}

static struct wait random_wait(u64 ns)
{
	return (struct wait){ random_skewed(6),	 random_skewed(40), random_skewed(8),
			      random_skewed(60), random_skewed(9),  ns };
}

static void add_wait(struct result *result, struct row row, u64 ns)
{
	row.stats.spin = (struct spin){ ns / 3, .is_measured = true };
	add_row(result, 1, ns, row);
}

struct totals {
	struct lockstat_stats by_type[LOCKSTAT_NR_LOCK_TYPES];
	u64 spin_ns;
};

static struct totals totals_of(const struct result *result)
{
	struct totals totals = {};

	for (size_t i = 0; i < result->nr_rows; i++) {
		stats_add(&totals.by_type[result->rows[i].type], &result->rows[i].stats);
		totals.spin_ns += result->rows[i].stats.spin.ns;
	}
	return totals;
}

#define ASSERT_TOTALS(expected, result)                                                   \
	do {                                                                              \
		const struct totals after = totals_of(result);                            \
		for (int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++)                 \
			ASSERT_SAME_STATS((expected).by_type[type], after.by_type[type]); \
		ASSERT_EQ((expected).spin_ns, after.spin_ns);                             \
	} while (0)

static bool allows_text(const char *claim, const char *truth)
{
	return !claim || !strcmp(claim, OTHER_LABEL) || !strcmp(claim, truth);
}

static bool allows_task(struct task claim, struct task truth)
{
	return (claim.id == LOCKSTAT_TASK_ANY || claim.id == truth.id) &&
	       allows_text(claim.comm, truth.comm);
}

/* Whether all that @claim says is true of the wait in @truth. */
static bool allows(const struct row *claim, const struct row *truth)
{
	bool is_true = claim->type == truth->type && !strcmp(claim->symbol, truth->symbol) &&
		       (!claim->address || claim->address == truth->address) &&
		       allows_text(claim->object, truth->object) &&
		       allows_text(claim->caller, truth->caller) &&
		       allows_task(claim->thread, truth->thread) &&
		       allows_task(claim->process, truth->process) &&
		       allows_task(claim->owner, truth->owner) &&
		       allows_text(claim->cgroup, truth->cgroup) &&
		       allows_text(claim->owner_cgroup, truth->owner_cgroup);

	for (size_t i = 0; is_true && i < claim->stack.depth; i++)
		is_true = allows_text(claim->stack.frames[i].symbol, truth->stack.frames[i].symbol);
	return is_true;
}

TEST(thinning_keeps_the_totals_by_type)
{
	for_each_case(40) {
		struct result result = new_result(HISTORY_KEYS, 10);
		size_t most = random_skewed(60), named = 0;
		struct totals before;

		for (int i = random_below(MAX_WAITS); i > 0; i--) {
			struct row row = row_of(random_wait(0));

			row.other = !random_below(20);
			add_wait(&result, row, random_wait_ns());
		}
		before = totals_of(&result);
		result_thin(&result, most, random_below(2) ? random_wait_ns() : 0);
		ASSERT_TOTALS(before, &result);
		while (named < result.nr_rows && !result.rows[named].other)
			named++;
		ASSERT_LE(named, most);
		for (size_t i = named + 1; i < result.nr_rows; i++)
			ASSERT_TRUE(result.rows[i].other &&
				    result.rows[i].type != result.rows[i - 1].type);
	}
}

/* The waits have a bit each in their blame, which so tells what went into a row. */
TEST(thinning_gives_no_wrong_name)
{
	for_each_case(150) {
		struct result result = new_result(HISTORY_KEYS, 10), truth;

		for (int bit = 0; bit < 60; bit++) {
			struct row row = row_of(random_wait(0));

			row.stats.blame.ns = 1ULL << bit;
			add_wait(&result, row, 1 + random_skewed(1000000));
		}
		result_copy(&truth, &result);
		result_thin(&result, 1 + random_below(20), 1);
		for (struct row *row = result.rows; !row->other; row++) {
			for (int bit = 0; bit < 60; bit++) {
				if (row->stats.blame.ns >> bit & 1)
					ASSERT_TRUE(allows(row, &truth.rows[bit]));
			}
			if (row == &result.rows[result.nr_rows - 1])
				break;
		}
	}
}

/* Each of its waits is lighter than any of a hundred others. */
static struct row crowd_among_others(bool by_files)
{
	struct result result = new_result(HISTORY_KEYS, 10);

	for (unsigned int i = 0; i < 1000; i++) {
		struct row row = row_of((struct wait){ .file = by_files ? i : 0, .holder = 4 });

		row.thread = by_files ? row.thread : TASK(i + 1, intern_format("worker-%u", i));
		add_wait(&result, row, 500000);
	}
	for (unsigned int i = 1; i <= 100; i++)
		add_wait(&result, row_of((struct wait){ i, i, i, i, .holder = i }), 2000000);
	result_thin(&result, 8, MS(1));
	return *result.rows;
}

TEST(a_lock_that_many_share_keeps_its_name_caller_and_holder)
{
	for (int by_files = 0; by_files <= 1; by_files++) {
		const struct row row = crowd_among_others(by_files);

		ASSERT_FALSE(row.other);
		EXPECT_EQ(1000, row.stats.count);
		EXPECT_STREQ("lock0", row.symbol);
		EXPECT_STREQ("take0+0x1f", row.caller);
		EXPECT_EQ(3, row.stack.depth);
		EXPECT_EQ(9004, row.owner.id);
		EXPECT_STREQ(by_files ? OTHER_LABEL : "/file0", row.object);
		EXPECT_EQ(by_files ? 100 : LOCKSTAT_TASK_ANY, row.thread.id);
	}
}

struct tables {
	struct result all, sample;
};

/* The first table has no tasks, and no address for a lock in a slab. */
static void count_waits(struct tables *tables, struct wait wait, u64 count)
{
	const struct row row = row_of(wait);

	add_row(&tables->all, count, wait.ns,
		(struct row){ .type = row.type,
			      .symbol = row.symbol,
			      .slab = row.slab,
			      .caller = row.caller,
			      .stack = row.stack,
			      .stats.spin.ns = count * (wait.ns / 3) });
}

static void sample_wait(struct tables *tables, struct wait wait, u64 stands_for)
{
	struct row row = row_of(wait);

	row.stats.blame.ns = stands_for * wait.ns;
	add_wait(&tables->sample, row, wait.ns);
}

static u64 time_held_by(const struct result *result, int owner)
{
	u64 ns = 0;

	for (size_t i = 0; i < result->nr_rows; i++)
		ns += result->rows[i].owner.id == owner ? result->rows[i].stats.total_ns : 0;
	return ns;
}

TEST(refining_keeps_the_totals_by_type)
{
	for_each_case(40) {
		struct tables tables = {};
		struct totals before;

		for (int i = 1 + random_below(MAX_WAITS); i > 0; i--) {
			struct wait wait = random_wait(random_below(9) ? random_skewed(MS(90)) :
									 random_wait_ns());

			count_waits(&tables, wait, 1);
			if (wait.ns >= MS(100) || !random_below(4))
				sample_wait(&tables, wait, wait.ns >= MS(100) ? 1 : 4);
		}
		if (case_number % 2)
			add_row(&tables.sample, 1, 50, (struct row){ .other = true });
		if (case_number % 3)
			add_row(&tables.all, 9, 50, (struct row){ .other = true });
		before = totals_of(&tables.all);
		result_refine(&tables.all, &tables.sample);
		ASSERT_TOTALS(before, &tables.all);
	}
}

TEST(a_whole_sample_estimates_nothing)
{
	struct tables tables = {};

	for (unsigned int holder = 0; holder < 3; holder++) {
		const struct wait wait = { .holder = holder, .ns = MS(holder + 1) };

		count_waits(&tables, wait, 1);
		sample_wait(&tables, wait, 1);
	}
	EXPECT_EQ(0, result_refine(&tables.all, &tables.sample));
	EXPECT_EQ(3, tables.all.nr_rows);
	EXPECT_EQ(MS(2), time_held_by(&tables.all, 9001));
}

TEST(shares_follow_what_the_sampled_waits_stand_for)
{
	const struct wait first = { .holder = 0, .ns = 1000 }, second = { .holder = 1, .ns = 1000 };
	struct tables tables = {};

	count_waits(&tables, first, 1000);
	sample_wait(&tables, first, 750);
	sample_wait(&tables, second, 250);
	EXPECT_EQ(998000, result_refine(&tables.all, &tables.sample));
	EXPECT_EQ(750000, time_held_by(&tables.all, 9000));
	EXPECT_EQ(250000, time_held_by(&tables.all, 9001));
}

/* No row's share is as much as half a wait. */
TEST(roundings_do_not_favour_the_later_rows)
{
	struct tables tables = {};

	count_waits(&tables, (struct wait){ .ns = 1000 }, 1400);
	for (unsigned int i = 0; i < 1000; i++)
		sample_wait(&tables, (struct wait){ .thread = i, .holder = i / 500, .ns = 1000 },
			    2);
	result_refine(&tables.all, &tables.sample);
	EXPECT_EQ(700000, time_held_by(&tables.all, 9000));
}

TEST(a_lone_long_wait_goes_to_the_row_with_most_of_the_sample)
{
	struct tables tables = {};

	count_waits(&tables, (struct wait){ .ns = 1000 }, 100);
	count_waits(&tables, (struct wait){ .ns = MS(50) }, 1);
	for (unsigned int holder = 0; holder <= 30; holder++)
		sample_wait(&tables, (struct wait){ .holder = holder, .ns = 1000 },
			    holder ? 3 : 71);
	result_refine(&tables.all, &tables.sample);
	EXPECT_GT(time_held_by(&tables.all, 9000), MS(49));
}

/* It ends between the two snapshots, so one interval counts it and the next one samples it. */
TEST(a_wait_in_only_one_table_is_counted_once_and_lends_no_name)
{
	const struct wait late = { .holder = 1, .ns = MS(2000) }, usual = { .ns = 1000 };
	struct tables first = {}, next = {};

	count_waits(&first, late, 1);
	count_waits(&first, usual, 10);
	sample_wait(&first, usual, 10);
	result_refine(&first.all, &first.sample);
	EXPECT_EQ(1000, time_held_by(&first.all, 9000));
	EXPECT_EQ(MS(2000) + 9000, time_held_by(&first.all, LOCKSTAT_TASK_UNKNOWN));

	count_waits(&next, usual, 10);
	sample_wait(&next, late, 1);
	sample_wait(&next, usual, 10);
	sample_wait(&next, (struct wait){ .code = 5, .holder = 1, .ns = 1000 }, 1);
	result_refine(&next.all, &next.sample);
	EXPECT_EQ(1, next.all.nr_rows);
	EXPECT_EQ(10000, time_held_by(&next.all, 9000));
}

/* Three wait for the first lock, whose holder waits for the second; and one wait is too young. */
TEST(a_stall_is_a_queue_with_the_chain_ahead_of_it)
{
	struct waiters waiters = {};
	struct stalls stalls = {};
	struct row row;

	for (int i = 0; i < 4; i++) {
		row = wait_for("first", TASK(10 + i, "app"), TASK(20, "middle"));
		waiters_add(&waiters, &row, MS(i ? 1000 * i : 999));
	}
	row = wait_for("second", TASK(20, "middle"), TASK(30, "root"));
	waiters_add(&waiters, &row, MS(4000));
	waiters_link(&waiters);
	EXPECT_EQ(4, stalls_note(&stalls, &waiters, MS(1000), moment_at(9), 16));
	EXPECT_EQ(4, stalls_note(&stalls, &waiters, MS(1000), moment_at(9.5), 16));
	ASSERT_EQ(2, stalls.count);
	EXPECT_EQ(3, stalls.all->tasks);
	ASSERT_EQ(2, stalls.all->length);
	EXPECT_EQ(13, stalls.all->chain[0].row.thread.id);
	EXPECT_EQ(30, stalls.all->chain[1].row.owner.id);

	/* The same locks and holders, a minute later. */
	stalls_note(&stalls, &waiters, MS(1000), moment_at(69), 3);
	ASSERT_EQ(3, stalls.count);
	EXPECT_STREQ("first", stalls.all[1].chain->row.symbol);
}

/* Rows, stuck tasks and stalls, whose objects have @length bytes that each need an escape. */
static struct interval crowded_interval(size_t length)
{
	struct interval interval = { new_result(HISTORY_KEYS, 10), .stalled_tasks = 50 };
	struct result *result = &interval.result;
	struct hang_list *list = &result->hangs.lists[HANG_STUCK];
	char *name = memset(zalloc(length + 1), '\033', length);

	result->interval = 1;
	result->origin.time_ns = moment_at(10);
	result->hangs.listed = true;
	list->keys = HISTORY_KEYS;
	for (unsigned int i = 0; i < 50; i++) {
		struct row row = row_of((struct wait){ i % 7, i, i, i, .holder = i });
		struct stall stall = { moment_at(5), 1, .length = MAX_STALL_CHAIN };

		row.object = intern_format("/%u%s", i, name);
		add_wait(result, row, MS(i + 1));
		hang_list_add(list, &(struct hang){ row, 1, MS(2000), MS(2000) });
		for (size_t link = 0; link < MAX_STALL_CHAIN; link++)
			stall.chain[link] = (struct waiter){ row, .age_ns = MS(2000) };
		stalls_add(&interval.stalls, &stall, JOURNAL_MAX_STALLS);
	}
	hang_list_regroup(list, list->keys);
	return interval;
}

static struct interval read_back(char *line)
{
	struct interval sum;

	history_add_up(&(struct selection){ .path = "line" }, fmemopen(line, strlen(line), "r"),
		       &sum);
	return sum;
}

TEST(a_line_keeps_to_its_bytes_and_reads_back)
{
	static const size_t sizes[] = { 1500, 11000, BRIEF_MAX_BYTES };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		struct interval interval = crowded_interval(i % 2 ? 1000 : 0), sum;
		const struct totals before = totals_of(&interval.result);
		char *line = line_within(&interval, sizes[i / 2]);

		EXPECT_LE(strlen(line), sizes[i / 2]);
		EXPECT_STREQ("\n", strchr(line, '\n'));
		sum = read_back(line);
		ASSERT_TOTALS(before, &sum.result);
		EXPECT_EQ(50, hang_list_tasks(&sum.result.hangs.lists[HANG_STUCK]));
		EXPECT_EQ(50, sum.stalled_tasks);
		if (!(i % 2) && sizes[i / 2] > 1500)
			EXPECT_TRUE(sum.stalls.count && !sum.result.rows->other);
	}
}

TEST(a_line_has_all_that_an_interval_has)
{
	struct interval interval = crowded_interval(3), sum;
	struct waiter *first = interval.stalls.all->chain;
	const struct row heaviest = interval.result.rows[49];

	interval.stalls.count = 1;
	first->read_held = true;
	first->has_guess = true;
	first->guess = (struct guess){ TASK(5, "monitor"), stack_of("walk"),
				       LOCKSTAT_OWNER_PREEMPTED, .throttler = "/limited" };
	interval.result.losses[LOCKSTAT_LOSS_NO_END] = 4;
	interval.waited_ns = 7;
	interval.clock_step_ns = -8;
	interval.uptime_ns = 9;
	interval.follows_module = true;
	sum = read_back(line_within(&interval, BRIEF_MAX_BYTES));
	EXPECT_EQ(0, row_compare(&heaviest, sum.result.rows, HISTORY_KEYS));
	EXPECT_EQ(4, sum.result.losses[LOCKSTAT_LOSS_NO_END]);
	EXPECT_EQ(7, sum.waited_ns);
	EXPECT_EQ(-8, sum.clock_step_ns);
	EXPECT_EQ(9, sum.uptime_ns);
	EXPECT_TRUE(sum.follows_module);
	ASSERT_EQ(1, sum.stalls.count);
	EXPECT_EQ(MAX_STALL_CHAIN, sum.stalls.all->length);
	EXPECT_EQ(0, row_compare(&first->row, &sum.stalls.all->chain->row, WAITER_KEYS));
	EXPECT_STREQ("/limited", sum.stalls.all->chain->guess.throttler);
	EXPECT_STREQ("walk+0x1f", sum.stalls.all->chain->guess.stack.frames->symbol);
}

TEST_HARNESS_MAIN
