// SPDX-License-Identifier: GPL-2.0
/* Properties of the module's tallies and tables, against sums made with the reader's arithmetic. */
#include "capture/table.h"
#include "capture/tally.h"
#include "tests/random.h"

#define NR_CASES 60
#define NR_KEYS 100
#define NR_WAITS 1500
#define NR_TALLIES 3
/* Those that row_key() knows. */
#define ALL_KEYS (2 * LOCKSTAT_KEY_CLASS - 1)

struct wait {
	unsigned int key;
	u64 ns;
};

/* Waits, and what a table with no limit would make of them. */
struct workload {
	u32 table_keys;
	u32 depth;
	struct lockstat_key keys[NR_KEYS];
	struct wait waits[NR_WAITS];
	struct lockstat_key row_keys[NR_KEYS];
	struct lockstat_stats rows[NR_KEYS];
	size_t nr_rows;
};

/* Most keys differ from an earlier one in a single word, so that every word must be compared. */
static void make_keys(struct lockstat_key *keys)
{
	for (size_t i = 1; i < NR_KEYS; i++) {
		keys[i] = keys[random_below(i)];
		if (!random_below(8))
			keys[i].type = random_below(LOCKSTAT_NR_TYPES);
		else if (!random_below(4))
			keys[i].lock = 4 * i;
		else
			((u64 *)&keys[i])[1 + random_below(LOCKSTAT_KEY_WORDS - 1)] = random();
	}
}

static struct lockstat_key row_key(const struct workload *load, const struct lockstat_key *key)
{
	size_t stack_size = load->depth * sizeof(*key->frames);
	struct lockstat_key kept = { .type = key->type };
	u32 keys = load->table_keys;

	if (keys & LOCKSTAT_KEY_LOCK)
		kept.lock = key->lock;
	if (keys & LOCKSTAT_KEY_CPU)
		kept.cpu = key->cpu;
	if (keys & LOCKSTAT_KEY_CGROUP)
		kept.cgroup = key->cgroup;
	if (keys & LOCKSTAT_KEY_THREAD)
		kept.thread = key->thread;
	if (keys & LOCKSTAT_KEY_PROCESS)
		kept.process = key->process;
	if (keys & LOCKSTAT_KEY_OWNER)
		kept.owner = key->owner;
	if (keys & LOCKSTAT_KEY_STACK)
		memcpy(kept.frames, key->frames, stack_size);
	if (keys & LOCKSTAT_KEY_CLASS)
		memcpy(kept.class_name, key->class_name, sizeof(kept.class_name));
	if (keys & LOCKSTAT_KEY_OWNER_STACK) {
		kept.owner_state = key->owner_state;
		kept.owner_origin = key->owner_origin;
		memcpy(kept.owner_frames, key->owner_frames, stack_size);
	}
	return kept;
}

/* The number of rows if there is none. */
static size_t find_expected(const struct workload *load, const struct lockstat_key *key)
{
	size_t row = 0;

	while (row < load->nr_rows && memcmp(key, &load->row_keys[row], sizeof(*key)))
		row++;
	return row;
}

static void add_up(struct workload *load)
{
	for (size_t i = 0; i < NR_WAITS; i++) {
		struct lockstat_key key = row_key(load, &load->keys[load->waits[i].key]);
		size_t row = find_expected(load, &key);

		if (row == load->nr_rows)
			load->row_keys[load->nr_rows++] = key;
		add_waits(&load->rows[row], 1, load->waits[i].ns);
	}
}

static struct workload *random_workload(void)
{
	static struct workload load;

	load = (struct workload){ .table_keys = random_below(ALL_KEYS + 1) };
	load.depth = 2 * (1 + random_below(LOCKSTAT_MAX_FRAMES / 2));
	make_keys(load.keys);
	for (size_t i = 0; i < NR_WAITS; i++) {
		load.waits[i].key = random_skewed(NR_KEYS);
		load.waits[i].ns = random_wait_ns();
	}
	add_up(&load);
	return &load;
}

static struct lockstat_table *new_table(const struct workload *load, u32 max_rows)
{
	const struct lockstat_table_config config = { load->table_keys, max_rows };

	return must(lockstat_table_alloc(&config, load->depth));
}

static struct lockstat_tally *new_tally(const struct lockstat_layout *layout, size_t entries)
{
	size_t entry_size = offsetof(struct lockstat_entry, key) + lockstat_packed_size(layout);

	return must(lockstat_tally_alloc(layout,
					 sizeof(struct lockstat_tally) + entries * entry_size, 0));
}

static void count_wait(struct lockstat_tally *tally, const struct lockstat_layout *layout,
		       const struct lockstat_key *key, u64 ns)
{
	u32 hash = lockstat_key_hash(layout, key, layout->nr_hashed);
	struct lockstat_entry *entry = lockstat_tally_find(tally, layout, key, hash);

	lockstat_tally_add(tally, entry ?: lockstat_tally_insert(tally, layout, key, hash), ns);
}

/* The steps of a capture's flush, which itself needs too much of the kernel to run here. */
static void flush(struct lockstat_tally *tally, const struct lockstat_layout *layout,
		  struct lockstat_table *table)
{
	for (u32 i = 0; i < tally->used; i++) {
		const struct lockstat_entry *entry = lockstat_tally_entry(tally, i);
		struct lockstat_key key = {};

		lockstat_key_unpack(layout, &entry->key, &key);
		lockstat_entry_merge(lockstat_table_charge(table, &key, entry->total_ns), entry);
	}
	for (int type = 0; tally->spilled && type < LOCKSTAT_NR_TYPES; type++)
		lockstat_stats_merge(&table->other[type], &tally->other[type]);
	lockstat_tally_clear(tally);
}

/* Ends the waits in a new order on any CPU, and flushes at any time. Tallies may have more keys. */
static void replay(struct workload *load, size_t tally_entries, struct lockstat_table *table)
{
	struct lockstat_tally *tallies[NR_TALLIES];
	struct lockstat_layout layout;

	lockstat_layout_init(&layout, load->table_keys | random_below(ALL_KEYS + 1), load->depth);
	for (int cpu = 0; cpu < NR_TALLIES; cpu++)
		tallies[cpu] = new_tally(&layout, tally_entries);
	lockstat_table_clear(table);

	SHUFFLE(load->waits, NR_WAITS);
	for (const struct wait *wait = load->waits; wait < load->waits + NR_WAITS; wait++) {
		struct lockstat_tally *tally = tallies[random_below(NR_TALLIES)];

		count_wait(tally, &layout, &load->keys[wait->key], wait->ns);
		if (!random_below(100))
			flush(tally, &layout, table);
	}
	for (int cpu = 0; cpu < NR_TALLIES; cpu++) {
		flush(tallies[cpu], &layout, table);
		free(tallies[cpu]);
	}
}

/* Puts each of the table's rows beside the expected one. False if a key is strange or repeated. */
static bool read_rows(const struct workload *load, const struct lockstat_table *table,
		      struct lockstat_stats *rows)
{
	memset(rows, 0, NR_KEYS * sizeof(*rows));
	for (u32 i = 0; i < table->nr_rows; i++) {
		const struct lockstat_table_row *row = lockstat_table_row(table, i);
		struct lockstat_key key = {};
		size_t index;

		lockstat_key_unpack(&table->layout, &row->key, &key);
		index = find_expected(load, &key);
		if (index == load->nr_rows || rows[index].count)
			return false;
		rows[index] = row->stats;
	}
	return true;
}

static void add_full(struct lockstat_stats *sum, const struct lockstat_stats *part)
{
	struct stats packed = stats_pack(part);

	stats_add(sum, &packed);
}

static struct lockstat_stats sum_of_type(const struct workload *load,
					 const struct lockstat_stats *rows, u64 type)
{
	struct lockstat_stats sum = {};

	for (size_t i = 0; i < load->nr_rows; i++) {
		if (load->row_keys[i].type == type)
			add_full(&sum, &rows[i]);
	}
	return sum;
}

static bool is_part_of(const struct lockstat_stats *part, const struct lockstat_stats *whole)
{
	for (int bucket = 0; bucket < LOCKSTAT_NR_BUCKETS; bucket++) {
		if (part->histogram[bucket] > whole->histogram[bucket])
			return false;
	}
	return !part->count || (part->count <= whole->count && part->total_ns <= whole->total_ns &&
				part->min_ns >= whole->min_ns && part->max_ns <= whole->max_ns);
}

TEST(with_room_any_order_gives_the_same_exact_rows)
{
	for_each_case(NR_CASES) {
		struct workload *load = random_workload();
		struct lockstat_table *table = new_table(load, load->nr_rows);
		struct lockstat_stats rows[NR_KEYS];

		for (int order = 0; order < 3; order++) {
			replay(load, NR_KEYS, table);
			ASSERT_TRUE(read_rows(load, table, rows));
			for (size_t i = 0; i < load->nr_rows; i++)
				ASSERT_SAME_STATS(load->rows[i], rows[i]);
			for (int type = 0; type < LOCKSTAT_NR_TYPES; type++)
				ASSERT_EQ(0, table->other[type].count);
		}
		lockstat_table_free(table);
	}
}

TEST(without_room_rows_are_lower_bounds_and_other_holds_the_rest)
{
	u64 folded = 0;

	for_each_case(NR_CASES) {
		struct workload *load = random_workload();
		struct lockstat_table *table = new_table(load, 1 + random_below(load->nr_rows));
		struct lockstat_stats rows[NR_KEYS];

		for (int order = 0; order < 3; order++) {
			replay(load, 1 + random_skewed(NR_KEYS), table);
			ASSERT_TRUE(read_rows(load, table, rows));
			for (size_t i = 0; i < load->nr_rows; i++)
				ASSERT_TRUE(is_part_of(&rows[i], &load->rows[i]));
			for (int type = 0; type < LOCKSTAT_NR_TYPES; type++) {
				struct lockstat_stats sum = sum_of_type(load, rows, type);

				add_full(&sum, &table->other[type]);
				ASSERT_SAME_STATS(sum_of_type(load, load->rows, type), sum);
				folded += table->other[type].count;
			}
		}
		lockstat_table_free(table);
	}
	EXPECT_GT(folded, 0);
}

static void charge(struct lockstat_table *table, const struct lockstat_key *key, u64 ns)
{
	add_waits(lockstat_table_charge(table, key, ns), 1, ns);
}

/* So a key with more than that share has a row. */
TEST(no_key_loses_more_than_one_rows_share_of_the_time)
{
	for_each_case(NR_CASES) {
		struct workload *load = random_workload();
		struct lockstat_table *table = new_table(load, 1 + random_below(load->nr_rows));
		struct lockstat_stats rows[NR_KEYS];
		u64 total_ns = 0;

		for (size_t i = 0; i < NR_WAITS; i++) {
			charge(table, &load->keys[load->waits[i].key], load->waits[i].ns);
			total_ns += load->waits[i].ns;
		}
		ASSERT_TRUE(read_rows(load, table, rows));
		for (size_t i = 0; i < load->nr_rows; i++)
			ASSERT_LE(load->rows[i].total_ns - rows[i].total_ns,
				  total_ns / table->max_rows);
		lockstat_table_free(table);
	}
}

static u64 waits_for_lock(const struct lockstat_table *table, u64 lock)
{
	for (u32 i = 0; i < table->nr_rows; i++) {
		if (lockstat_table_row(table, i)->key.lock == lock)
			return lockstat_table_row(table, i)->stats.count;
	}
	return 0;
}

/* Each of its waits is shorter than any old row's, and a new cold lock follows each. */
TEST(a_lock_that_turns_hot_in_a_full_table_gets_a_row)
{
	for_each_case(NR_CASES) {
		const struct lockstat_table_config config = { LOCKSTAT_KEY_LOCK,
							      4 + random_below(60) };
		struct lockstat_table *table = must(lockstat_table_alloc(&config, 0));
		struct lockstat_key hot = { .lock = 4 }, cold = hot;

		for (u32 i = 0; i < 2 * config.max_rows; i++) {
			cold.lock += 4;
			charge(table, &cold, 1000 + random_below(1000));
		}
		for (int i = 0; i < 1000; i++) {
			charge(table, &hot, 100 + random_below(100));
			cold.lock += 4;
			charge(table, &cold, random_below(10));
		}
		ASSERT_GT(waits_for_lock(table, hot.lock), 500);
		lockstat_table_free(table);
	}
}

TEST(a_tallys_narrow_counts_do_not_wrap)
{
	for_each_case(3) {
		struct workload *load = random_workload();
		struct lockstat_table *table = new_table(load, 1);
		struct lockstat_tally *tally = new_tally(&table->layout, 4);
		u64 count = 2 * U16_MAX + random_below(U16_MAX), ns = random_wait_ns();
		struct lockstat_stats expected = {};

		for (u64 i = 0; i < count; i++)
			count_wait(tally, &table->layout, load->keys, ns);
		flush(tally, &table->layout, table);
		add_waits(&expected, count, ns);
		ASSERT_SAME_STATS(expected, lockstat_table_row(table, 0)->stats);
		free(tally);
		lockstat_table_free(table);
	}
}

TEST_HARNESS_MAIN
