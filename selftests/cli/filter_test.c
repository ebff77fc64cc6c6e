// SPDX-License-Identifier: GPL-2.0
/* -Y, -L, -S and --min-wait: in the kernel for a private capture, afterwards for the standing one. */
#include "lib/facts.h"
#include "lib/harness.h"
#include "lib/scene.h"

#define SCENE "caller=known_take_*"

FIXTURE(filter)
{
	struct scene scene;
};

FIXTURE_SETUP(filter)
{
	scene_start(&self->scene);
}

FIXTURE_TEARDOWN(filter)
{
	scene_stop(&self->scene);
}

/* How many of the scene's waits pass the filter, on which both kinds of capture must agree. */
static __printf(2, 3) int64_t passing(struct scene *scene, const char *format, ...)
{
	const char *filter = FORMATTED(format);
	struct reader *reader = reader_begin("--json -a %s", filter);
	int64_t waits;

	scene_record(scene);
	waits = rows_waits(reader_json(reader_end(reader)), SCENE);
	REQUIRE(waits == rows_waits(reader_json(reader_run("--json %s", filter)), SCENE));
	return waits;
}

TEST_F(filter, type)
{
	EXPECT_EQ(ALICE_SEMAPHORE, passing(&self->scene, "-Y semaphore"));
	EXPECT_EQ(RT_MUTEX_WAITS, passing(&self->scene, "--type-filter mutex,rtmutex"));
}

TEST_F(filter, type_with_and_without_its_direction)
{
	pid_t waiter = self->scene.bob.waiter_tid;
	struct reader *readers, *both;

	if (!kernel_has("percpu_rwsem_wait"))
		SKIP(return, NO_PERCPU_SLOW_PATH);
	readers = reader_begin("--json --tid %d -Y pcpu-sem:R", waiter);
	both = reader_begin("--json --tid %d -Y percpu-rwsem", waiter);
	ASSERT_EQ(0, known_run(&self->scene.bob, KNOWN_PERCPU_READ, 1));
	ASSERT_EQ(0, known_run(&self->scene.bob, KNOWN_PERCPU_WRITE, 2));
	EXPECT_EQ(1, rows_waits(reader_json(reader_end(readers)), SCENE));
	EXPECT_EQ(1 + 2, rows_waits(reader_json(reader_end(both)), SCENE));
}

TEST_F(filter, lock_by_name)
{
	EXPECT_EQ(RT_MUTEX_WAITS, passing(&self->scene, kernel_has("names_globals") ?
								"-L tasklist_lock,known_rt_mutex" :
								"-L rq_lock,known_rt_mutex"));
}

TEST_F(filter, lock_by_address)
{
	struct scene *scene = &self->scene;

	EXPECT_EQ(ALICE_SEMAPHORE, passing(scene, "-L %#llx", scene->semaphore_address));
	EXPECT_EQ(RT_MUTEX_WAITS, passing(scene, "--lock-filter %016llx", scene->rt_mutex_address));
}

static bool stop_mapping;

static void *map_and_unmap(void *unused)
{
	const size_t size = 1 << 20;

	while (!__atomic_load_n(&stop_mapping, __ATOMIC_RELAXED))
		munmap(mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
			    0),
		       size);
	return NULL;
}

static void wait_for_own_mmap_lock(void)
{
	struct lockstat_config config = device_config(0, 16);
	pid_t self = getpid();
	pthread_t threads[2];
	int fd;

	config.processes = DEVICE_LIST(&self, 1);
	config.roles = 1 << LOCKSTAT_ROLE_MMAP_LOCK;
	fd = device_start(&config);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		REQUIRE(!pthread_create(&threads[i], NULL, map_and_unmap, NULL));
	WAIT_UNTIL(device_status(fd, LOCKSTAT_CAPTURE_PRIVATE).waits);
	__atomic_store_n(&stop_mapping, true, __ATOMIC_RELAXED);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	close(fd);
}

TEST_F(filter, mmap_lock)
{
	struct reader *reader = reader_begin("--json -l -p %d -L mmap_lock", getpid());
	json_object *result;

	wait_for_own_mmap_lock();
	scene_play(&self->scene);
	result = reader_json(reader_end(reader));
	EXPECT_LT(0, rows_waits(result, "symbol=mmap_lock"));
	EXPECT_EQ(rows_waits(result, ""), rows_waits(result, "symbol=mmap_lock"));
}

TEST_F(filter, function_on_the_stack)
{
	EXPECT_EQ(ALICE_SEMAPHORE, passing(&self->scene, "-S _take_sema"));
}

TEST_F(filter, names_as_the_tables_print_them)
{
	struct scene *scene = &self->scene;
	const char *caller;

	EXPECT_EQ(ALICE_SEMAPHORE, passing(scene, "-L 'known_semaphore (semaphore)'"));
	caller = json_text(rows_one(reader_json(reader_run("--json")), "caller=known_take_sema*"),
			   "caller");
	EXPECT_EQ(ALICE_SEMAPHORE, passing(scene, "-S %s", caller));
	EXPECT_EQ(0, passing(scene, "-S known_take_semaphore+0x1"));
}

TEST_F(filter, function_further_out_in_a_view_without_stacks)
{
	struct reader *reader =
		reader_begin("--json -a -t --callstack-filter sys_ioctl %s", self->scene.only);

	scene_play(&self->scene);
	EXPECT_EQ(ALICE_WAITS, rows_waits(reader_json(reader_end(reader)), "comm=alice"));
}

TEST_F(filter, filters_must_all_match)
{
	struct scene *scene = &self->scene;

	EXPECT_EQ(0, passing(scene, "-Y semaphore -L %#llx", scene->rt_mutex_address));
}

TEST_F(filter, min_wait)
{
	struct reader *reader = reader_begin("--json -a --min-wait 20ms");
	json_object *result;

	self->scene.alice.hold_us = 25000;
	ASSERT_EQ(0, known_run(&self->scene.alice, KNOWN_SEMAPHORE, 2));
	ASSERT_EQ(0, known_time_out(1000));
	result = reader_json(reader_end(reader));
	EXPECT_EQ(2, rows_waits(result, "caller=known_take_semaphore+*"));
	/* A wait that gives up at once is long only if the CPU is taken away in the middle. */
	EXPECT_GT(500, rows_waits(result, "caller=" KNOWN_TIMEOUT_CALLER "+*"));
	for (int i = 0; i < rows_count(result, ""); i++)
		EXPECT_LE(20000000,
			  json_number(json_object_array_get_idx(json_at(result, "rows"), i),
				      "wait_min_ns"));
}

TEST_HARNESS_MAIN
