// SPDX-License-Identifier: GPL-2.0
/* With waits on thousands of locks, each view that has room for its keys is exact. */
#include "lib/accuracy.h"
#include "lib/field.h"

#define MANY_LOCKS 12000
#define FEW_ROWS 64
#define INTERVALS 8
/* The reader takes far less time to print this than JSON, and a test to read it. */
#define LOCK_COUNTS "-l -x , -F contended -k contended"

/* Only the field waits for semaphores, so the standing capture's are known too. */
static void begin_afresh(void)
{
	load_modules("");
	device_control_standing(LOCKSTAT_IOC_RESET);
}

static struct reader *read_standing(const char *view)
{
	return reader_run("-Y semaphore %s", view);
}

static struct reader *begin_private(const char *view)
{
	return reader_begin("-a -Y semaphore %s", view);
}

static void expect_threads(struct __test_metadata *_metadata, const struct field *field,
			   const struct reader *reader)
{
	json_object *result = reader_json(reader), *rows = json_at(result, "rows");

	EXPECT_EQ(0, lost_waits(result));
	EXPECT_EQ(field->waits, rows_waits(result, ""));
	ASSERT_EQ(0, rows_waits(result, "other=true"));
	ASSERT_EQ(field->nr_threads, json_object_array_length(rows));
	for (unsigned int i = 0; i < field->nr_threads; i++) {
		json_object *row = json_object_array_get_idx(rows, i);
		pid_t tid = json_number(row, "tid");
		__u64 made = 0;

		for (unsigned int j = 0; j < field->nr_threads; j++)
			made += field->threads[j].tid == tid ? field->threads[j].waits : 0;
		ASSERT_EQ(made, json_number(row, "contended"));
	}
	EXPECT_FALSE(strstr(reader->err, "(other)"));
}

static void expect_caller(struct __test_metadata *_metadata, const struct field *field,
			  const struct reader *reader)
{
	json_object *result = reader_json(reader);

	EXPECT_EQ(0, lost_waits(result));
	EXPECT_EQ(field->waits, rows_waits(result, "caller=" FIELD_CALLER "+*"));
	EXPECT_EQ(1, rows_count(result, ""));
}

/* Each lock may have one row. With the right total, none that was waited for can lack it. */
static void expect_locks(struct __test_metadata *_metadata, const struct field *field,
			 const struct reader *reader)
{
	bool *seen = calloc(field->nr_locks, sizeof(*seen));
	char *lines = reader->out, *line;
	__u64 total = 0;

	ASSERT_EQ(0, reader->status);
	ASSERT_FALSE(strstr(reader->out, "(other)"));
	while ((line = strtok_r(lines, "\n", &lines))) {
		const struct known_field_lock *lock;
		__u64 waits, address;

		if (*line == '#')
			continue;
		ASSERT_EQ(2, sscanf(line, "%llu, %llx,", &waits, &address));
		lock = field_lock(field, address);
		ASSERT_TRUE(lock && !seen[lock - field->locks]);
		ASSERT_EQ(lock->waits, waits);
		seen[lock - field->locks] = true;
		total += waits;
	}
	EXPECT_EQ(field->waits, total);
}

static void play(struct field *field)
{
	field_start(field);
	field_finish(field);
}

TEST(one_thread_keeps_its_waits_on_two_thousand_locks)
{
	struct field field = { .nr_locks = 2000, .batch = 100000 };
	struct reader *threads;

	begin_afresh();
	threads = begin_private("-t --json");
	play(&field);

	ASSERT_EQ(100000, field.waits);
	expect_threads(_metadata, &field, reader_end(threads));
	expect_threads(_metadata, &field, read_standing("-t --json"));
}

TEST(five_hundred_threads_on_twelve_thousand_locks)
{
	struct field field = { .nr_locks = MANY_LOCKS, .nr_threads = 500, .batch = 400 };
	struct reader *callers, *threads, *locks;

	begin_afresh();
	callers = begin_private("--json");
	threads = begin_private("-t --json");
	locks = begin_private(LOCK_COUNTS);
	play(&field);

	ASSERT_EQ(200000, field.waits);
	expect_caller(_metadata, &field, reader_end(callers));
	expect_threads(_metadata, &field, reader_end(threads));
	expect_locks(_metadata, &field, reader_end(locks));
	expect_caller(_metadata, &field, read_standing("--json"));
	expect_threads(_metadata, &field, read_standing("-t --json"));
	expect_locks(_metadata, &field, read_standing(LOCK_COUNTS));
}

static __u64 other_waits(int fd, enum lockstat_capture_id capture, __u32 table)
{
	struct snapshot snapshot = snapshot_take(fd, capture, table, 0);
	__u64 waits = 0;

	for_each_snapshot_row(row, &snapshot)
		waits += row->flags & LOCKSTAT_ROW_OTHER ? row->stats.count : 0;
	snapshot_free(&snapshot);
	return waits;
}

/* Adds each lock's rows to its element of @sums, and returns the sum of all rows. */
static struct lockstat_stats add_rows(const struct field *field, const struct snapshot *snapshot,
				      __u64 *sums)
{
	struct lockstat_stats all = {};

	for_each_snapshot_row(row, snapshot) {
		const struct known_field_lock *lock = field_lock(field, row->wait.lock);

		REQUIRE(lock || row->flags & LOCKSTAT_ROW_OTHER);
		if (lock)
			sums[lock - field->locks] += row->stats.count;
		all.count += row->stats.count;
		all.total_ns += row->stats.total_ns;
	}
	return all;
}

static unsigned int miscounted_locks(const struct field *field, const __u64 *sums)
{
	unsigned int wrong = 0;

	for (unsigned int i = 0; i < field->nr_locks; i++)
		wrong += sums[i] != field->locks[i].waits;
	return wrong;
}

TEST(few_locks_stay_exact_under_too_many_stacks)
{
	struct field field = { .nr_locks = 100, .nr_threads = 4, .stacks = 128, .batch = 10000 };
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK, 1024);
	__u64 sums[100] = {};
	struct snapshot locks;
	int fd;

	begin_afresh();
	config.tables[1] = (struct lockstat_table_config){ LOCKSTAT_KEY_LOCK, field.nr_locks };
	device_only_known(&config);
	fd = device_start(&config);
	play(&field);

	/* The premise: the tables of pairs did overflow. */
	ASSERT_EQ(config.tables[0].keys,
		  device_status(fd, LOCKSTAT_CAPTURE_STANDING).tables[0].keys);
	ASSERT_GT(other_waits(fd, LOCKSTAT_CAPTURE_STANDING, 0), 0);
	ASSERT_GT(other_waits(fd, LOCKSTAT_CAPTURE_PRIVATE, 0), 0);

	locks = snapshot_take(fd, LOCKSTAT_CAPTURE_PRIVATE, 1, 0);
	EXPECT_EQ(field.waits, add_rows(&field, &locks, sums).count);
	EXPECT_EQ(0, miscounted_locks(&field, sums));
	expect_locks(_metadata, &field, read_standing(LOCK_COUNTS));
	expect_caller(_metadata, &field, read_standing("--json"));
}

static __u64 waits_so_far(int fd)
{
	return device_status(fd, LOCKSTAT_CAPTURE_PRIVATE).waits;
}

/* Of a table by lock: an interval from amid the waits, long enough to overflow a small one. */
static struct snapshot take_interval(int fd, __u32 table)
{
	__u64 before = waits_so_far(fd);

	WAIT_UNTIL(waits_so_far(fd) > before + 4 * FEW_ROWS);
	return snapshot_take(fd, LOCKSTAT_CAPTURE_PRIVATE, table, LOCKSTAT_SNAPSHOT_CLEAR);
}

TEST(cleared_snapshots_add_up_with_and_without_folding)
{
	struct field field = {
		.nr_locks = MANY_LOCKS, .nr_threads = 6, .batch = 500, .repeats = true
	};
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK, 16384);
	enum {
		ROOMY,
		CRAMPED,
		NEVER_CLEARED
	};
	struct snapshot parts[2][INTERVALS + 1], whole;
	static __u64 sums[2][MANY_LOCKS];
	__u64 folded = 0;
	int fd;

	load_modules("");
	config.tables[CRAMPED] = (struct lockstat_table_config){ LOCKSTAT_KEY_LOCK, FEW_ROWS };
	config.tables[NEVER_CLEARED] = (struct lockstat_table_config){ LOCKSTAT_KEY_PROCESS, 16 };
	device_only_known(&config);
	fd = device_start(&config);
	field_start(&field);
	for (int i = 0; i < INTERVALS; i++)
		for (int table = ROOMY; table <= CRAMPED; table++)
			parts[table][i] = take_interval(fd, table);
	field_finish(&field);
	whole = snapshot_take(fd, LOCKSTAT_CAPTURE_PRIVATE, NEVER_CLEARED, 0);
	ASSERT_EQ(1, whole.records.count);
	ASSERT_EQ(field.waits, snapshot_row(&whole, 0)->stats.count);

	for (int table = ROOMY; table <= CRAMPED; table++) {
		__u64 waits = 0, total_ns = 0;

		parts[table][INTERVALS] = snapshot_take(fd, LOCKSTAT_CAPTURE_PRIVATE, table, 0);
		for (int i = 0; i <= INTERVALS; i++) {
			struct lockstat_stats part =
				add_rows(&field, &parts[table][i], sums[table]);

			waits += part.count;
			total_ns += part.total_ns;
		}
		EXPECT_EQ(field.waits, waits);
		EXPECT_EQ(snapshot_row(&whole, 0)->stats.total_ns, total_ns);
	}
	EXPECT_EQ(0, miscounted_locks(&field, sums[ROOMY]));
	for (unsigned int i = 0; i < MANY_LOCKS; i++) {
		ASSERT_GE(field.locks[i].waits, sums[CRAMPED][i]);
		folded += field.locks[i].waits - sums[CRAMPED][i];
	}
	EXPECT_GT(folded, 0);
}

/* Puts the rows of all intervals in one result. */
static json_object *join_intervals(struct __test_metadata *_metadata, const struct reader *reader)
{
	json_object *all = json_tokener_parse("{\"rows\": []}");
	char *lines = reader->out, *line;
	int busy = 0;

	while ((line = strtok_r(lines, "\n", &lines))) {
		json_object *part = json_tokener_parse(line), *rows = json_at(part, "rows");

		EXPECT_EQ(0, lost_waits(part));
		for (size_t i = 0; i < json_object_array_length(rows); i++)
			json_object_array_add(json_at(all, "rows"),
					      json_object_array_get_idx(rows, i));
		busy += json_object_array_length(rows) > 0;
	}
	EXPECT_GE(busy, 2);
	return all;
}

static void await_interval(const struct reader *reader)
{
	off_t before = text_size(reader->out_fd);

	WAIT_UNTIL(text_size(reader->out_fd) > before || reader_has_exited(reader));
}

TEST(reader_intervals_add_up_with_and_without_folding)
{
	struct field field = {
		.nr_locks = MANY_LOCKS, .nr_threads = 6, .batch = 500, .repeats = true
	};
	struct reader *threads, *locks;
	json_object *result;

	load_modules("");
	threads = begin_private("-t --json -I 200ms");
	locks = begin_private("-l -M 8 --json -I 200ms");
	field_start(&field);
	for (int i = 0; i < INTERVALS; i++) {
		await_interval(threads);
		await_interval(locks);
	}
	field_finish(&field);

	result = join_intervals(_metadata, reader_end(threads));
	EXPECT_EQ(field.waits, rows_waits(result, ""));
	for (unsigned int i = 0; i < field.nr_threads; i++)
		EXPECT_EQ(field.threads[i].waits,
			  rows_waits(result, "tid=%d", field.threads[i].tid));

	result = join_intervals(_metadata, reader_end(locks));
	EXPECT_EQ(field.waits, rows_waits(result, ""));
	EXPECT_GT(rows_waits(result, "other=true"), 0);
}

TEST_HARNESS_MAIN
