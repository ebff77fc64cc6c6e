// SPDX-License-Identifier: GPL-2.0
#include "hold/holder.h"
#include "key/describe.h"
#include "object/catalog.h"

bool lockstat_history_take_turn(struct lockstat_histories *histories,
				struct lockstat_history *history)
{
	if (!lockstat_queue_take_turn(&history->queue)) {
		WRITE_ONCE(history->is_in_doubt, true);
		return false;
	}
	/* No name is better than a wrong one. */
	if (unlikely(READ_ONCE(history->is_in_doubt))) {
		WRITE_ONCE(history->is_in_doubt, false);
		lockstat_history_close_hold(histories, history, history->present.released_ns);
	}
	return true;
}

struct lockstat_history *lockstat_history_enter(struct lockstat_histories *histories,
						unsigned long name, bool *is_first)
{
	struct lockstat_queue *queue =
		lockstat_queue_join(&histories->queues, name, is_first) ?:
			lockstat_queue_claim(&histories->queues, name, is_first);

	if (!queue)
		return NULL;
	*is_first |= READ_ONCE(queue->name) != name;
	return container_of(queue, struct lockstat_history, queue);
}

/* While nobody waited, the lock may have changed hands unseen. */
void lockstat_history_open(struct lockstat_histories *histories, struct lockstat_history *history,
			   unsigned long name, u64 now_ns)
{
	smp_store_release(&history->queue.name, name); /* a visitor reads its type with no turn */
	history->present.start_ns = now_ns;
	lockstat_history_close_hold(histories, history, now_ns);
	lockstat_history_forget(history);
}

static u64 cgroup_of(const struct lockstat_histories *histories, pid_t pid)
{
	struct task_struct *task = current;
	u64 id = 0;

	rcu_read_lock();
	if (pid != current->pid)
		task = lockstat_find_task(pid);
	if (task) {
		struct lockstat_cgroup cgroup = lockstat_task_cgroup(task, histories->hierarchy);

		id = cgroup.id;
		lockstat_catalog_cgroup(histories->catalog, cgroup);
	}
	rcu_read_unlock();
	return id;
}

void lockstat_name_holder(const struct lockstat_histories *histories,
			  struct lockstat_holder *holder, const struct lockstat_task *task,
			  enum lockstat_basis basis)
{
	*holder = (struct lockstat_holder){ .task = *task, .pid = task->id };
	if (histories->pid_ns) {
		rcu_read_lock();
		lockstat_set_local_id(&holder->task,
				      lockstat_local_id(task->id, histories->pid_ns));
		rcu_read_unlock();
	}
	if (histories->wants_cgroups && holder->task.id >= 0)
		holder->cgroup = cgroup_of(histories, task->id);
	lockstat_set_basis(&holder->task, basis);
}
