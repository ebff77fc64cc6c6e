// SPDX-License-Identifier: GPL-2.0
/* What a recorder has to describe: waits of four types, by many tasks, on locks that have paths. */
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/sched/signal.h>

#include "batches.h"
#include "mingle.h"
#include "native.h"

#define FIRST_DESCRIPTOR 100
#define MAX_FILES 64
/* Each has two call sites, which makes 32 stacks for every way to take a lock. */
#define FORKS 5
/* So far apart that a sampled capture takes them for few. */
#define SPARSE_PAUSE_MS 4

enum way {
	BY_MUTEX,
	BY_READING,
	BY_WRITING,
	NR_WAYS
};

struct turn {
	struct file *file;
	enum way way;
	u32 hold_us;
};

static u32 pick(u64 *random, u32 count)
{
	*random = *random * 6364136223846793005ULL + 1442695040888963407ULL;
	return reciprocal_scale(*random >> 32, count);
}

/* Told that others are ahead, the slow path queues, finds the lock free and takes it. */
static noinline void spin_on(struct file *file)
{
	struct qspinlock *lock = &file_inode(file)->i_lock.rlock.raw_lock;

	preempt_disable();
	native_queued_spin_lock_slowpath(lock, _Q_LOCKED_VAL | _Q_PENDING_VAL);
	native_queued_spin_unlock(lock);
	preempt_enable();
}

static noinline void take_turn(const struct turn *turn)
{
	struct inode *inode = file_inode(turn->file);

	spin_on(turn->file);
	if (turn->way == BY_MUTEX) {
		mutex_lock(&turn->file->f_pos_lock);
		usleep_range(turn->hold_us, turn->hold_us + 1);
		mutex_unlock(&turn->file->f_pos_lock);
	} else if (turn->way == BY_READING) {
		inode_lock_shared(inode);
		usleep_range(turn->hold_us, turn->hold_us + 1);
		inode_unlock_shared(inode);
	} else {
		inode_lock(inode);
		usleep_range(turn->hold_us, turn->hold_us + 1);
		inode_unlock(inode);
	}
}

/* The bits of @route below its highest choose the call sites. The nops keep those apart. */
static noinline void take_turn_by(const struct turn *turn, u32 route)
{
	if (route == 1) {
		take_turn(turn);
	} else if (route & 1) {
		take_turn_by(turn, route >> 1);
		asm volatile("nop");
	} else {
		take_turn_by(turn, route >> 1);
		asm volatile("nop; nop");
	}
}

/* Takes turns at locks picked at random, until a signal comes. */
int mingle(const struct pace *pace)
{
	unsigned long period = msecs_to_jiffies(pace->period_ms);
	struct file *files[MAX_FILES];
	u64 random = current->pid;
	u32 count = 0;

	while (count < MAX_FILES && (files[count] = fget(FIRST_DESCRIPTOR + count)))
		count++;
	if (!count)
		return -EBADF;

	while (!signal_pending(current)) {
		struct turn turn;

		turn.file = files[pick(&random, count)];
		turn.way = pick(&random, NR_WAYS);
		turn.hold_us = 1 + pick(&random, pace->hold_us);
		take_turn_by(&turn, BIT(FORKS) | pick(&random, BIT(FORKS)));
		if (period)
			schedule_timeout_interruptible(period - jiffies % period);
	}
	while (count--)
		fput(files[count]);
	return -EINTR;
}

/* Returns how far @meter advances in the median wait. Adds the waits it made to @waits. */
s64 measure_sparse_waits(u64 (*meter)(void), u64 *waits)
{
	struct file *file = fget(FIRST_DESCRIPTOR);
	u64 ticks[BATCHES], start;
	int i;

	if (!file)
		return -EBADF;
	for (i = 0; i < BATCHES; i++) {
		msleep(SPARSE_PAUSE_MS);
		start = meter();
		spin_on(file);
		ticks[i] = meter() - start;
	}
	fput(file);
	*waits += BATCHES;
	return batches_median(ticks, 1);
}
