// SPDX-License-Identifier: GPL-2.0
#include "key/task.h"
#include "wait/user_search.h"
#include "wait/user_waits.h"

#define TASKS_BETWEEN_RESTS 256
#define MAX_RESTARTS 8

struct listing {
	struct lockstat_capture *capture;
	struct lockstat_user_choice choice;
	struct lockstat_heir heir;
	lockstat_user_wait_visitor *visit;
	void *arg;
	unsigned long first_epoch;
	u64 count;
};

static bool has_bed(const struct lockstat_capture *capture, struct task_struct *task)
{
	struct lockstat_berth berth = lockstat_berth_of(capture->user_beds, task);

	while (lockstat_berth_next(&berth, capture->user_beds, task))
		if (lockstat_berth_is_current(&berth, task))
			return true;
	return false;
}

/* If the task wakes meanwhile, its bed is of no wait, and is freed at its next turn on a CPU. */
static void adopt_if_waiting(struct lockstat_capture *capture, struct task_struct *task)
{
	struct lockstat_request request;
	struct lockstat_view view;

	/* Once it is off the CPU, our handler has seen it go, or never will. */
	if (!(task_raw_state(task) & TASK_INTERRUPTIBLE) || smp_load_acquire(&task->on_cpu) ||
	    !lockstat_view_open(&view, task))
		return;
	if (lockstat_request_of(&request, task) && !has_bed(capture, task))
		lockstat_user_wait_adopt(capture, &view, &request);
	lockstat_view_close(&view);
}

/* Returns false if it lost its place, because a task went while it let others run. */
static bool search_all(struct lockstat_capture *capture)
{
	struct task_struct *process, *task;
	unsigned int count = 0;
	pid_t pid;

	for_each_process_thread(process, task) {
		adopt_if_waiting(capture, task);
		if (++count % TASKS_BETWEEN_RESTS)
			continue;
		pid = task->pid;
		rcu_read_unlock();
		cond_resched();
		rcu_read_lock();
		if (lockstat_find_task(pid) != task || READ_ONCE(task->group_leader) != process)
			return false;
	}
	return true;
}

void lockstat_user_waits_search(struct lockstat_capture *capture)
{
	unsigned int tries;

	/* Nobody else frees the beds of a stopped capture. */
	if (!lockstat_capture_is_running(capture))
		lockstat_beds_clear(capture->user_beds);
	rcu_read_lock();
	for (tries = 0; tries < MAX_RESTARTS && !search_all(capture); tries++)
		;
	rcu_read_unlock();
}

static bool is_chosen(const struct listing *listing, const struct lockstat_user_wait *wait)
{
	u8 type = lockstat_user_wait_sorting(listing->capture, wait).type;

	/* Outside the scope a futex never gets a type. */
	if (!wait->is_in_scope && (listing->choice.only_in_scope || !wait->is_file_lock))
		return false;
	return listing->choice.types & listing->capture->user_types & BIT(type);
}

static void look_at_lock(struct lockstat_open_user_wait *open, struct listing *listing,
			 struct lockstat_user_wait *wait, const struct lockstat_view *view,
			 const struct lockstat_request *request)
{
	struct lockstat_capture *capture = listing->capture;
	struct lockstat_sorting sorting = lockstat_user_wait_sorting(capture, wait);
	struct lockstat_user_lock lock;

	/* There may have been no room for its sample, or its verdict may have been overwritten. */
	if (sorting.type == LOCKSTAT_TYPE_UNSORTED || wait->is_file_lock) {
		wait->stack = lockstat_user_stack_of(capture->user_stacks, view, request);
		sorting = lockstat_user_wait_sorting(capture, wait);
	}
	if (wait->is_file_lock) {
		if (lockstat_file_lock_find(&lock, view, request, capture->catalog))
			wait->object = lock.object;
		open->holder = lockstat_file_lock_holder(view, request, &listing->heir);
	} else {
		lockstat_futex_find(&lock, view, request, capture->catalog);
		open->holder =
			lockstat_futex_holder(&lock, view->task,
					      lockstat_claimed_holder(view, request, sorting));
		open->is_read_held = sorting.flags & LOCKSTAT_VERDICT_BEHIND_READERS;
	}
	lockstat_describe_user_lock(&open->key, capture, wait, sorting);
}

/* Returns false if the task has left the wait. */
static bool look_at_wait(struct lockstat_open_user_wait *open, struct listing *listing,
			 struct lockstat_user_wait *wait)
{
	struct lockstat_request request;
	struct lockstat_view view;
	bool is_open;

	if (!lockstat_view_open(&view, open->task))
		return false;
	is_open = lockstat_request_of(&request, open->task) &&
		  (request.occasion == LOCKSTAT_AT_FILE_LOCK_WAIT) == wait->is_file_lock;
	if (is_open)
		look_at_lock(open, listing, wait, &view, &request);
	lockstat_view_close(&view);

	smp_rmb(); /* all of that was read while it still slept */
	/* The scheduler counts a switch before it clears this. */
	return is_open && !smp_load_acquire(&open->task->on_cpu) &&
	       READ_ONCE(open->task->nvcsw) == wait->bed.switches;
}

static void list_one(void *bed, struct task_struct *task, void *arg)
{
	struct lockstat_open_user_wait open = { .task = task };
	struct lockstat_user_wait *wait = bed;
	struct listing *listing = arg;

	if (!is_chosen(listing, wait) || !look_at_wait(&open, listing, wait))
		return;
	if (listing->heir.pid == LOCKSTAT_TASK_UNKNOWN) {
		lockstat_file_lock_find_heir(&listing->heir);
		open.holder = listing->heir.pid ? lockstat_find_task(listing->heir.pid) : NULL;
	}
	open.age_ns = wait->earlier_ns + lockstat_stamp_age_ns(&wait->bed.began);
	if (is_chosen(listing, wait))
		listing->visit(&open, listing->arg);
}

static void count_one(void *bed, struct task_struct *task, void *arg)
{
	const struct lockstat_user_wait *wait = bed;
	struct listing *listing = arg;

	listing->count += wait->bed.epoch >= listing->first_epoch && is_chosen(listing, wait);
}

static void visit_beds(struct listing *listing, lockstat_bed_visitor *visit)
{
	struct lockstat_user_wait copy;

	lockstat_beds_visit(listing->capture->user_beds, &copy, visit, listing);
}

void lockstat_user_waits_visit(struct lockstat_capture *capture, struct lockstat_user_choice choice,
			       lockstat_user_wait_visitor *visit, void *arg)
{
	visit_beds(&(struct listing){ capture, choice, .visit = visit, .arg = arg }, list_one);
}

/* With a @first_epoch of 0, also those that will not be counted. */
u64 lockstat_user_waits_count(struct lockstat_capture *capture, struct lockstat_user_choice choice,
			      unsigned long first_epoch)
{
	struct listing listing = { capture, choice, .first_epoch = first_epoch };

	visit_beds(&listing, count_one);
	return listing.count;
}
