// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <malloc.h>
#include <sys/mman.h>

#include "locks.h"

#define SHARED_OFFSET 64

static pthread_rwlock_t catalog_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t urgent_lock;
static sem_t till_sem;
static int door_futex;

static int open_lock_file(void)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s" LOCK_FILE, getenv("TMPDIR") ?: "/tmp");
	fd = open(path, O_RDWR | O_CREAT, 0600);
	REQUIRE(fd >= 0);
	return fd;
}

/* Each call gives another address for the same memory. */
static void *map_shared_mutex(void)
{
	int fd = open_lock_file();
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	REQUIRE(page != MAP_FAILED && !ftruncate(fd, getpagesize()));
	return page + SHARED_OFFSET;
}

static void *init_mutex(pthread_mutex_t *mutex, int sharing, int protocol)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, sharing);
	pthread_mutexattr_setprotocol(&attributes, protocol);
	REQUIRE(!pthread_mutex_init(mutex, &attributes));
	return mutex;
}

struct lock lock_named(const char *name)
{
	const struct {
		const char *name;
		struct lock lock;
	} all[] = {
		{ "mutex", { MUTEX, .memory = &ledger_lock } },
		{ "timed", { MUTEX, .is_timed = true, .memory = &ledger_lock } },
		{ "heap", { MUTEX, .memory = calloc(1, sizeof(pthread_mutex_t)) } },
		{ "pi",
		  { MUTEX, .memory = init_mutex(&urgent_lock, PTHREAD_PROCESS_PRIVATE,
						PTHREAD_PRIO_INHERIT) } },
		{ "shared", { MUTEX, .needs_processes = true } },
		{ "forked",
		  { MUTEX, .needs_processes = true,
		    .memory = init_mutex(shared_page(), PTHREAD_PROCESS_SHARED,
					 PTHREAD_PRIO_NONE) } },
		{ "writers", { RWLOCK, .memory = &catalog_lock } },
		{ "reader", { RWLOCK, .waiter_reads = true, .memory = &catalog_lock } },
		{ "writer", { RWLOCK, .holder_reads = true, .memory = &catalog_lock } },
		{ "arena", { ARENA } },
		{ "sem", { SEMAPHORE, .memory = &till_sem } },
		{ "futex", { FUTEX, .memory = &door_futex } },
		{ "flock", { FLOCK, .needs_processes = true } },
		{ "posix", { POSIX_LOCK, .needs_processes = true } },
		{ "ofd", { OFD_LOCK, .needs_processes = true } },
	};
	size_t i = 0;

	while (i < ARRAY_SIZE(all) && strcmp(all[i].name, name))
		i++;
	REQUIRE(i < ARRAY_SIZE(all) && !sem_init(&till_sem, 0, 1));
	if (all[i].lock.kind == ARENA)
		REQUIRE(mallopt(M_ARENA_MAX, 1));
	if (all[i].lock.kind == MUTEX && !all[i].lock.memory)
		init_mutex(map_shared_mutex(), PTHREAD_PROCESS_SHARED, PTHREAD_PRIO_NONE);
	return all[i].lock;
}

void lock_open(struct lock *lock)
{
	if (lock->memory)
		return;
	if (lock->kind == MUTEX) {
		/* So that processes which have just forked disagree on the address. */
		for (pid_t i = getpid() % 8; i >= 0; i--)
			lock->memory = map_shared_mutex();
	} else if (lock->needs_processes) {
		lock->fd = open_lock_file();
	}
}
