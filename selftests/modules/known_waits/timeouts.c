// SPDX-License-Identifier: GPL-2.0
/* Waits by the thousand: a timeout of zero on a taken semaphore is a wait that needs no holder. */
#include <linux/semaphore.h>
#include <linux/vmalloc.h>

#include "internal.h"

static struct semaphore known_taken_semaphore = __SEMAPHORE_INITIALIZER(known_taken_semaphore, 0);

static noinline __noclone int known_take_timeout(struct semaphore *lock)
{
	if (down_timeout(lock, 0) != -ETIME)
		return -EIO;
	cond_resched();
	return fatal_signal_pending(current) ? -EINTR : 0;
}

int known_time_out(unsigned long count)
{
	int error = 0;

	while (count-- && !error)
		error = known_take_timeout(&known_taken_semaphore);
	return error;
}

int known_time_out_distinct(unsigned long count)
{
	struct semaphore *locks;
	int error = 0;

	if (!count || count > INT_MAX / sizeof(*locks))
		return -EINVAL;
	locks = vmalloc(array_size(count, sizeof(*locks)));
	if (!locks)
		return -ENOMEM;
	while (count-- && !error) {
		sema_init(&locks[count], 1);
		error = down_trylock(&locks[count]) ? -EIO : known_take_timeout(&locks[count]);
	}
	vfree(locks);
	return error;
}
