// SPDX-License-Identifier: GPL-2.0
/* Following open waits, and top's accounts of them, with this file's ioctl() for the module. */
#include <sys/mman.h>

#include "tests/helpers.h"
#include "top/accrual.h"

#define MS(n) ((n)*NSEC_PER_MSEC)
#define MAX_WAITS 8

/* A command has no older waits, so this machine's /proc is left alone. */
static struct capture_request request = { .keys = KEY_THREAD,
					  .scope.command = (char *[]){ "true", NULL } };
static struct capture capture;
static struct open_waits followed;
static struct lockstat_waiter *waits;
static size_t nr_waits;
static int failure;

int ioctl(int fd, unsigned long command, ...)
{
	struct lockstat_waiters *listing;
	va_list arguments;

	va_start(arguments, command);
	listing = va_arg(arguments, void *);
	va_end(arguments);

	/* With no capture left, the module forgets. */
	if (command == LOCKSTAT_IOC_STOP)
		nr_waits = 0;
	if (command != LOCKSTAT_IOC_WAITERS)
		return 0;
	listing->waiters = (struct lockstat_records){ .length = nr_waits * sizeof(*waits),
						      .count = nr_waits,
						      .stride = sizeof(*waits) };
	errno = failure;
	return failure ? -1 : 0;
}

/* The capture has run for ten seconds. */
static void simulate(void)
{
	capture = (struct capture){ .device.fd = memfd_create("waits", 0),
				    .request = &request,
				    .id = LOCKSTAT_CAPTURE_PRIVATE };
	if (ftruncate(capture.device.fd, MAX_WAITS * sizeof(*waits)))
		abort();
	waits = mmap(NULL, MAX_WAITS * sizeof(*waits), PROT_WRITE, MAP_SHARED, capture.device.fd,
		     0);
	names_init(&capture.names, &capture.device, &request.symbol_files);
	open_waits_begin(&followed, &capture);
	followed.start_ns -= MS(10000);
}

static void add_wait(int tid, u64 lock, u64 age_ns)
{
	waits[nr_waits++] = (struct lockstat_waiter){
		age_ns, { .lock = lock, .thread.id = tid, .type = LOCKSTAT_TYPE_MUTEX }
	};
}

static struct result next_result(void)
{
	struct result result = { .duration_ns = MS(10000), .open_waits = 99 };

	open_waits_add(&followed, &result);
	return result;
}

static u64 tasks_in(struct result result, enum hang_state state)
{
	return hang_list_tasks(&result.hangs.lists[state]);
}

TEST(waits_are_told_by_age_and_listed_before_the_stop)
{
	struct result result;

	simulate();
	add_wait(1, 0x10, 5 * NSEC_PER_USEC);
	add_wait(2, 0x10, MS(999));
	add_wait(3, 0x10, MS(1000));
	add_wait(4, 0x20, MS(60000));
	open_waits_stop(&followed);
	result = next_result();
	EXPECT_EQ(4, result.open_waits);
	EXPECT_EQ(1, tasks_in(result, HANG_WAITING));
	EXPECT_EQ(2, tasks_in(result, HANG_STUCK));
	EXPECT_EQ(MS(60000), result.hangs.lists[HANG_STUCK].all->age_ns);
	EXPECT_GT(MS(60000), result.hangs.lists[HANG_STUCK].all->waited_ns);
}

TEST(only_an_earlier_wait_is_told_when_it_ends)
{
	struct result result;

	simulate();
	add_wait(LOCKSTAT_TASK_FOREIGN, 0x10, MS(50000));
	add_wait(LOCKSTAT_TASK_FOREIGN, 0x10, MS(60000));
	add_wait(1, 0x10, MS(70000));
	add_wait(2, 0x10, MS(2000));
	EXPECT_EQ(0, tasks_in(next_result(), HANG_ENDED));

	/* One outsider goes on, and thread 1 has come back for the lock. */
	nr_waits = 0;
	add_wait(LOCKSTAT_TASK_FOREIGN, 0x10, MS(59000));
	add_wait(1, 0x10, MS(20));
	result = next_result();
	EXPECT_EQ(2, tasks_in(result, HANG_ENDED));
	EXPECT_EQ(1, tasks_in(result, HANG_STUCK));
	for (size_t i = 0; i < nr_waits; i++)
		waits[i].age_ns += MS(5000);
	EXPECT_EQ(0, tasks_in(next_result(), HANG_ENDED));
}

TEST(late_filter_applies)
{
	simulate();
	filter_add_locks(&capture.late_filter, "0x20");
	add_wait(1, 0x10, 1);
	add_wait(2, 0x10, MS(2000));
	add_wait(3, 0x20, 1);
	add_wait(4, 0x20, MS(2000));
	EXPECT_EQ(2, next_result().open_waits);
}

TEST(lack_of_memory_is_told_and_ends_no_wait)
{
	static const int errors[] = { ENOMEM, EDQUOT };

	simulate();
	add_wait(1, 0x10, MS(60000));
	next_result();
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++) {
		struct result result;

		failure = errors[i];
		result = next_result();
		EXPECT_HOLDS(result.hangs.doubt, "memory");
		EXPECT_FALSE(result.hangs.listed);
		EXPECT_EQ(99, result.open_waits);
		EXPECT_EQ(0, tasks_in(result, HANG_ENDED));
	}
}

/* What top shows for one interval, in which a wait of @ended_ns by @owner's victim was counted. */
static u64 shown_ns(struct accrual *accrual, u64 ended_ns, int owner)
{
	struct result result = { .keys = KEY_OWNER | KEY_TYPE }, moves = {};
	struct stats sum;

	if (ended_ns)
		add_row(&result, 1, ended_ns,
			(struct row){ .type = LOCKSTAT_TYPE_MUTEX, .owner = { owner, "" } });
	open_waits_update(&followed);
	accrual_apply(accrual, 0, &followed, &result, &moves);
	accrual_mark_shown(&followed);
	open_waits_report(&followed, &result);
	sum = rows_sum(result.rows, result.nr_rows);
	if (stats_field(&sum, FIELD_BLAME) != stats_field(&sum, FIELD_WAIT_TOTAL))
		abort();
	return stats_field(&sum, FIELD_WAIT_TOTAL);
}

TEST(top_counts_a_wait_as_it_accrues_and_only_once)
{
	struct accrual accrual = {};

	request.keys = KEY_OWNER;
	simulate();
	/* The owner may be another than any holder that was seen. */
	for (int owner = 0; owner < 2; owner++) {
		add_wait(1, 0x10, MS(400));
		EXPECT_EQ(MS(400), shown_ns(&accrual, 0, 0));
		waits->age_ns = MS(5400);
		EXPECT_EQ(MS(5000), shown_ns(&accrual, 0, 0));
		nr_waits = 0;
		/* It may end between the reading of the rows and that of the open waits. */
		if (owner)
			EXPECT_EQ(0, shown_ns(&accrual, 0, 0));
		EXPECT_EQ(MS(100), shown_ns(&accrual, MS(5500), owner));
		EXPECT_EQ(MS(6000), shown_ns(&accrual, MS(6000), owner));
	}
}

static void add_holder(struct result *result, int tid, u64 wait_ns, u64 blame_ns)
{
	struct row row = { .type = LOCKSTAT_TYPE_MUTEX, .owner = { tid, "" } };

	row.stats.blame.ns = blame_ns;
	add_row(result, !!wait_ns, wait_ns, row);
}

static void refresh(struct accrual *accrual, struct result *latest, struct result *whole)
{
	open_waits_update(&followed);
	accrual_apply(accrual, 0, &followed, latest, whole);
	accrual_mark_shown(&followed);
	open_waits_report(&followed, latest);
	for (size_t i = 0; i < latest->nr_rows; i++)
		result_add(whole, &latest->rows[i]);
}

/* Each owner's id, and its time waited and its blame in milliseconds. */
static const char *by_owner(struct result *result)
{
	const char *text = "";

	result_regroup(result, KEY_OWNER | KEY_TYPE);
	for (const struct row *row = result->rows; row < result->rows + result->nr_rows; row++)
		text = intern_format("%s%d:%llu/%llu ", text, row->owner.id,
				     stats_field(&row->stats, FIELD_WAIT_TOTAL) / MS(1),
				     stats_field(&row->stats, FIELD_BLAME) / MS(1));
	return text;
}

TEST(top_blames_the_present_holder_and_settles_by_shares)
{
	struct result latest[3] = { [0 ... 2] = { .keys = KEY_OWNER | KEY_TYPE } }, whole = {};
	struct accrual accrual = {};

	request.keys = KEY_OWNER;
	simulate();
	add_wait(1, 0x10, MS(1000));
	waits->wait.owner.id = 7;
	refresh(&accrual, &latest[0], &whole);
	EXPECT_STREQ("7:1000/1000 ", by_owner(&latest[0]));

	waits->age_ns = MS(5000);
	waits->wait.owner.id = 8;
	refresh(&accrual, &latest[1], &whole);
	EXPECT_STREQ("8:4000/4000 ", by_owner(&latest[1]));

	/* No look saw the holder with the largest share. */
	nr_waits = 0;
	add_holder(&latest[2], 7, 0, MS(1500));
	add_holder(&latest[2], 8, 0, MS(500));
	add_holder(&latest[2], 9, MS(6000), MS(4000));
	refresh(&accrual, &latest[2], &whole);
	EXPECT_STREQ("7:0/500 8:0/0 9:1000/500 ", by_owner(&latest[2]));
	EXPECT_STREQ("7:0/1500 8:0/500 9:6000/4000 ", by_owner(&whole));
}

TEST(time_shown_as_unknown_goes_to_the_task_that_releases)
{
	struct result latest[2] = { [0 ... 1] = { .keys = KEY_OWNER | KEY_TYPE } }, whole = {};
	struct accrual accrual = {};

	request.keys = KEY_OWNER;
	simulate();
	add_wait(1, 0x10, MS(1000));
	waits->wait.owner.id = LOCKSTAT_TASK_UNKNOWN;
	refresh(&accrual, &latest[0], &whole);
	nr_waits = 0;
	add_holder(&latest[1], 7, MS(1200), MS(1200));
	refresh(&accrual, &latest[1], &whole);
	EXPECT_STREQ("7:200/200 ", by_owner(&latest[1]));
	EXPECT_STREQ("7:1200/1200 ", by_owner(&whole));
}

TEST_HARNESS_MAIN
