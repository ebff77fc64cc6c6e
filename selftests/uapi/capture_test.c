// SPDX-License-Identifier: GPL-2.0
/* The life of a private capture, through the ioctls: in order, out of order and all at once. */
#include "lib/facts.h"
#include "lib/harness.h"
#include "lib/known.h"

#define PRIVATE LOCKSTAT_CAPTURE_PRIVATE
#define RACERS 4
#define RACE_STEPS 60
#define GENERATIONS 300
#define STARTS 10

FIXTURE(capture)
{
	int fd;
	struct lockstat_config config;
};

FIXTURE_SETUP(capture)
{
	load_modules("");
	self->fd = device_open();
	self->config = device_config(LOCKSTAT_KEY_LOCK, 16);
	device_only_known(&self->config);
}

FIXTURE_TEARDOWN(capture)
{
	close(self->fd);
}

#define CONFIGURE() device_ioctl(self->fd, LOCKSTAT_IOC_CONFIGURE, &self->config)
#define CONTROL(request) device_control(self->fd, LOCKSTAT_IOC_##request, PRIVATE)

TEST_F(capture, nothing_works_before_configure)
{
	struct lockstat_snapshot snapshot = { .size = sizeof(snapshot) };
	struct lockstat_status status = { .size = sizeof(status) };

	EXPECT_EQ(-ENODATA, CONTROL(START));
	EXPECT_EQ(-ENODATA, CONTROL(STOP));
	EXPECT_EQ(-ENODATA, CONTROL(RESET));
	EXPECT_EQ(-ENODATA, device_ioctl(self->fd, LOCKSTAT_IOC_STATUS, &status));
	EXPECT_EQ(-ENODATA, device_ioctl(self->fd, LOCKSTAT_IOC_SNAPSHOT, &snapshot));
}

TEST_F(capture, counts_only_while_it_runs)
{
	struct lockstat_status status;

	ASSERT_EQ(0, CONFIGURE());
	ASSERT_EQ(0, known_time_out(1));
	/* Neither a second start nor a second stop does anything. */
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(0, CONTROL(START));
	EXPECT_EQ(LOCKSTAT_STATUS_RUNNING, device_status(self->fd, PRIVATE).flags);
	EXPECT_EQ(2, device_captures());
	ASSERT_EQ(0, known_time_out(2));
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(0, CONTROL(STOP));
	EXPECT_EQ(1, device_captures());

	status = device_status(self->fd, PRIVATE);
	ASSERT_EQ(0, known_time_out(4));
	EXPECT_EQ(0, status.flags);
	EXPECT_EQ(2, status.waits);
	EXPECT_EQ(status.duration_ns, device_status(self->fd, PRIVATE).duration_ns);

	ASSERT_EQ(0, CONTROL(START));
	ASSERT_EQ(0, known_time_out(8));
	EXPECT_EQ(2 + 8, device_waits(self->fd, 0, 0));
}

TEST_F(capture, configure_replaces_only_a_stopped_capture)
{
	ASSERT_EQ(0, CONFIGURE());
	ASSERT_EQ(0, CONTROL(START));
	ASSERT_EQ(0, known_time_out(1));
	EXPECT_EQ(-EBUSY, CONFIGURE());
	EXPECT_EQ(1, device_waits(self->fd, 0, 0));
	ASSERT_EQ(0, CONTROL(STOP));
	EXPECT_EQ(0, CONFIGURE());
	EXPECT_EQ(0, device_waits(self->fd, 0, 0));
}

TEST_F(capture, clear_empties_one_table_and_reset_all)
{
	self->config.tables[1] = (struct lockstat_table_config){ LOCKSTAT_KEY_THREAD, 16 };
	ASSERT_EQ(0, CONFIGURE());
	ASSERT_EQ(0, CONTROL(START));
	ASSERT_EQ(0, known_time_out(1));
	EXPECT_EQ(1, device_waits(self->fd, 0, LOCKSTAT_SNAPSHOT_CLEAR));
	ASSERT_EQ(0, known_time_out(2));
	EXPECT_EQ(2, device_waits(self->fd, 0, 0));
	EXPECT_EQ(1 + 2, device_waits(self->fd, 1, 0));

	ASSERT_EQ(0, CONTROL(RESET));
	ASSERT_EQ(0, known_time_out(4));
	EXPECT_EQ(4, device_waits(self->fd, 0, 0));
	EXPECT_EQ(4, device_waits(self->fd, 1, 0));
	EXPECT_EQ(4, device_status(self->fd, PRIVATE).waits);
}

TEST_F(capture, places_run_out_but_never_the_standing_one)
{
	int fds[LOCKSTAT_MAX_CAPTURES - 1];

	ASSERT_EQ(0, device_control(self->fd, LOCKSTAT_IOC_STOP, LOCKSTAT_CAPTURE_STANDING));
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = device_start(&self->config);
	EXPECT_EQ(0, CONFIGURE());
	EXPECT_EQ(-EBUSY, CONTROL(START));
	EXPECT_EQ(0, device_control(self->fd, LOCKSTAT_IOC_START, LOCKSTAT_CAPTURE_STANDING));
	ASSERT_EQ(0, known_time_out(1));

	close(fds[0]);
	ASSERT_EQ(0, CONTROL(START));
	ASSERT_EQ(0, known_time_out(2));
	EXPECT_EQ(2, device_waits(self->fd, 0, 0));
	for (size_t i = 1; i < ARRAY_SIZE(fds); i++)
		EXPECT_EQ(1 + 2, device_waits(fds[i], 0, 0));
}

struct racer {
	pthread_t thread;
	int fd;
	struct lockstat_config config;
	unsigned int seed;
};

/* Another thread's snapshot may have shrunk what there is to map. */
static void snapshot_and_touch(int fd)
{
	struct lockstat_snapshot snapshot = { .size = sizeof(snapshot) };
	const struct lockstat_row *row;

	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_SNAPSHOT, &snapshot));
	row = mmap(NULL, sizeof(*row), PROT_READ, MAP_SHARED, fd, 0);
	if (row == MAP_FAILED)
		return;
	REQUIRE(row->wait.type == LOCKSTAT_TYPE_SEMAPHORE);
	REQUIRE(!strcmp(device_symbol(fd, row->wait.lock).name, in_kallsyms(KNOWN_TIMEOUT_LOCK)));
	munmap((void *)row, sizeof(*row));
}

static void *race(void *argument)
{
	const unsigned long controls[] = { LOCKSTAT_IOC_START, LOCKSTAT_IOC_STOP,
					   LOCKSTAT_IOC_RESET };
	struct racer *racer = argument;

	for (int step = 0; step < RACE_STEPS; step++) {
		unsigned int choice = rand_r(&racer->seed) % 6;

		REQUIRE(!known_time_out(20));
		if (choice < ARRAY_SIZE(controls))
			REQUIRE(!device_control(racer->fd, controls[choice], PRIVATE));
		else if (choice > ARRAY_SIZE(controls))
			snapshot_and_touch(racer->fd);
		else if (device_ioctl(racer->fd, LOCKSTAT_IOC_CONFIGURE, &racer->config))
			REQUIRE(errno == EBUSY);
		REQUIRE(device_status(racer->fd, PRIVATE).waits <= RACERS * RACE_STEPS * 20);
		REQUIRE(device_info(racer->fd).nr_captures <= 3);
	}
	return NULL;
}

TEST_F(capture, threads_race_on_one_file)
{
	int bystander = device_start(&self->config);
	struct racer racers[RACERS];

	ASSERT_EQ(0, CONFIGURE());
	for (int i = 0; i < RACERS; i++) {
		racers[i] = (struct racer){ .fd = self->fd, .config = self->config, .seed = i };
		ASSERT_EQ(0, pthread_create(&racers[i].thread, NULL, race, &racers[i]));
	}
	for (int i = 0; i < RACERS; i++)
		pthread_join(racers[i].thread, NULL);
	EXPECT_EQ(RACERS * RACE_STEPS * 20, device_waits(bystander, 0, 0));

	ASSERT_EQ(0, CONTROL(START));
	ASSERT_EQ(0, CONTROL(RESET));
	ASSERT_EQ(0, known_time_out(5));
	EXPECT_EQ(5, device_waits(self->fd, 0, 0));
	EXPECT_EQ(3, device_captures());
}

static void *wait_once_another_runs(void *captures)
{
	int fd = device_open();

	while (device_info(fd).nr_captures == *(unsigned int *)captures)
		;
	REQUIRE(!known_time_out(1) && !close(fd));
	return NULL;
}

/* Orphans, each the parent of the next, until the descriptor that is returned is closed. */
static int start_lineage(int generations)
{
	int life[2], birth[2];
	char none;

	REQUIRE(!pipe(life) && !pipe(birth));
	if (!fork()) {
		close(life[1]);
		if (fork())
			_exit(0);
		while (--generations && !fork())
			;
		close(birth[1]);
		_exit(read(life[0], &none, 1));
	}
	close(birth[1]);
	REQUIRE(wait(NULL) > 0 && !read(birth[0], &none, 1));
	return life[1];
}

/* Looking for our children in a long lineage is what makes the start take its time. */
TEST_F(capture, is_not_told_as_running_before_it_counts)
{
	unsigned int captures = device_captures();
	int lineage;
	pthread_t thread;

	/* They would keep the device open beyond this test. */
	close(self->fd);
	lineage = start_lineage(GENERATIONS);
	self->fd = device_open();
	self->config.flags = LOCKSTAT_CONFIG_CHILDREN;
	ASSERT_EQ(0, CONFIGURE());
	for (int start = 0; start < STARTS; start++) {
		ASSERT_EQ(0, pthread_create(&thread, NULL, wait_once_another_runs, &captures));
		ASSERT_EQ(0, CONTROL(START));
		pthread_join(thread, NULL);
		ASSERT_EQ(0, CONTROL(STOP));
	}
	EXPECT_EQ(STARTS, device_waits(self->fd, 0, 0));
	close(lineage);
}

static void *make_waits(void *done)
{
	REQUIRE(!known_time_out(20000));
	__atomic_store_n((bool *)done, true, __ATOMIC_RELEASE);
	return NULL;
}

TEST_F(capture, clearing_under_load_loses_no_wait)
{
	pthread_t thread;
	bool done = false;
	__u64 waits = 0;

	ASSERT_EQ(0, CONFIGURE());
	ASSERT_EQ(0, CONTROL(START));
	ASSERT_EQ(0, pthread_create(&thread, NULL, make_waits, &done));
	while (!__atomic_load_n(&done, __ATOMIC_ACQUIRE))
		waits += device_waits(self->fd, 0, LOCKSTAT_SNAPSHOT_CLEAR);
	pthread_join(thread, NULL);
	EXPECT_EQ(20000, waits + device_waits(self->fd, 0, 0));
}

TEST_HARNESS_MAIN
