// SPDX-License-Identifier: GPL-2.0
/* Properties of the result model, on random waits. */
#include "formats/row_cells.h"
#include "formats/saved.h"
#include "model/filter.h"
#include "tests/command.h"
#include "tests/random.h"
#include "util/parse.h"

#define NR_CASES 60
#define NR_WAITS 80
#define MAX_INTERVALS 4

#define ANY(array) (array)[random_skewed(ARRAY_SIZE(array))]

static const char *const names[] = { "a", "b", "\"\\\n", "世界", "" };

static struct stack random_stack(void)
{
	static const struct frame choices[] = { { 0x10, "fault+0x10", NULL },
						{ 0x18, "fault+0x18", NULL },
						{ 0x20, "sys_read+0x8", NULL } };
	struct frame frames[3];
	size_t depth = 1 + random_skewed(ARRAY_SIZE(frames));

	for (size_t i = 0; i < depth; i++)
		frames[i] = ANY(choices);
	return (struct stack){ intern_bytes(frames, depth * sizeof(*frames)), depth };
}

static struct task random_task(void)
{
	int id = random_skewed(4) - 1;

	return (struct task){ id, ANY(names) };
}

/* A row of one wait. Each key has few values, so that rows merge. */
static struct row random_wait(void)
{
	static const char *const symbols[] = { "table", "table+0x8", "", "tasklist_lock" };
	size_t lock = random_below(ARRAY_SIZE(symbols));
	struct row row = { .type = random_skewed(LOCKSTAT_NR_LOCK_TYPES) };

	add_packed_waits(&row.stats, 1, random_wait_ns());
	row.other = !random_below(10);
	if (row.other)
		return row;
	row.address = 0xffffffff81000000 + 8 * lock;
	row.symbol = symbols[lock];
	row.slab = *row.symbol ? NULL : "&dentry+0x58";
	row.stack = random_stack();
	row.caller = row.stack.frames->symbol;
	row.thread = random_task();
	row.process = random_task();
	row.owner = random_task();
	row.owner_stack = random_stack();
	row.owner_state = random_skewed(LOCKSTAT_OWNER_ASLEEP + 1);
	row.owner_origin = random_skewed(LOCKSTAT_ORIGIN_ACQUIRE + 1);
	row.cgroup = ANY(names);
	row.cpu = random_below(2);
	return row;
}

/* Of NR_WAITS waits, some are folded and some are lost. */
static struct result random_result(void)
{
	struct result result = new_result(EVERY_KEY, MAX_INTERVALS);

	for (int i = 0; i < NR_WAITS; i++) {
		struct row row = random_wait();

		if (random_below(10))
			result_add(&result, &row);
		else
			result.losses[random_below(LOCKSTAT_NR_LOSSES)]++;
	}
	return result;
}

/* A view that rows with the keys @held can give. Most have few keys. */
static u32 random_keys(u32 held)
{
	u32 keys;

	do {
		keys = random() & (random_below(2) ? random() : ~0) & EVERY_KEY;
		keys &= ~keys_missing(held, keys);
		if (!(keys & KEY_CALLER))
			keys &= ~KEY_STACK;
		if (!(keys & KEY_OWNER))
			keys &= ~KEY_OWNER_STACK;
	} while (!keys);
	return keys;
}

/* Deals out the rows, the losses and the time of @whole, and regroups each part. */
static size_t split(const struct result *whole, u32 keys, struct result *parts)
{
	size_t count = 1 + random_below(MAX_INTERVALS);

	for (size_t i = 0; i < count; i++) {
		parts[i] = new_result(whole->keys, i ? 1 : MAX_INTERVALS + 1 - count);
		parts[i].interval = i + 1;
	}
	for (size_t i = 0; i < whole->nr_rows; i++)
		result_add(&parts[random_below(count)], &whole->rows[i]);
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++) {
		for (u64 i = 0; i < whole->losses[loss]; i++)
			parts[random_below(count)].losses[loss]++;
	}
	for (size_t i = 0; i < count; i++) {
		SHUFFLE(parts[i].rows, parts[i].nr_rows);
		result_regroup(&parts[i], keys);
	}
	return count;
}

static struct result regrouped(const struct result *result, u32 keys)
{
	struct result copy;

	result_copy(&copy, result);
	result_regroup(&copy, keys);
	return copy;
}

static const char *as_json(struct result result, u32 keys, enum field_id field)
{
	result = regrouped(&result, keys);
	result.interval = 0;
	result_sort(&result, field);
	return PRINTED(out, format_json.render(out, &result, &(struct view){}));
}

/* What a user tells rows apart by, which owes nothing to row_compare(). It is interned. */
static const char *label(const struct row *row, u32 keys)
{
	struct line line = { .medium = MEDIUM_JSON };
	struct row keyed = *row;
	struct json_object *object;
	const char *text;

	if (row->other && (keys != KEY_TYPE || row->type == TYPE_MIXED))
		return intern(OTHER_LABEL);
	keyed.other = false;
	line_add_keys(&line, &keyed, keys);
	object = line_to_json(&line);
	text = intern(json_object_to_json_string(object));
	json_object_put(object);
	return text;
}

static struct lockstat_stats sum_of_rows(const struct result *result)
{
	struct lockstat_stats sum = {};

	for (size_t i = 0; i < result->nr_rows; i++)
		stats_add(&sum, &result->rows[i].stats);
	return sum;
}

/* Without stats_add(), which is under test. */
static void count_wait(struct lockstat_stats *sum, const struct stats *wait)
{
	if (!sum->count++ || wait->total_ns < sum->min_ns)
		sum->min_ns = wait->total_ns;
	if (wait->total_ns > sum->max_ns)
		sum->max_ns = wait->total_ns;
	sum->total_ns += wait->total_ns;
	for (int bucket = 0; bucket < LOCKSTAT_NR_BUCKETS; bucket++)
		sum->histogram[bucket] += wait->buckets->index == bucket;
}

TEST(each_wait_is_in_its_own_row_or_in_other_or_lost)
{
	for_each_case(NR_CASES) {
		u32 keys = random_keys(EVERY_KEY);
		struct result waits = random_result(), result = regrouped(&waits, keys);
		const char *labels[NR_WAITS];

		for (size_t i = 0; i < waits.nr_rows; i++)
			labels[i] = label(&waits.rows[i], keys);
		for (size_t row = 0; row < result.nr_rows; row++) {
			const char *row_label = label(&result.rows[row], keys);
			struct lockstat_stats expected = {};

			for (size_t i = 0; i < waits.nr_rows; i++) {
				if (labels[i] == row_label)
					count_wait(&expected, &waits.rows[i].stats);
			}
			ASSERT_SAME_STATS(expected, unpacked(&result.rows[row].stats));
		}
		ASSERT_SAME_STATS(sum_of_rows(&waits), sum_of_rows(&result));
		ASSERT_EQ(NR_WAITS, sum_of_rows(&result).count + result_lost_waits(&result));
	}
}

TEST(merging_in_any_order_gives_the_same_result)
{
	for_each_case(NR_CASES) {
		u32 held = random_keys(EVERY_KEY), keys = random_keys(held);
		struct result waits = random_result(), parts[MAX_INTERVALS];
		enum field_id field = random_below(NR_FIELDS);
		size_t count = split(&waits, held, parts);

		SHUFFLE(parts, count);
		for (size_t i = 1; i < count; i++)
			result_append(parts, &parts[i]);
		ASSERT_STREQ(as_json(regrouped(&waits, held), keys, field),
			     as_json(*parts, keys, field));
	}
}

TEST_F(files, saved_intervals_give_the_result_of_the_whole_capture)
{
	for_each_case(NR_CASES) {
		u32 held = random_keys(EVERY_KEY), keys = random_keys(held);
		struct result waits = random_result(), parts[MAX_INTERVALS], read;
		size_t count = split(&waits, held, parts);

		unlink("saved");
		for (size_t i = 0; i < count; i++)
			save("saved", &parts[i]);
		saved_read((struct selection){ .path = "saved" }, &read);
		ASSERT_EQ(held, read.keys);
		ASSERT_SAME_STATS(sum_of_rows(&waits), sum_of_rows(&read));
		ASSERT_EQ(NR_WAITS, sum_of_rows(&read).count + result_lost_waits(&read));
		ASSERT_STREQ(as_json(regrouped(&waits, held), keys, FIELD_P90),
			     as_json(read, keys, FIELD_P90));
	}
}

static struct filter random_filter(void)
{
	static const char *const types[] = { "spinlock", "rwlock", "rwlock:R,rwsem" };
	static const char *const locks[] = { "table", "table+8", "&dentry,ffffffff81000018" };
	struct filter filter = {};

	if (random_below(2))
		filter_add_types(&filter, ANY(types));
	if (random_below(2))
		filter_add_locks(&filter, ANY(locks));
	if (!random_below(4))
		parse_words("-S", "read", &filter.functions);
	return filter;
}

/* As when a saved result is filtered, and not its capture. Other may keep more, and never less. */
TEST(a_filter_gives_the_same_rows_before_and_after_merging)
{
	for_each_case(NR_CASES) {
		struct filter filter = random_filter();
		struct result early = random_result(), late;
		u32 keys;

		do
			keys = random_keys(EVERY_KEY);
		while (filter_missing_keys(&filter, keys));
		late = regrouped(&early, keys);
		result_filter(&late, &filter);
		result_filter(&early, &filter);
		early = regrouped(&early, keys);

		ASSERT_GE(late.nr_rows, early.nr_rows);
		for (size_t i = 0; i < late.nr_rows; i++) {
			const struct row *row = &late.rows[i];

			if (row->other) {
				ASSERT_GE(sum_of_rows(&late).count, sum_of_rows(&early).count);
				continue;
			}
			ASSERT_LT(i, early.nr_rows);
			ASSERT_STREQ(label(&early.rows[i], keys), label(row, keys));
			ASSERT_SAME_STATS(unpacked(&early.rows[i].stats), unpacked(&row->stats));
		}
	}
}

TEST_HARNESS_MAIN
