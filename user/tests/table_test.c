// SPDX-License-Identifier: GPL-2.0
/* Properties of the module's tallies and tables, against sums made with the reader's arithmetic. */
#include <pthread.h>

#include "capture/rows.h"
#include "capture/tally.h"
#include "tests/random.h"

#define NR_CASES 60
#define NR_KEYS 100
#define NR_WAITS 1500
#define NR_WRITERS 3
/* Those that row_key() knows. */
#define ALL_KEYS (2 * LOCKSTAT_KEY_OBJECT - 1)

#define COST(length) ((struct lockstat_cost){ .ns = (length) })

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
			((u64 *)&keys[i])[1 + random_below(LOCKSTAT_KEY_WORDS - 2)] = random();
	}
	for (size_t i = 1; i < NR_KEYS; i++) {
		size_t same = 0;

		while (keys[same].generation != keys[i].generation ||
		       memcmp(keys[same].frames, keys[i].frames, sizeof(keys->frames)))
			same++;
		keys[i].stack_serial = same;
	}
}

static struct lockstat_key row_key(const struct workload *load, const struct lockstat_key *key)
{
	size_t stack_size = load->depth * sizeof(*key->frames);
	struct lockstat_key kept = { .type = key->type };
	u32 keys = load->table_keys;

	if (keys & LOCKSTAT_KEY_LOCK) {
		kept.lock = key->lock;
		kept.site = key->site;
	}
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
	if (keys & LOCKSTAT_KEY_STACK) {
		kept.generation = key->generation;
		memcpy(kept.frames, key->frames, stack_size);
	}
	if (keys & LOCKSTAT_KEY_CLASS)
		memcpy(kept.class_name, key->class_name, sizeof(kept.class_name));
	if (keys & LOCKSTAT_KEY_OBJECT)
		kept.object = key->object;
	if (keys & LOCKSTAT_KEY_OWNER_STACK) {
		kept.owner_throttler = key->owner_throttler;
		kept.owner_generation = key->owner_generation;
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

/* Half the time, those of a usual view, which have code of their own. */
static u32 random_table_keys(void)
{
	static const u32 usual[] = { LOCKSTAT_KEY_LOCK,
				     LOCKSTAT_KEY_STACK,
				     LOCKSTAT_KEY_THREAD,
				     LOCKSTAT_KEY_OWNER,
				     LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK,
				     LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_OBJECT };

	return random_below(2) ? usual[random_below(ARRAY_SIZE(usual))] :
				 random_below(ALL_KEYS + 1);
}

static struct workload *random_workload(void)
{
	static struct workload load;

	load = (struct workload){ .table_keys = random_table_keys() };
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

	return must(lockstat_table_alloc(&config, load->depth, LOCKSTAT_NR_TYPES));
}

static void clear(struct lockstat_table *table)
{
	lockstat_table_read(table, lockstat_table_nr_rows(table), true, NULL, NULL);
}

/*
 * Ends the waits in a new order on any CPU, and flushes at any time. Beside @table the capture has
 * one with other keys, and too few rows for them.
 */
static void replay(struct workload *load, struct lockstat_table *table)
{
	const struct lockstat_table_config crowded = { random_table_keys(), 1 };
	struct lockstat_table *tables[] = {
		must(lockstat_table_alloc(&crowded, load->depth, LOCKSTAT_NR_TYPES)), table, NULL
	};
	struct lockstat_tallies *cpus[NR_WRITERS];
	u64 waits = 0;

	for (int cpu = 0; cpu < NR_WRITERS; cpu++)
		cpus[cpu] = must(lockstat_tallies_alloc(tables, random_skewed(100000), 0));
	clear(table);

	SHUFFLE(load->waits, NR_WAITS);
	for (const struct wait *wait = load->waits; wait < load->waits + NR_WAITS; wait++) {
		struct lockstat_tallies *tallies = cpus[random_below(NR_WRITERS)];

		if (!random_below(30))
			lockstat_tallies_make_room(tallies);
		lockstat_tallies_count(tallies, &load->keys[wait->key], &COST(wait->ns));
		if (!random_below(300))
			waits += lockstat_tallies_flush(tallies);
	}
	for (int cpu = 0; cpu < NR_WRITERS; cpu++) {
		waits += lockstat_tallies_flush(cpus[cpu]);
		free(cpus[cpu]);
	}
	assert(waits == NR_WAITS);
	lockstat_table_free(tables[0]);
}

struct reading {
	const struct workload *load;
	struct lockstat_stats *rows;
	bool is_sound;
};

static void read_row(const struct lockstat_table *table, const struct lockstat_table_row *row,
		     void *argument)
{
	struct reading *reading = argument;
	struct lockstat_key key = {};
	size_t index;

	lockstat_key_unpack(&table->layout, &row->key, &key);
	index = find_expected(reading->load, &key);
	if (index == reading->load->nr_rows || reading->rows[index].count)
		reading->is_sound = false;
	else
		lockstat_row_add_to(table, row, &reading->rows[index]);
}

/* Puts each of the table's rows beside the expected one. False if a key is strange or repeated. */
static bool read_rows(const struct workload *load, struct lockstat_table *table,
		      struct lockstat_stats *rows)
{
	struct reading reading = { load, rows, true };

	memset(rows, 0, NR_KEYS * sizeof(*rows));
	lockstat_table_read(table, lockstat_table_nr_rows(table), false, read_row, &reading);
	return reading.is_sound;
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
			replay(load, table);
			ASSERT_TRUE(read_rows(load, table, rows));
			for (size_t i = 0; i < load->nr_rows; i++)
				ASSERT_SAME_STATS(load->rows[i], rows[i]);
			for (int type = 0; type < LOCKSTAT_NR_TYPES; type++)
				ASSERT_EQ(0, table->other[type].stats.count);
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
			replay(load, table);
			ASSERT_TRUE(read_rows(load, table, rows));
			for (size_t i = 0; i < load->nr_rows; i++)
				ASSERT_TRUE(is_part_of(&rows[i], &load->rows[i]));
			for (int type = 0; type < LOCKSTAT_NR_TYPES; type++) {
				struct lockstat_stats sum = sum_of_type(load, rows, type);

				add_full(&sum, &table->other[type].stats);
				ASSERT_SAME_STATS(sum_of_type(load, load->rows, type), sum);
				folded += table->other[type].stats.count;
			}
		}
		lockstat_table_free(table);
	}
	EXPECT_GT(folded, 0);
}

static void add_sums_of_row(const struct lockstat_table *table,
			    const struct lockstat_table_row *row, void *argument)
{
	struct lockstat_sums *sums = argument;

	lockstat_row_add_to(table, row, &sums->stats);
	sums->spin_ns += row->times.spin_ns;
	lockstat_blame_add(&sums->blame, lockstat_blame_behind(&row->key, table->layout.nr_words));
}

/* A third of the keys get only blame, and so make entries and rows that have no wait. */
TEST(blame_and_spinning_add_up_with_and_without_room)
{
	for_each_case(NR_CASES) {
		struct workload *load = random_workload();
		struct lockstat_sums expected = {}, sums = {};
		struct lockstat_table *tables[2] = {};
		struct lockstat_tallies *tallies;

		load->table_keys = LOCKSTAT_KEY_OWNER | (random_below(2) ? load->table_keys : 0);
		tables[0] = new_table(load, 1 + random_below(2 * NR_KEYS));
		tallies = must(lockstat_tallies_alloc(tables, 0, 0));
		for (const struct wait *wait = load->waits; wait < load->waits + NR_WAITS; wait++) {
			struct lockstat_cost cost = { wait->ns,
						      wait->ns / 3,
						      { 1 + random(), random() } };

			expected.blame.blame_ns += cost.blame.blame_ns;
			expected.blame.hold_max_ns =
				max_u64(expected.blame.hold_max_ns, cost.blame.hold_max_ns);
			if (wait->key % 3 && random_below(2)) {
				lockstat_tallies_count(tallies, &load->keys[wait->key], &cost);
				add_waits(&expected.stats, 1, cost.ns);
				expected.spin_ns += cost.spin_ns;
			} else {
				lockstat_tallies_blame(tallies, &load->keys[wait->key],
						       &cost.blame);
			}
			if (!random_below(300))
				lockstat_tallies_flush(tallies);
		}
		lockstat_tallies_flush(tallies);

		lockstat_table_read(tables[0], lockstat_table_nr_rows(tables[0]), false,
				    add_sums_of_row, &sums);
		for (int type = 0; type < LOCKSTAT_NR_TYPES; type++)
			lockstat_sums_move(&sums, &tables[0]->other[type]);
		ASSERT_SAME_STATS(expected.stats, sums.stats);
		ASSERT_EQ(expected.spin_ns, sums.spin_ns);
		ASSERT_EQ(expected.blame.blame_ns, sums.blame.blame_ns);
		ASSERT_EQ(expected.blame.hold_max_ns, sums.blame.hold_max_ns);
		free(tallies);
		lockstat_table_free(tables[0]);
	}
}

/* As @count waits of @ns each. */
static void charge_many(struct lockstat_table *table, const struct lockstat_key *key, u16 count,
			u64 ns)
{
	static struct lockstat_sums other[LOCKSTAT_NR_TYPES];
	static struct lockstat_folds folds = { .other = other };
	struct lockstat_entry *entry =
		zalloc(sizeof(*entry) + lockstat_packed_size(&table->layout));

	entry->room = LOCKSTAT_ENTRY_WAITS - count;
	entry->times = lockstat_one_time(ns, 0, lockstat_bucket(ns));
	entry->times.total_ns *= count;
	entry->histogram[lockstat_bucket(ns)] = count;
	lockstat_key_pack(&table->layout, key, &entry->key);
	assert(lockstat_table_absorb(table, entry, &folds, false, table->layout.nr_words) ==
	       LOCKSTAT_ABSORBED);
	for (int type = 0; type < LOCKSTAT_NR_TYPES; type++)
		lockstat_sums_move(&table->other[type], &folds.other[type]);
	free(entry);
}

static void charge(struct lockstat_table *table, const struct lockstat_key *key, u64 ns)
{
	charge_many(table, key, 1, ns);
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

struct sum {
	u64 lock; /* or 0 for all */
	struct lockstat_stats stats;
};

static void add_to_sum(const struct lockstat_table *table, const struct lockstat_table_row *row,
		       void *argument)
{
	struct sum *sum = argument;

	if (!sum->lock || sum->lock == row->key.lock)
		lockstat_row_add_to(table, row, &sum->stats);
}

static struct lockstat_stats stats_of_lock(struct lockstat_table *table, u64 lock)
{
	struct sum sum = { .lock = lock };

	lockstat_table_read(table, lockstat_table_nr_rows(table), false, add_to_sum, &sum);
	return sum.stats;
}

static struct lockstat_table *new_lock_table(u32 max_rows)
{
	const struct lockstat_table_config config = { LOCKSTAT_KEY_LOCK, max_rows };

	return must(lockstat_table_alloc(&config, 0, LOCKSTAT_NR_TYPES));
}

/* Each of its waits is shorter than any old row's, and a new cold lock follows each. */
TEST(a_lock_that_turns_hot_in_a_full_table_gets_a_row)
{
	for_each_case(NR_CASES) {
		struct lockstat_table *table = new_lock_table(4 + random_below(60));
		struct lockstat_key hot = { .lock = 4 }, cold = hot;

		for (u32 i = 0; i < 2 * table->max_rows; i++) {
			cold.lock += 4;
			charge(table, &cold, 1000 + random_below(1000));
		}
		for (int i = 0; i < 1000; i++) {
			charge(table, &hot, 100 + random_below(100));
			cold.lock += 4;
			charge(table, &cold, random_below(10));
		}
		ASSERT_GT(stats_of_lock(table, hot.lock).count, 500);
		lockstat_table_free(table);
	}
}

/* They fill the first rows, one beside the other. */
TEST(heavy_rows_outlast_a_flood_of_light_ones)
{
	struct lockstat_table *table = new_lock_table(1024);
	struct lockstat_key key = {};

	for (key.lock = 1; key.lock <= 100; key.lock++)
		charge(table, &key, NSEC_PER_SEC);
	for (; key.lock < 100000; key.lock++)
		charge(table, &key, 1000);
	for (u64 lock = 1; lock <= 100; lock++)
		ASSERT_EQ(NSEC_PER_SEC, stats_of_lock(table, lock).total_ns);
	lockstat_table_free(table);
}

TEST(a_tallys_narrow_counts_do_not_wrap)
{
	for_each_case(3) {
		struct workload *load = random_workload();
		struct lockstat_table *tables[] = { new_table(load, 1), NULL };
		struct lockstat_tallies *tallies = must(lockstat_tallies_alloc(tables, 0, 0));
		u64 count = 2 * U16_MAX + random_below(U16_MAX), ns = random_wait_ns();
		struct lockstat_stats expected = {};

		for (u64 i = 0; i < count; i++)
			lockstat_tallies_count_inline(tallies, load->keys, ns, 0);
		ASSERT_EQ(count, lockstat_tallies_flush(tallies));
		add_waits(&expected, count, ns);
		ASSERT_SAME_STATS(expected, stats_of_lock(tables[0], 0));
		free(tallies);
		lockstat_table_free(tables[0]);
	}
}

/* The stock of high halves runs out too, and is whole again once the table has been cleared. */
TEST(a_rows_narrow_counts_do_not_wrap)
{
	const u64 locks = 20, rounds = 70000;
	struct lockstat_table *table = new_lock_table(locks);
	struct lockstat_stats one = {}, all = {};

	add_waits(&one, rounds * U16_MAX, 1000);
	add_waits(&all, locks * rounds * U16_MAX, 1000);
	for (int pass = 0; pass < 2; pass++) {
		struct lockstat_stats sum;

		for (struct lockstat_key key = { .lock = 1 }; key.lock <= locks; key.lock++) {
			for (u64 i = 0; i < rounds; i++)
				charge_many(table, &key, U16_MAX, 1000);
		}
		ASSERT_SAME_STATS(one, stats_of_lock(table, 1));
		ASSERT_GT(table->other[0].stats.count, 0);
		sum = stats_of_lock(table, 0);
		add_full(&sum, &table->other[0].stats);
		ASSERT_SAME_STATS(all, sum);
		clear(table);
	}
	lockstat_table_free(table);
}

/* As if a CPU stood still in the lock's row, while another meets the lock under many stacks. */
TEST(a_busy_row_by_lock_costs_no_wait)
{
	const struct lockstat_table_config pairs = { LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK, 50 };
	struct lockstat_table *tables[] = {
		new_lock_table(1),
		must(lockstat_table_alloc(&pairs, LOCKSTAT_USUAL_DEPTH, LOCKSTAT_NR_TYPES)), NULL
	};
	struct lockstat_tallies *tallies = must(lockstat_tallies_alloc(tables, 0, 0));
	const size_t nr_chains = BIT(64 - tables[0]->chain_shift);
	struct lockstat_stats expected = {};
	struct lockstat_key key = { .lock = 4 };

	for (size_t i = 0; i < nr_chains; i++)
		tables[0]->chains[i] = LOCKSTAT_CHAIN_TAKEN;
	for (int i = 1; i <= 200000; i++) {
		u64 ns = random_wait_ns();

		key.stack_serial = key.frames[0] = i;
		lockstat_tallies_count(tallies, &key, &COST(ns));
		add_waits(&expected, 1, ns);
	}
	memset(tables[0]->chains, 0, nr_chains * sizeof(*tables[0]->chains));

	ASSERT_EQ(expected.count, lockstat_tallies_flush(tallies));
	ASSERT_SAME_STATS(expected, stats_of_lock(tables[0], key.lock));
	free(tallies);
	lockstat_table_free(tables[0]);
	lockstat_table_free(tables[1]);
}

#define RACE_LOCKS 500
#define RACE_WAITS 300000

/* A CPU, with a set of tallies to use while the reader has the other. */
struct racer {
	pthread_t thread;
	struct lockstat_tallies *shelves[2];
	bool is_done;
};

static u64 race_lock(u64 wait)
{
	return 1 + wait * 7 % RACE_LOCKS;
}

static void *make_waits(void *argument)
{
	struct racer *racer = argument;
	struct lockstat_key key = {};

	for (u64 i = 0; i < RACE_WAITS; i++) {
		struct lockstat_tallies *tallies;
		int shelf = 0;

		while (!(tallies = xchg(&racer->shelves[shelf], NULL)))
			shelf = !shelf;
		key.lock = race_lock(i);
		if (i % 5 == 0)
			lockstat_tallies_make_room(tallies);
		lockstat_tallies_count_inline(tallies, &key, 1000, 0);
		smp_store_release(&racer->shelves[shelf], tallies); /* for the reader's xchg() */
	}
	smp_store_release(&racer->is_done, true); /* after all its waits */
	return NULL;
}

static void start_racers(struct racer *racers, struct lockstat_table *const *tables)
{
	for (struct racer *racer = racers; racer < racers + NR_WRITERS; racer++) {
		racer->shelves[0] = must(lockstat_tallies_alloc(tables, 0, 0));
		racer->shelves[1] = must(lockstat_tallies_alloc(tables, 0, 0));
		if (pthread_create(&racer->thread, NULL, make_waits, racer))
			abort();
	}
}

static void join_racers(struct racer *racers)
{
	for (struct racer *racer = racers; racer < racers + NR_WRITERS; racer++) {
		pthread_join(racer->thread, NULL);
		free(racer->shelves[0]);
		free(racer->shelves[1]);
	}
}

/* The first steps of a snapshot. Returns whether it has all the waits that are to come. */
static bool freeze_and_flush(struct lockstat_table *table, struct racer *racers)
{
	bool is_last = true;

	lockstat_table_freeze(table, true);
	for (struct racer *racer = racers; racer < racers + NR_WRITERS; racer++) {
		is_last &= smp_load_acquire(&racer->is_done); /* see make_waits() */
		for (size_t shelf = 0; shelf < ARRAY_SIZE(racer->shelves); shelf++) {
			struct lockstat_tallies *tallies;

			while (!(tallies = xchg(&racer->shelves[shelf], NULL)))
				cpu_relax();
			lockstat_tallies_flush(tallies);
			smp_store_release(&racer->shelves[shelf], tallies); /* for the racer's */
		}
	}
	return is_last;
}

/* A snapshot that clears. */
static bool take_interval(struct lockstat_table *table, struct racer *racers, struct sum *rows,
			  struct lockstat_stats *other)
{
	bool is_last = freeze_and_flush(table, racers);

	add_full(other, &table->other[0].stats);
	lockstat_table_read(table, lockstat_table_nr_rows(table), true, add_to_sum, rows);
	lockstat_table_freeze(table, false);
	return is_last;
}

/* Threads are preempted anywhere, as virtual CPUs are. */
TEST(intervals_taken_while_cpus_count_add_up)
{
	for (u32 max_rows = RACE_LOCKS; max_rows >= 20; max_rows /= 5) {
		struct lockstat_table *tables[] = { new_lock_table(max_rows), NULL };
		struct lockstat_stats other = {}, expected = {};
		struct racer racers[NR_WRITERS] = {};
		struct sum rows = {};

		start_racers(racers, tables);
		while (!take_interval(tables[0], racers, &rows, &other))
			;
		join_racers(racers);

		ASSERT_EQ(max_rows == RACE_LOCKS, other.count == 0);
		add_full(&rows.stats, &other);
		add_waits(&expected, NR_WRITERS * RACE_WAITS, 1000);
		ASSERT_SAME_STATS(expected, rows.stats);
		lockstat_table_free(tables[0]);
	}
}

#define NR_SHARED_NAMES 5
#define FIRST_VARIABLE (1ULL << 32)

/* In place of key/name.c: low locks share a few names, and each high one has its own. */
enum lockstat_name_sort lockstat_name_lock(struct lockstat_name *name, u64 lock, u64 site)
{
	*name = (struct lockstat_name){ lock < FIRST_VARIABLE ? lock % NR_SHARED_NAMES : lock,
					site };
	return lock < FIRST_VARIABLE ? LOCKSTAT_NAME_OF_FEW : LOCKSTAT_NAME_OF_VARIABLE;
}

static struct lockstat_table *new_table_with_roster(u32 max_rows)
{
	struct lockstat_table *table = new_lock_table(max_rows);

	table->roster = must(lockstat_roster_alloc());
	return table;
}

static const struct lockstat_total *read_roster(struct lockstat_table *table)
{
	static struct lockstat_total totals[LOCKSTAT_ROSTER_LINES];

	memset(totals, 0, sizeof(totals));
	lockstat_table_sum_by_name(table, totals);
	return totals;
}

static struct lockstat_total total_of(const struct lockstat_table *table,
				      const struct lockstat_total *totals, u64 name)
{
	struct lockstat_total sum = {};

	for (size_t i = 0; i < LOCKSTAT_MAX_NAMES; i++) {
		if (totals[i].count && table->roster->lines[i].name.lock == name) {
			sum.count += totals[i].count;
			sum.ns += totals[i].ns;
		}
	}
	return sum;
}

TEST(totals_by_name_never_fall_while_cpus_fold_and_end_exact)
{
	struct lockstat_table *tables[] = { new_table_with_roster(20), NULL };
	struct lockstat_total latest[NR_SHARED_NAMES] = {};
	struct racer racers[NR_WRITERS] = {};
	u64 expected[NR_SHARED_NAMES] = {};
	bool is_last = false;

	start_racers(racers, tables);
	while (!is_last) {
		const struct lockstat_total *totals;

		is_last = freeze_and_flush(tables[0], racers);
		/* Lets tallies overflow beside the frozen table. */
		sched_yield();
		totals = read_roster(tables[0]);
		lockstat_table_freeze(tables[0], false);
		for (u64 name = 0; name < NR_SHARED_NAMES; name++) {
			struct lockstat_total now = total_of(tables[0], totals, name);

			ASSERT_TRUE(now.count >= latest[name].count && now.ns >= latest[name].ns);
			latest[name] = now;
		}
	}
	join_racers(racers);

	ASSERT_GT(tables[0]->other[0].stats.count, 0);
	for (u64 i = 0; i < RACE_WAITS; i++)
		expected[race_lock(i) % NR_SHARED_NAMES] += NR_WRITERS;
	for (u64 name = 0; name < NR_SHARED_NAMES; name++) {
		EXPECT_EQ(expected[name], latest[name].count);
		EXPECT_EQ(expected[name] * 1000, latest[name].ns);
	}
	clear(tables[0]);
	EXPECT_EQ(0, total_of(tables[0], read_roster(tables[0]), 0).count);
	lockstat_table_free(tables[0]);
}

static void wait_for_each(struct lockstat_tallies *tallies, u64 first, u64 count, u64 ns)
{
	for (struct lockstat_key key = { .lock = first }; key.lock < first + count; key.lock++)
		lockstat_tallies_count(tallies, &key, &COST(ns));
	lockstat_tallies_flush(tallies);
}

TEST(a_flood_of_light_names_leaves_room_for_those_that_matter)
{
	const u64 flood = 10 * LOCKSTAT_MAX_NAMES, hot = FIRST_VARIABLE + flood, nr_hot = 500;
	struct lockstat_table *tables[] = { new_table_with_roster(100), NULL };
	struct lockstat_tallies *tallies = must(lockstat_tallies_alloc(tables, 0, 0));
	const struct lockstat_total *totals;
	u64 all = 0;

	wait_for_each(tallies, FIRST_VARIABLE, flood, 1000);
	ASSERT_GT(read_roster(tables[0])[LOCKSTAT_MAX_NAMES].count, 0);
	wait_for_each(tallies, hot, nr_hot, NSEC_PER_SEC);
	wait_for_each(tallies, 1, 1000 * NR_SHARED_NAMES, 1000);

	totals = read_roster(tables[0]);
	for (u64 name = hot; name < hot + nr_hot; name++)
		ASSERT_EQ(NSEC_PER_SEC, total_of(tables[0], totals, name).ns);
	for (u64 name = 0; name < NR_SHARED_NAMES; name++)
		EXPECT_EQ(1000, total_of(tables[0], totals, name).count);
	for (size_t i = 0; i < LOCKSTAT_ROSTER_LINES; i++)
		all += totals[i].count;
	EXPECT_EQ(flood + nr_hot + 1000 * NR_SHARED_NAMES, all);
	free(tallies);
	lockstat_table_free(tables[0]);
}

TEST_HARNESS_MAIN
