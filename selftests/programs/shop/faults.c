// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "locks.h"

#define ROUNDS 40
#define WAREHOUSE_SIZE (32 << 20)

static _Atomic bool is_over;
static _Atomic pid_t porter;

/* Each change holds mmap_lock for as long as it takes to go through the pages. */
static void *run_painter(void *warehouse)
{
	for (int i = 0; !is_over; i++)
		mprotect(warehouse, WAREHOUSE_SIZE, i % 2 ? PROT_READ : PROT_NONE);
	return NULL;
}

/* The kernel is the first to touch each futex. */
static FRAME void *run_porter(void *pages)
{
	porter = own_tid();
	for (int i = 0; i < ROUNDS; i++)
		REQUIRE(!syscall(SYS_futex, pages + i * getpagesize(), FUTEX_WAIT_PRIVATE, 0,
				 NULL));
	return NULL;
}

static void *map_small_pages(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(pages != MAP_FAILED);
	madvise(pages, size, MADV_NOHUGEPAGE);
	return pages;
}

void play_faults(const char *unused)
{
	void *warehouse = memset(map_small_pages(WAREHOUSE_SIZE), 1, WAREHOUSE_SIZE);
	void *pages = map_small_pages(ROUNDS * getpagesize());

	await_cue();
	start_thread("painter", run_painter, warehouse);
	start_thread("porter", run_porter, pages);
	WAIT_UNTIL(porter);
	for (int i = 0; i < ROUNDS; i++) {
		await_sleep(porter);
		REQUIRE(syscall(SYS_futex, pages + i * getpagesize(), FUTEX_WAKE_PRIVATE, 1) == 1);
	}
	is_over = true;
	tell("%d", ROUNDS);
}
