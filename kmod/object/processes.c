// SPDX-License-Identifier: GPL-2.0
/* The process or thread that a struct belongs to. The pid table has the last word on each. */
#include <linux/hash.h>
#include <linux/sched/signal.h>

#include "key/describe.h"
#include "key/task.h"
#include "object/peek.h"
#include "object/sketch.h"

#define HINT_BITS 10
#define SEARCH_STEPS 512

/* By the address of a struct that does not point to its process, which process to try first. */
static pid_t hints[1 << HINT_BITS];
/* Where the last search gave up, and when. */
static pid_t search_from;
static unsigned long search_failed_at = INITIAL_JIFFIES;

static void sketch_task(struct lockstat_sketch *sketch, enum lockstat_object_kind kind,
			struct task_struct *task)
{
	sketch->facts.kind = kind;
	lockstat_describe_task(&sketch->facts.task, task->pid, task);
	sketch->identity = task->start_time;
}

void lockstat_sketch_process(struct lockstat_sketch *sketch, struct task_struct *task)
{
	sketch_task(sketch, LOCKSTAT_OBJECT_PROCESS, lockstat_leader_of(task));
	sketch->facts.task.id = task->tgid;
}

static bool sketch_if_found(struct lockstat_sketch *sketch, struct task_struct *task)
{
	if (task)
		lockstat_sketch_process(sketch, task);
	return task;
}

/* A kernel thread only borrows an mm. */
static bool uses(struct task_struct *task, const void *part)
{
	return task && (rcu_access_pointer(task->sighand) == part ||
			(READ_ONCE(task->mm) == part && !(task->flags & PF_KTHREAD)));
}

/* Interrupts are off, so it looks at a few hundred, and after a failure rests for a tick. */
static struct task_struct *search(const void *part)
{
	struct task_struct *task = lockstat_find_task(READ_ONCE(search_from));
	unsigned int steps;

	if (time_is_after_eq_jiffies(READ_ONCE(search_failed_at)))
		return NULL;
	/* Only leaders are on the list. */
	if (!task || !thread_group_leader(task))
		task = &init_task;
	for (steps = 0; steps < SEARCH_STEPS; steps++) {
		task = next_task(task);
		if (uses(task, part))
			return task;
	}
	WRITE_ONCE(search_from, task->pid);
	WRITE_ONCE(search_failed_at, jiffies);
	return NULL;
}

static struct task_struct *task_using(const void *part)
{
	pid_t *hint = &hints[hash_ptr(part, HINT_BITS)];
	struct task_struct *task =
		uses(current, part) ? current : lockstat_find_task(READ_ONCE(*hint));

	if (!uses(task, part))
		task = search(part);
	if (task && READ_ONCE(*hint) != task->tgid)
		WRITE_ONCE(*hint, task->tgid);
	return task;
}

/* The owner goes first, because a child of vfork() uses its parent's. */
bool lockstat_sketch_mm(struct lockstat_sketch *sketch, const struct mm_struct *mm, bool is_certain)
{
	struct task_struct *task = NULL;

#ifdef CONFIG_MEMCG
	task = lockstat_task_if_alive(lockstat_peek_pointer(mm->owner));
#endif
	if (!uses(task, mm))
		task = is_certain || uses(current, mm) ? task_using(mm) : NULL;
	return sketch_if_found(sketch, task);
}

bool lockstat_sketch_sighand(struct lockstat_sketch *sketch, const struct sighand_struct *sighand)
{
	return sketch_if_found(sketch, task_using(sighand));
}

bool lockstat_sketch_signals(struct lockstat_sketch *sketch, const struct signal_struct *signals)
{
	struct list_head *first = lockstat_peek_pointer(signals->thread_head.next);
	struct task_struct *task =
		lockstat_task_if_alive(container_of(first, struct task_struct, thread_node));

	return task && task->signal == signals && sketch_if_found(sketch, task);
}

bool lockstat_sketch_thread(struct lockstat_sketch *sketch, struct task_struct *task)
{
	if (!lockstat_task_if_alive(task))
		return false;
	sketch_task(sketch, LOCKSTAT_OBJECT_THREAD, task);
	return true;
}
