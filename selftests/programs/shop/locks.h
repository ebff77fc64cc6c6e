/* SPDX-License-Identifier: GPL-2.0 */
/* Each kind of user lock. Taking and releasing are inline, so that their caller is the lock's. */
#ifndef SELFTESTS_SHOP_LOCKS_H
#define SELFTESTS_SHOP_LOCKS_H

#include <fcntl.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <sys/file.h>
#include <sys/syscall.h>

#include "shop.h"

#define LOCK_FILE "/ledger.lock" /* in $TMPDIR, or else in /tmp */

enum lock_kind {
	MUTEX,
	RWLOCK,
	ARENA,
	SEMAPHORE,
	FUTEX,
	FLOCK,
	POSIX_LOCK,
	OFD_LOCK
};

struct lock {
	enum lock_kind kind;
	bool needs_processes;
	bool waiter_reads, holder_reads;
	bool is_timed;
	void *memory;
	int fd;
};

struct lock lock_named(const char *name);
/* Each task has a copy of its own, and calls this first. */
void lock_open(struct lock *lock);

static __always_inline void lock_file(const struct lock *lock, short type)
{
	struct flock range = { .l_type = type, .l_start = 100, .l_len = 10 };

	REQUIRE(!fcntl(lock->fd, lock->kind == OFD_LOCK ? F_OFD_SETLKW : F_SETLKW, &range));
}

static __always_inline void lock_take(struct lock *lock, bool reads)
{
	const struct timespec never = { INT32_MAX };

	switch (lock->kind) {
	case MUTEX:
		REQUIRE(!(lock->is_timed ? pthread_mutex_timedlock(lock->memory, &never) :
					   pthread_mutex_lock(lock->memory)));
		break;
	case RWLOCK:
		REQUIRE(!(reads ? pthread_rwlock_rdlock(lock->memory) :
				  pthread_rwlock_wrlock(lock->memory)));
		break;
	case ARENA:
		/* Too large for the thread's own cache. */
		lock->memory = malloc(4096);
		break;
	case SEMAPHORE:
		REQUIRE(!sem_wait(lock->memory));
		break;
	case FUTEX:
		while (__atomic_exchange_n((int *)lock->memory, 1, __ATOMIC_ACQUIRE))
			syscall(SYS_futex, lock->memory, FUTEX_WAIT_PRIVATE, 1, NULL);
		break;
	case FLOCK:
		REQUIRE(!flock(lock->fd, LOCK_EX));
		break;
	default:
		lock_file(lock, F_WRLCK);
	}
}

static __always_inline void lock_release(struct lock *lock)
{
	switch (lock->kind) {
	case MUTEX:
		REQUIRE(!pthread_mutex_unlock(lock->memory));
		break;
	case RWLOCK:
		REQUIRE(!pthread_rwlock_unlock(lock->memory));
		break;
	case ARENA:
		free(lock->memory);
		break;
	case SEMAPHORE:
		REQUIRE(!sem_post(lock->memory));
		break;
	case FUTEX:
		__atomic_store_n((int *)lock->memory, 0, __ATOMIC_RELEASE);
		syscall(SYS_futex, lock->memory, FUTEX_WAKE_PRIVATE, 1);
		break;
	case FLOCK:
		REQUIRE(!flock(lock->fd, LOCK_UN));
		break;
	default:
		lock_file(lock, F_UNLCK);
	}
}

#endif
