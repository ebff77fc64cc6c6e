// SPDX-License-Identifier: GPL-2.0
/* What why says of the locks of a process's memory. */
#include <sys/mman.h>
#include <sys/wait.h>

#include "why.h"
#include "lib/affinity.h"
#include "lib/populator.h"

#define MONITORED_BYTES (128 * MIB)
#define FORKERS 12
#define AREAS 4
#define PAGES_PER_AREA 512
/* Not the spinlock inside it. Without BTF its name is where it lies: after one pointer. */
#define ANON_VMA_LOCK \
	(kernel_has("btf") ? HEADING "anon_vma\\.rwsem[: ]" : HEADING "&anon_vma\\+0x8[: ]")
#define ANON_VMA_ROWS (kernel_has("btf") ? "symbol=anon_vma.rwsem" : "symbol=&anon_vma+0x8")

static pid_t service;

/* clang-format off */
FIXTURE(memory) { };
/* clang-format on */

FIXTURE_SETUP(memory)
{
	module_load("lockstat", "");
}

FIXTURE_TEARDOWN(memory)
{
	actors_end();
}

static void grow_and_map(void)
{
	map_memory(MONITORED_BYTES, MAP_POPULATE);
	for (;;) {
		map_and_unmap_page();
		actor_step();
	}
}

static void watch_memory(void)
{
	for (;;) {
		read_proc(service, "smaps_rollup");
		actor_step();
	}
}

TEST_F(memory, a_monitor_holds_up_the_process_that_it_reads)
{
	const char *lock;

	if (access("/proc/self/smaps_rollup", F_OK))
		SKIP(return, "this kernel has no smaps_rollup");
	service = actor_start("service", grow_and_map);
	actors_await_ready(1);
	actor_start("monitor", watch_memory);
	actors_await_ready(2);

	lock = screen_paragraph(screen_after(20, "-a"), "mmap_lock");
	EXPECT_SAYS(lock, "mmap_lock of [^.]*service\\[%d]", service);
	EXPECT_SAYS(lock, "Readers held it.* monitor" SENTENCE "show_smaps_rollup");
	EXPECT_SAYS(lock, WAITS("service"));
}

TEST_F(memory, the_chain_leads_past_a_queued_writer_to_a_reader)
{
	struct populator populator;
	const char *stuck;

	PLAY_UNTIL(populator = populator_stall_ps(), populator.ps, OVERTAKEN);

	stuck = screen_paragraph(screen_after(0, "-p %d", populator.ps), STUCK);
	EXPECT_SAYS(stuck, "mmap_lock of [^.]*populator\\[%d]", populator.pid);
	EXPECT_SAYS(stuck, "ps\\[%d]", populator.ps);
	if (kernel_has("last_reader")) {
		EXPECT_SAYS(stuck, "writer mapper\\[%d].*[Rr]eader.*populator\\[%d]",
			    populator.mapper, populator.pid);
	} else {
		EXPECT_SAYS(stuck, "writer mapper\\[%d].*No holder was seen", populator.mapper);
	}
}

/* A stalled virtual CPU makes the others spin on whatever it holds, and two make no queue there. */
static void keep_to_two_cpus(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	CPU_SET(1, &cpus);
	REQUIRE(!sched_setaffinity(0, sizeof(cpus), &cpus));
}

/* The tracepoints see a writer only once it stops spinning, as it does to let this one run. */
static void wake_often(void)
{
	pin_to(actor_number);
	for (;;)
		usleep(500);
}

static void fork_for_ever(void)
{
	keep_to_two_cpus();
	for (;;) {
		pid_t child = fork();

		if (!child)
			_exit(0);
		REQUIRE(waitpid(child, NULL, 0) == child);
		actor_step();
	}
}

/* Each area has an anon_vma, whose lock every fork and exit takes once for each of its pieces. */
static void map_areas_in_pieces(void)
{
	size_t page = getpagesize();
	char *area = map_memory(AREAS * PAGES_PER_AREA * page, 0);

	for (int i = 0; i < AREAS; i++, area += PAGES_PER_AREA * page) {
		/* The gaps keep it apart from its neighbours. */
		REQUIRE(!munmap(area, page) && !munmap(area + (PAGES_PER_AREA - 1) * page, page));
		area[page] = 1;
		for (int piece = 2; piece < PAGES_PER_AREA; piece += 2)
			REQUIRE(!mprotect(area + piece * page, page, PROT_READ));
	}
}

TEST_F(memory, a_fork_storm_is_one_lock_and_one_command)
{
	const char *screen;
	json_object *rows;

	if (kernel_has("lock_stat"))
		SKIP(return, "this kernel's checks make such forks take minutes");
	map_areas_in_pieces();
	actors_start(2, "ticker", wake_often);
	actors_start(FORKERS, "stormer", fork_for_ever);
	actors_await_ready(FORKERS);

	screen = screen_after(2, "-a");
	EXPECT_EQ(1, screen_count(screen, ANON_VMA_LOCK));
	EXPECT_SAYS(screen_paragraph(screen, ANON_VMA_LOCK), WAITS("stormer"));

	/* The standing capture has seen the same storm. */
	actors_end();
	EXPECT_LT(1, rows_count(reader_json(reader_run("-l --json")), "%s", ANON_VMA_ROWS));
	rows = reader_json(reader_run("--by name --json"));
	EXPECT_EQ(1, rows_count(rows, "%s", ANON_VMA_ROWS));
	EXPECT_EQ(1, rows_count(reader_json(reader_run("--by comm --json")), "comm=stormer"));
}

TEST_HARNESS_MAIN
