// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/mman.h>

#include "locks.h"

#define GARBAGE_WORDS 64

static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;

/* A task sets its own just before the call in which it is to sleep. */
static _Atomic pid_t *stuck;

static void await_stuck(int index)
{
	WAIT_UNTIL(stuck[index]);
	await_sleep(stuck[index]);
}

static FRAME void *lock_both(void *is_second)
{
	static _Atomic int holders;

	pthread_mutex_lock(is_second ? &stock_lock : &ledger_lock);
	holders++;
	WAIT_UNTIL(holders == 2);
	stuck[!!is_second] = own_tid();
	pthread_mutex_lock(is_second ? &ledger_lock : &stock_lock);
	return NULL;
}

void play_deadlock(const char *unused)
{
	stuck = shared_page();
	await_cue();
	start_thread("cashier", lock_both, NULL);
	start_thread("buyer", lock_both, "");
	await_stuck(0);
	await_stuck(1);
	tell("%d %d", stuck[0], stuck[1]);
	pause();
}

static FRAME void *back_up(void *path)
{
	struct lock file = lock_named("flock");

	lock_open(&file);
	lock_take(&file, false);
	stuck[2] = own_tid();
	close(open(path, O_WRONLY | O_CREAT, 0600));
	pause();
	return NULL;
}

static FRAME void *save_ledger(void *unused)
{
	struct lock file = lock_named("flock");

	lock_open(&file);
	pthread_mutex_lock(&ledger_lock);
	stuck[1] = own_tid();
	lock_take(&file, false);
	return NULL;
}

static FRAME void *read_ledger(void *mutex)
{
	stuck[0] = own_tid();
	pthread_mutex_lock(mutex);
	return NULL;
}

/* The cashier waits for the saver's mutex, and that for the file of "backup", which creates @path. */
void play_chain(const char *path)
{
	stuck = shared_page();
	await_cue();
	start_process("backup", back_up, (void *)path);
	WAIT_UNTIL(stuck[2]);
	start_thread("saver", save_ledger, NULL);
	await_stuck(1);
	start_thread("cashier", read_ledger, &ledger_lock);
	await_stuck(0);
	tell("%d %d %d", stuck[0], stuck[1], stuck[2]);
	pause();
}

/* Its return address and those above it are gone, so it may never return. */
static FRAME void smash_stack(void)
{
	unsigned long *above = __builtin_dwarf_cfa();

#ifdef __aarch64__
	((unsigned long *)__builtin_frame_address(0))[1] = 0x4141414141414141;
#endif
	for (int i = -1; i < GARBAGE_WORDS; i++)
		above[i] = 0x4141414141414141 * (unsigned long)i;
	stuck[0] = own_tid();
	pthread_mutex_lock(&ledger_lock);
	abort();
}

static FRAME void *run_vandal(void *unused)
{
	char room[2 * GARBAGE_WORDS * sizeof(long)];

	__asm__("" : : "r"(room) : "memory");
	smash_stack();
	return NULL;
}

/* @kind is "stack", "unmapped", or the number that the mutex is to have for its owner. */
void play_damage(const char *kind)
{
	pthread_mutex_t *mutex =
		mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	bool is_stack = !strcmp(kind, "stack");

	stuck = shared_page();
	pthread_mutex_lock(&ledger_lock);
	pthread_mutex_lock(mutex);
	if (strtol(kind, NULL, 0))
		mutex->__data.__owner = strtol(kind, NULL, 0);
	await_cue();
	start_thread("cashier", is_stack ? run_vandal : read_ledger, mutex);
	await_stuck(0);
	if (!strcmp(kind, "unmapped"))
		REQUIRE(!munmap(mutex, 1));
	tell("%d", stuck[0]);
	pause();
}
