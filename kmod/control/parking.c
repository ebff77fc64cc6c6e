// SPDX-License-Identifier: GPL-2.0
/*
 * Private captures that belong to a process and to no file. An open file pins the module, and a
 * program that measures for weeks must not keep it from being unloaded.
 */
#include <linux/sched/signal.h>
#include <linux/workqueue.h>

#include "base/memory.h"
#include "control/control.h"
#include "control/parking.h"

#define PATROL_PERIOD HZ

struct space {
	struct list_head link;
	struct pid *process;
	struct lockstat_account account;
};

static void patrol(struct work_struct *work);

static DEFINE_MUTEX(spaces_lock); /* taken before budget_lock */
static LIST_HEAD(spaces);
/* Not on the module's own queue, whose work a capture that stops may wait for. */
static DECLARE_DELAYED_WORK(patrol_work, patrol);

static struct space *own_space(void)
{
	struct space *space;

	lockdep_assert_held(&spaces_lock);
	list_for_each_entry(space, &spaces, link)
		if (space->process == task_tgid(current))
			return space;
	return NULL;
}

/* It is on no list that others see. */
static void free_space(struct space *space)
{
	if (space->account.capture)
		lockstat_capture_stop(space->account.capture);
	lockstat_account_close(&space->account);
	put_pid(space->process);
	lockstat_free(space);
}

static void free_spaces(struct list_head *list)
{
	struct space *space, *next;

	list_for_each_entry_safe(space, next, list, link)
		free_space(space);
}

/* A first thread that has exited stays for as long as the others run. */
static bool has_exited(struct pid *process)
{
	struct task_struct *leader;
	bool has;

	rcu_read_lock();
	leader = pid_task(process, PIDTYPE_PID);
	has = !leader || (READ_ONCE(leader->exit_state) && thread_group_empty(leader));
	rcu_read_unlock();
	return has;
}

static void patrol(struct work_struct *work)
{
	struct space *space, *next;
	LIST_HEAD(abandoned);

	mutex_lock(&spaces_lock);
	list_for_each_entry_safe(space, next, &spaces, link)
		if (has_exited(space->process))
			list_move(&space->link, &abandoned);
	if (!list_empty(&spaces))
		queue_delayed_work(system_long_wq, &patrol_work, PATROL_PERIOD);
	mutex_unlock(&spaces_lock);
	free_spaces(&abandoned);
}

/* Takes the account's capture for the current process. */
int lockstat_park(struct lockstat_account *account)
{
	struct space *space;

	if (!account->capture)
		return -ENODATA;
	space = lockstat_alloc(sizeof(*space));
	if (!space)
		return -ENOMEM;

	mutex_lock(&spaces_lock);
	if (own_space()) {
		mutex_unlock(&spaces_lock);
		lockstat_free(space);
		return -EBUSY;
	}
	space->process = get_pid(task_tgid(current));
	lockstat_account_move(&space->account, account);
	list_add(&space->link, &spaces);
	queue_delayed_work(system_long_wq, &patrol_work, PATROL_PERIOD);
	mutex_unlock(&spaces_lock);
	return 0;
}

int lockstat_unpark(struct lockstat_account *account)
{
	struct space *space;

	if (account->capture)
		return -EBUSY;

	mutex_lock(&spaces_lock);
	space = own_space();
	if (space)
		list_del(&space->link);
	mutex_unlock(&spaces_lock);
	if (!space)
		return -ENODATA;

	lockstat_account_move(account, &space->account);
	free_space(space);
	return 0;
}

/* No file is open. */
void lockstat_parking_exit(void)
{
	cancel_delayed_work_sync(&patrol_work);
	free_spaces(&spaces);
}
