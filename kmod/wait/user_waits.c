// SPDX-License-Identifier: GPL-2.0
#include "capture/running.h"
#include "capture/sharing.h"
#include "hold/handover.h"
#include "hold/user_handover.h"
#include "wait/own_key.h"
#include "wait/user_waits.h"

/* Whoever is woken for one of these goes on to hold it, unless it is a reader. */
#define HELD_TYPES (LOCKSTAT_USER_TYPES & ~BIT(LOCKSTAT_TYPE_FUTEX) & ~BIT(LOCKSTAT_TYPE_CONDVAR))
#define LOCK_KEYS (LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_NAME | LOCKSTAT_KEY_OBJECT)

/* A wait before it has a bed. */
struct arrival {
	const struct lockstat_view *view;
	const struct lockstat_request *request;
	struct lockstat_user_lock lock;
	struct lockstat_sorting sorting;
	struct lockstat_berth berth;
};

static bool is_pi(const struct lockstat_request *request)
{
	return lockstat_futex_operation_is(request->operation, LOCKSTAT_PI_WAITS);
}

/* The thread id that a futex's lock has for its holder at present, or 0. */
u32 lockstat_claimed_holder(const struct lockstat_view *view,
			    const struct lockstat_request *request, struct lockstat_sorting sorting)
{
	if (is_pi(request))
		return lockstat_view_u32(view, request->futex) & FUTEX_TID_MASK;
	if (!sorting.owner_offset)
		return 0;
	return lockstat_view_u32(view, request->futex + sorting.owner_offset);
}

static __always_inline bool is_in_scope(const struct lockstat_capture *capture,
					struct task_struct *task)
{
	if (unlikely(capture->filter.picks_waiters) &&
	    !lockstat_filter_has_task(&capture->filter, task, task_cpu(task)))
		return false;
	return likely(!capture->pid_ns) || task_pid_nr_ns(task, capture->pid_ns);
}

/* A lock's name among the histories. No kernel address is like it. */
static unsigned long queue_of(const struct arrival *arrival, const struct lockstat_stamp *began)
{
	const struct lockstat_user_lock *lock = &arrival->lock;
	u64 name =
		arrival->request->occasion == LOCKSTAT_AT_FUTEX_WAIT ?
			lockstat_mix(lock->object, lock->address - arrival->sorting.futex_offset) :
			lockstat_mix((unsigned long)lock->inode, lock->start);

	return lockstat_queue_name((void *)(name >> 3 << 2), false, began->in_cycles);
}

static __always_inline bool find_lock(struct arrival *arrival, struct lockstat_catalog *catalog)
{
	if (likely(arrival->request->occasion == LOCKSTAT_AT_FUTEX_WAIT)) {
		lockstat_futex_find(&arrival->lock, arrival->view, arrival->request, catalog);
		return true;
	}
	return lockstat_file_lock_find(&arrival->lock, arrival->view, arrival->request, catalog);
}

/* Returns the wait, in a bed that is not yet occupied; or NULL if the capture has no use for it. */
static __always_inline struct lockstat_user_wait *arrive(struct lockstat_capture *capture,
							 struct arrival *arrival, bool is_counted)
{
	struct task_struct *task = arrival->view->task;
	bool is_file_lock = arrival->request->occasion == LOCKSTAT_AT_FILE_LOCK_WAIT;
	bool in_scope = is_in_scope(capture, task);
	bool has_object = in_scope && capture->needs & LOCK_KEYS;
	unsigned long switches = READ_ONCE(task->nvcsw);
	struct lockstat_user_wait *wait;
	u32 stack = 0;

	if (unlikely(!in_scope) && !capture->sharing)
		return NULL;
	is_counted &= in_scope;
	if (unlikely(arrival->request->is_32_bit)) {
		if (is_counted)
			atomic64_inc(&capture->losses[LOCKSTAT_LOSS_32_BIT]);
		return NULL;
	}

	if (likely(in_scope))
		stack = lockstat_user_stack_of(capture->user_stacks, arrival->view,
					       arrival->request);
	arrival->sorting = lockstat_user_lock_sorting(capture, stack, is_file_lock);
	if (!(capture->user_types & BIT(arrival->sorting.type)))
		return NULL;

	arrival->berth = lockstat_berth_of(capture->user_beds, task);
	if (unlikely(!find_lock(arrival, has_object ? capture->catalog : NULL) ||
		     !lockstat_berth_take(&arrival->berth, capture->user_beds))) {
		if (is_counted)
			atomic64_inc(&capture->losses[LOCKSTAT_LOSS_NO_SLOT]);
		return NULL;
	}
	wait = arrival->berth.bed;
	*wait = (struct lockstat_user_wait){
		.bed.epoch = is_counted ? lockstat_running_epoch() : 0,
		.bed.switches = switches,
		.address = arrival->lock.address,
		.object = arrival->lock.object,
		.stack = stack,
		.cpu = task_cpu(task),
		.is_file_lock = is_file_lock,
		.is_in_scope = in_scope,
	};
	lockstat_stamp_set(&wait->bed.began, false);
	if (capture->sharing)
		wait->queue = queue_of(arrival, &wait->bed.began);
	return wait;
}

static struct task_struct *holder_at_begin(struct lockstat_user_wait *wait,
					   const struct arrival *arrival)
{
	const struct lockstat_request *request = arrival->request;
	unsigned int i;

	if (wait->is_file_lock)
		return lockstat_file_lock_holder(arrival->view, request, NULL);
	if (arrival->sorting.type == LOCKSTAT_TYPE_UNSORTED && !is_pi(request)) {
		for (i = 0; i < ARRAY_SIZE(wait->claims); i++)
			wait->claims[i] =
				lockstat_view_u32(arrival->view,
						  request->futex + LOCKSTAT_FIRST_OWNER_OFFSET +
							  i * sizeof(u32));
	}
	return lockstat_futex_holder(&arrival->lock, current,
				     lockstat_claimed_holder(arrival->view, request,
							     arrival->sorting));
}

static noinline void join_history(struct lockstat_sharing *sharing, struct lockstat_user_wait *wait,
				  const struct arrival *arrival)
{
	struct lockstat_histories *histories = &sharing->histories;
	struct task_struct *holder = holder_at_begin(wait, arrival);
	struct lockstat_history *history;

	history = lockstat_user_history_join(histories, wait->queue, holder,
					     lockstat_stamp_ns(&wait->bed.began));
	if (!history)
		return;
	wait->history = history - histories->all + 1;
	lockstat_sharing_help(sharing, history);
}

/* The current task is leaving its CPU, in @request. */
void lockstat_user_wait_begin(const struct lockstat_request *request)
{
	unsigned long indexes = READ_ONCE(lockstat_running.with_user_locks);
	struct lockstat_view view __uninitialized;
	struct arrival arrival __uninitialized;

	if (unlikely(!lockstat_view_open_own(&view)))
		return;
	arrival.view = &view;
	arrival.request = request;
	rcu_read_lock();
	for (; indexes; indexes &= indexes - 1) {
		struct lockstat_capture *capture = lockstat_running_at(__ffs(indexes));
		struct lockstat_user_wait *wait =
			capture && capture->user_beds ? arrive(capture, &arrival, true) : NULL;

		if (!wait)
			continue;
		if (capture->sharing && wait->is_in_scope)
			join_history(capture->sharing, wait, &arrival);
		lockstat_berth_occupy(&arrival.berth, current);
	}
	rcu_read_unlock();
	lockstat_view_close_own();
}

/* For a task that has been asleep since before the capture looked. */
void lockstat_user_wait_adopt(struct lockstat_capture *capture, const struct lockstat_view *view,
			      const struct lockstat_request *request)
{
	struct arrival arrival = { view, request };
	struct lockstat_user_wait *wait = arrive(capture, &arrival, false);
	u64 asleep_ns = task_asleep_ns(view->task);

	if (!wait)
		return;
	wait->earlier_ns = asleep_ns == U64_MAX ? 0 : asleep_ns;
	lockstat_berth_occupy(&arrival.berth, view->task);
}

static enum lockstat_basis basis_of_release(const struct lockstat_user_wait *wait,
					    struct lockstat_sorting sorting)
{
	u32 own_id = task_pid_vnr(current);
	unsigned int i;

	if (sorting.flags & LOCKSTAT_VERDICT_BEHIND_READERS)
		return LOCKSTAT_BASIS_LAST_READER;
	for (i = 0; i < ARRAY_SIZE(wait->claims); i++)
		if (own_id && wait->claims[i] == own_id)
			return LOCKSTAT_BASIS_HELD;
	return LOCKSTAT_BASIS_RELEASED;
}

/* The current task lets go of the lock, and is waking the task that has @wait. */
void lockstat_user_wait_release(struct lockstat_capture *capture, struct lockstat_user_wait *wait)
{
	struct lockstat_histories *histories = &capture->sharing->histories;
	struct lockstat_history *history = lockstat_history_visit(histories, wait->queue);
	struct lockstat_user_release release = {
		.now_ns = lockstat_stamp_ns(&wait->bed.began) +
			  lockstat_stamp_age_ns(&wait->bed.began),
		.is_of_sole_holder = !wait->is_file_lock,
	};

	wait->was_released = true;
	if (!history)
		return;
	release.basis = basis_of_release(wait, lockstat_user_wait_sorting(capture, wait));
	if (capture->needs & LOCKSTAT_KEY_OWNER_USER_STACK)
		release.user_stack =
			lockstat_own_user_stack(capture->user_stacks, LOCKSTAT_AT_USER_RELEASE);
	lockstat_user_history_release(histories, history, &release);
	lockstat_sharing_leave(capture->sharing, history);
}

static __always_inline void describe_lock(struct lockstat_key *key,
					  const struct lockstat_capture *capture,
					  const struct lockstat_user_wait *wait,
					  struct lockstat_sorting sorting)
{
	u64 taker;

	key->type = sorting.type == LOCKSTAT_TYPE_UNSORTED ? lockstat_unsorted_type(wait->stack) :
							     sorting.type;
	key->lock = wait->address - sorting.futex_offset;
	key->name = key->lock;
	key->site = wait->object;
	key->object = wait->object;
	key->user_stack = wait->stack;
	if (!(capture->needs & LOCK_KEYS) || wait->is_file_lock || !wait->stack)
		return;
	taker = lockstat_futex_taker_id(key->lock, key->site);
	if (unlikely(!lockstat_catalog_has(capture->catalog, taker)))
		lockstat_catalog_add_user_stack(capture->catalog, taker, wait->stack);
}

/* Fills in the type, the lock and the user stack. Interrupts are off. */
void lockstat_describe_user_lock(struct lockstat_key *key, const struct lockstat_capture *capture,
				 const struct lockstat_user_wait *wait,
				 struct lockstat_sorting sorting)
{
	describe_lock(key, capture, wait, sorting);
}

/* It may give up before any release, and have been unsorted when the lock named its holder. */
static void name_holder_late(struct lockstat_histories *histories, struct lockstat_history *history,
			     const struct lockstat_user_wait *wait, struct lockstat_sorting sorting,
			     struct task_struct *task)
{
	const struct lockstat_user_lock lock = {};
	size_t index = (sorting.owner_offset - LOCKSTAT_FIRST_OWNER_OFFSET) / sizeof(u32);
	struct task_struct *holder;

	if (index >= ARRAY_SIZE(wait->claims))
		return;
	holder = lockstat_futex_holder(&lock, task, wait->claims[index]);
	if (holder)
		lockstat_user_history_fill_in(histories, history, holder,
					      lockstat_stamp_ns(&wait->bed.began));
}

static __always_inline void count_unowned(struct lockstat_tallies *tallies,
					  const struct lockstat_key *key, u64 ns)
{
	/* The view by caller. */
	if (tallies->shapes == BIT(LOCKSTAT_BY_BOTH_STACKS))
		lockstat_shape_count(tallies, LOCKSTAT_BY_BOTH_STACKS, key,
				     (struct lockstat_cost){ ns }, lockstat_bucket(ns));
	else
		lockstat_tallies_count_unowned(tallies, key, ns, 0);
}

static __always_inline void count_wait(struct lockstat_capture *capture,
				       const struct lockstat_user_wait *wait,
				       struct lockstat_sorting sorting, struct task_struct *task,
				       struct lockstat_history *history, u64 ns)
{
	struct lockstat_tallies **shelf, *tallies;
	/* Only the fields that the capture needs are read, and the rest are many. */
	struct lockstat_ended_wait ended __uninitialized;
	struct lockstat_key *key = &ended.key;

	describe_lock(key, capture, wait, sorting);
	key->cpu = wait->cpu;
	lockstat_describe_no_stack(key, capture->stack_depth);
	lockstat_describe_sleeper(key, task, capture);

	tallies = lockstat_take_tallies(capture->cpus, &shelf);
	/* With the tallies in hand; see lockstat_capture_reset(). */
	if (wait->bed.epoch >= READ_ONCE(capture->first_epoch)) {
		if (capture->sharing) {
			ended.span = (struct lockstat_span){ wait->queue,
							     lockstat_stamp_ns(&wait->bed.began),
							     ns, task->pid };
			ended.spin_ns = 0;
			ended.epoch = wait->bed.epoch;
			lockstat_sharing_count(capture->sharing, tallies, history, &ended);
		} else if (tallies) {
			count_unowned(tallies, key, ns);
		}
	}
	if (tallies)
		lockstat_shelve(shelf, tallies);
}

/* A waiter that has not joined may still take the lock from under those that have. */
static noinline void pass_lock_on(struct lockstat_sharing *sharing,
				  const struct lockstat_user_wait *wait,
				  struct lockstat_sorting sorting, struct task_struct *task, u64 ns)
{
	struct lockstat_history *history = lockstat_history_visit(&sharing->histories, wait->queue);
	bool takes = HELD_TYPES & BIT(sorting.type) && !(sorting.flags & LOCKSTAT_VERDICT_READER);

	if (!history)
		return;
	lockstat_user_history_pass_on(&sharing->histories, history, takes ? task : NULL,
				      lockstat_stamp_ns(&wait->bed.began) + ns);
	lockstat_sharing_leave(sharing, history);
}

/* @task is about to run, and the bed at @berth is its own. The caller frees that. */
void lockstat_user_wait_end(struct lockstat_capture *capture, const struct lockstat_berth *berth,
			    struct task_struct *task)
{
	const struct lockstat_user_wait *wait = berth->bed;
	struct lockstat_sorting sorting = lockstat_user_wait_sorting(capture, wait);
	u64 ns = lockstat_stamp_age_ns(&wait->bed.began);
	struct lockstat_sharing *sharing = capture->sharing;
	struct lockstat_history *history =
		wait->history ? &sharing->histories.all[wait->history - 1] : NULL;

	rcu_read_lock();
	if (history && !wait->was_released)
		name_holder_late(&sharing->histories, history, wait, sorting, task);
	if (unlikely(!lockstat_berth_is_current(berth, task))) {
		/* It has run unseen, on a CPU that was not yet online. */
		if (wait->bed.epoch >= READ_ONCE(capture->first_epoch))
			atomic64_inc(&capture->losses[LOCKSTAT_LOSS_NO_END]);
	} else if (wait->bed.epoch && capture->user_types & BIT(sorting.type) &&
		   ns >= capture->min_wait_ns) {
		count_wait(capture, wait, sorting, task, history, ns);
	}
	if (wait->was_released)
		pass_lock_on(sharing, wait, sorting, task, ns);
	if (history)
		lockstat_sharing_leave(sharing, history);
	rcu_read_unlock();
}
