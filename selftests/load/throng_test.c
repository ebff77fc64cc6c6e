// SPDX-License-Identifier: GPL-2.0
/* Twenty thousand tasks wait at once, and the views by caller and by thread are exact. */
#include <fcntl.h>

#include "lib/facts.h"
#include "pileup.h"

#define THRONG 20000
#define THREADS_MAX "/proc/sys/kernel/threads-max"

FIXTURE(throng)
{
	int threads_max;
};

/* The kernel's own limit is lower on a machine with 2 GiB. */
FIXTURE_SETUP(throng)
{
	self->threads_max = atoi(text_read(open(THREADS_MAX, O_RDONLY | O_CLOEXEC)));
	text_write(THREADS_MAX, "%d", self->threads_max + THRONG);
}

FIXTURE_TEARDOWN(throng)
{
	text_write(THREADS_MAX, "%d", self->threads_max);
}

static int compare_tids(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

/* Of a view by thread in CSV, which the reader prints in far less time than JSON. */
static void expect_one_wait_each(struct __test_metadata *_metadata, const struct reader *reader,
				 pid_t *made)
{
	static pid_t shown[THRONG];
	char *lines = reader->out, *line;
	int rows = 0, waits;

	ASSERT_FALSE(strstr(reader->out, "(other)"));
	while ((line = strtok_r(lines, "\n", &lines))) {
		if (*line == '#')
			continue;
		ASSERT_LT(rows, THRONG);
		ASSERT_EQ(2, sscanf(line, "%d, %d,", &waits, &shown[rows++]));
		ASSERT_EQ(1, waits);
	}
	ASSERT_EQ(THRONG, rows);
	qsort(made, THRONG, sizeof(*made), compare_tids);
	qsort(shown, THRONG, sizeof(*shown), compare_tids);
	EXPECT_EQ(0, memcmp(made, shown, sizeof(shown)));
}

/* It has too few rows for them, but its total must be that of the view by caller. */
static void expect_standing_thread_total(struct __test_metadata *_metadata, int fd,
					 const struct lockstat_status *status)
{
	struct snapshot threads;
	__u32 table = 0;

	while (status->tables[table].keys != LOCKSTAT_KEY_THREAD)
		REQUIRE(++table < LOCKSTAT_MAX_TABLES);
	threads = snapshot_take(fd, LOCKSTAT_CAPTURE_STANDING, table, 0);
	EXPECT_EQ(rows_waits(standing_callers(), ""), snapshot_waits(&threads));
	EXPECT_EQ(status->waits, snapshot_waits(&threads));
}

TEST_F(throng, loses_no_wait)
{
	struct known crowd = { .waiters = THRONG };
	struct reader *callers, *threads;
	struct lockstat_status status;
	static pid_t tids[THRONG];
	int fd;

	if (kernel_has("scans_pinned_tasks"))
		SKIP(return, "this kernel's load balancer locks up on so many pinned tasks");
	load_afresh("");
	fd = device_open();
	callers = reader_begin("-a --json");
	threads = reader_begin(
		"-a -t -M %d -L known_mutex -Y mutex,rt-mutex -x , -F contended -k contended",
		THRONG);
	stay_on_this_cpu();
	ASSERT_EQ(0, known_start_in_burst(&crowd, KNOWN_MUTEX));
	ASSERT_EQ(0, device_control(fd, LOCKSTAT_IOC_STOP, LOCKSTAT_CAPTURE_STANDING));
	for (int i = 0; i < THRONG; i++)
		tids[i] = known_waiter_tid(&crowd, i);
	known_stop(&crowd);

	expect_pile(_metadata, &crowd, capture_result(callers));
	expect_one_wait_each(_metadata, reader_end(threads), tids);
	expect_pile(_metadata, &crowd, standing_callers());
	status = device_status(fd, LOCKSTAT_CAPTURE_STANDING);
	expect_standing_thread_total(_metadata, fd, &status);
}

TEST_HARNESS_MAIN
