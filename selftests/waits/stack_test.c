// SPDX-License-Identifier: GPL-2.0
/* The cached stack walk gives what the kernel's unwinder gives. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "lib/facts.h"
#include "lib/harness.h"

#define COUNTS "/sys/kernel/debug/stack_check/"
#define THREADS 4
#define ROUNDS 25

static char *read_count(const char *path)
{
	static char text[4097];
	int fd = open(path, O_RDONLY);
	ssize_t length = read(fd, text, sizeof(text) - 1);

	REQUIRE(length > 0);
	text[length] = '\0';
	close(fd);
	return text;
}

#define count(name) atol(read_count(COUNTS name))

static void map_memory(void)
{
	const size_t size = 16 * 4096;
	char *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(memory != MAP_FAILED);
	memset(memory, 1, size);
	munmap(memory, size);
}

static void create_file(void)
{
	char path[] = "/tmp/stack_test.XXXXXX";
	int fd = mkstemp(path);

	REQUIRE(fd >= 0 && write(fd, path, sizeof(path)) > 0);
	close(fd);
	unlink(path);
}

static void hear_from_child(void)
{
	char byte = 0;
	int ends[2];
	pid_t child;

	REQUIRE(!pipe(ends));
	child = fork();
	REQUIRE(child >= 0);
	if (!child) {
		/* The timer's interrupt is part of the workload. */
		usleep(100);
		_exit(write(ends[1], &byte, 1) != 1);
	}
	REQUIRE(read(ends[0], &byte, 1) == 1 && waitpid(child, NULL, 0) == child);
	close(ends[0]);
	close(ends[1]);
}

static void *work(void *unused)
{
	for (int i = 0; i < ROUNDS; i++) {
		map_memory();
		create_file();
		hear_from_child();
	}
	return NULL;
}

static void run_workload(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		REQUIRE(!pthread_create(&threads[i], NULL, work, NULL));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

TEST(cached_walk_agrees_with_the_unwinder)
{
	module_load("stack_check", "");
	run_workload();
	/* Once more, after another module's coming and going has emptied the cache. */
	module_load("lockstat", "");
	module_unload("lockstat");
	run_workload();

	TH_LOG("%ld stacks, %ld from the cache in tasks and %ld in interrupts", count("walks"),
	       count("cached_walks"), count("cached_interrupt_walks"));
	EXPECT_EQ(0, count("mismatches"))
	TH_LOG("ours, the kernel's:\n%s", read_count(COUNTS "first_mismatch"));
	EXPECT_GT(count("walks"), 0);
	/* x86's frame pointers do without the cache. */
	if (kernel_has("x86") && !kernel_has("orc")) {
		EXPECT_EQ(0, count("cached_walks") + count("cached_interrupt_walks"));
		return;
	}
	EXPECT_GT(count("cached_walks") + count("cached_interrupt_walks"), count("walks") * 3 / 4);
	EXPECT_GT(count("cached_interrupt_walks"), 0);
}

TEST(cache_can_be_turned_off)
{
	module_load("stack_check", "stack_cache=0");
	run_workload();

	EXPECT_GT(count("walks"), 0);
	EXPECT_EQ(0, count("cached_walks") + count("cached_interrupt_walks"));
	EXPECT_EQ(0, count("mismatches"));
}

TEST_HARNESS_MAIN
