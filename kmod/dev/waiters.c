// SPDX-License-Identifier: GPL-2.0
/*
 * Copying the open waits for user space. This has to work on a machine that is
 * stuck, so it waits for no lock beyond those of allocation: it reads the slots
 * as they change, and drops a wait that ended meanwhile.
 */
#include "app/user_stacks.h"
#include "base/memory.h"
#include "dev/running_stack.h"
#include "dev/waiters.h"
#include "key/describe.h"
#include "key/export.h"
#include "object/hierarchy.h"
#include "wait/objects.h"
#include "wait/sleeps.h"
#include "wait/slots.h"
#include "wait/user_search.h"

/* Room for the waits that begin between counting and copying. */
#define SPARE_RECORDS 64

struct waiter_record {
	struct lockstat_waiter waiter;
	u64 frames[2 * LOCKSTAT_MAX_FRAMES];
};

struct collection {
	const struct lockstat_capture *capture; /* whose filters apply, or NULL */
	struct lockstat_catalog *catalog; /* or NULL */
	struct lockstat_interrupts *interrupts; /* NULL if none is wanted */
	struct lockstat_user_stacks *user_stacks; /* likewise */
	struct lockstat_capture *of_user_locks; /* likewise */
	struct lockstat_user_choice user_choice;
	const struct lockstat_opener *opener;
	u32 hierarchy;
	u64 attributes;
	size_t stride;
	void *records;
	unsigned int count;
	unsigned int capacity;
};

static void describe_stack(struct lockstat_key *key, const struct lockstat_slot *slot,
			   struct task_struct *task)
{
	u32 depth = smp_load_acquire(&slot->stack_depth); /* see lockstat_fill_stack() */

	if (depth)
		memcpy(key->frames, slot->key.frames, depth * sizeof(*key->frames));
	else if (task)
		lockstat_sleeper_stack(task, key->frames, LOCKSTAT_MAX_FRAMES);
	key->generation = lockstat_frames_generation(key->frames, LOCKSTAT_MAX_FRAMES);
}

static void describe_task(struct lockstat_key *key, struct task_struct *task,
			  const struct collection *collection)
{
	struct lockstat_cgroup cgroup = lockstat_task_cgroup(task, collection->hierarchy);

	lockstat_describe_waiter(key, task, lockstat_known_keys());
	key->cgroup = cgroup.id;
	lockstat_make_id_local(&key->thread, collection->opener->pid_ns);
	lockstat_make_id_local(&key->process, collection->opener->pid_ns);
	local_irq_disable();
	if (key->thread.id > 0)
		lockstat_catalog_cgroup(collection->catalog, cgroup);
	local_irq_enable();
}

/* Returns false if the wait is not wanted. */
static bool describe_waiter(struct lockstat_key *key, const struct lockstat_slot *slot,
			    enum lockstat_context context, const struct collection *collection)
{
	struct task_struct *task = NULL;

	if (context == LOCKSTAT_IN_TASK)
		task = lockstat_task_if_alive(READ_ONCE(slot->task));
	describe_stack(key, slot, task);
	key->cpu = task ? task_cpu(task) : READ_ONCE(slot->key.cpu);
	if (collection->capture && !lockstat_filter_match_whole(&collection->capture->filter, key,
								task, LOCKSTAT_MAX_FRAMES))
		return false;

	if (context != LOCKSTAT_IN_TASK)
		lockstat_describe_interrupt(key);
	else if (task) /* or else it is the idle task, whose id is 0 */
		describe_task(key, task, collection);
	if (task && collection->user_stacks)
		key->user_stack = lockstat_user_stack_of_task(collection->user_stacks, task);
	local_irq_disable();
	/* It means nothing unless the wait is still open afterwards. */
	key->object = lockstat_object_of_wait(collection->catalog, key, task);
	local_irq_enable();
	return true;
}

static void describe_cgroups(struct lockstat_key *key, struct task_struct *owner,
			     const struct collection *collection)
{
	struct lockstat_cgroup cgroup = lockstat_task_cgroup(owner, collection->hierarchy);
	struct lockstat_catalog *catalog = collection->catalog;

	key->owner_cgroup = cgroup.id;
	local_irq_disable();
	lockstat_catalog_cgroup(catalog, cgroup);
	if (key->owner_state == LOCKSTAT_OWNER_PREEMPTED)
		key->owner_throttler = lockstat_catalog_cgroup(catalog, lockstat_throttler(owner));
	local_irq_enable();
}

/* @owner may be NULL. */
static void describe_holder(struct lockstat_key *key, struct task_struct *owner, bool is_read_held,
			    const struct collection *collection)
{
	if (owner)
		lockstat_describe_task(&key->owner, owner->pid, owner);
	else
		lockstat_describe_nobody(&key->owner, LOCKSTAT_TASK_UNKNOWN);
	lockstat_make_id_local(&key->owner, collection->opener->pid_ns);
	if (is_read_held)
		lockstat_set_basis(&key->owner, LOCKSTAT_BASIS_READERS);
	lockstat_owner_observe(key, owner);
	if (key->owner.id <= 0)
		return;
	describe_cgroups(key, owner, collection);
	/* One that runs in user space has not saved its registers. */
	if (collection->user_stacks && (key->owner_state != LOCKSTAT_OWNER_RUNNING ||
					(!is_read_held && !lockstat_is_user_type(key->type))))
		key->owner_user_stack = lockstat_user_stack_of_task(collection->user_stacks, owner);
}

static struct lockstat_runner describe_owner(struct lockstat_key *key, void *lock,
					     const struct collection *collection)
{
	bool guesses = collection->attributes & BIT_ULL(LOCKSTAT_ATTR_BASIS) &&
		       lockstat_is_read_held(lock, key->type);
	struct task_struct *owner =
		guesses ? lockstat_last_reader(lock, key->type) : lockstat_owner(lock, key->type);

	describe_holder(key, owner, guesses, collection);
	if (key->owner_state == LOCKSTAT_OWNER_PREEMPTED && !key->owner_throttler &&
	    lockstat_made_way_for_us(owner, collection->interrupts)) {
		key->owner_state = LOCKSTAT_OWNER_RUNNING;
		return (struct lockstat_runner){};
	}
	if (key->owner_state != LOCKSTAT_OWNER_RUNNING || owner == current)
		return (struct lockstat_runner){};
	return (struct lockstat_runner){ owner->pid, task_cpu(owner) };
}

static void add_record(struct collection *collection, const struct lockstat_key *key, u64 age_ns)
{
	struct waiter_record *record =
		collection->records + collection->count++ * collection->stride;

	record->waiter.age_ns = age_ns;
	lockstat_key_export(&record->waiter.wait, record->frames, key, collection->opener);
	lockstat_export_attributes(record + 1, key, NULL, collection->attributes,
				   collection->opener);
}

static void collect(struct lockstat_slot *slot, enum lockstat_context context, void *arg)
{
	struct collection *collection = arg;
	struct lockstat_key key = {};
	struct lockstat_stamp began;
	struct lockstat_runner runner = {};
	bool wanted;
	void *lock;
	u64 age_ns;

	/* See prepare_counts(). A slot that stays undescribed is of a nested wait. */
	if (collection->count == collection->capacity || !smp_load_acquire(&slot->described))
		return;

	/* From before the lock is read, so that what RCU frees is not reused while we look. */
	rcu_read_lock();
	began = slot->began;
	key.type = READ_ONCE(slot->key.type);
	key.lock = READ_ONCE(slot->key.lock);
	key.site = READ_ONCE(slot->key.site);
	lock = (void *)lockstat_lock_address(key.lock);

	wanted = describe_waiter(&key, slot, context, collection);
	if (wanted)
		runner = describe_owner(&key, lock, collection);
	rcu_read_unlock();
	age_ns = lockstat_stamp_age_ns(&began);
	if (collection->capture && age_ns < collection->capture->min_wait_ns)
		wanted = false;

	smp_rmb(); /* all of the above was read while the slot still held this wait */
	if (wanted && smp_load_acquire(&slot->lock) == lock && /* as open_slot() orders them */
	    smp_load_acquire(&slot->described) && /* or the stamp could be of the wait before */
	    READ_ONCE(slot->began.ticks) == began.ticks) {
		if (runner.pid && collection->interrupts)
			lockstat_interrupt_owner(&key, runner, collection->interrupts);
		add_record(collection, &key, age_ns);
	}
	cond_resched();
}

static void collect_sleep(struct lockstat_key *key, struct task_struct *task, u64 age_ns, void *arg)
{
	struct collection *collection = arg;

	if (collection->count == collection->capacity || age_ns < collection->capture->min_wait_ns)
		return;
	describe_task(key, task, collection);
	lockstat_describe_nobody(&key->owner, LOCKSTAT_TASK_UNKNOWN);
	add_record(collection, key, age_ns);
}

static void collect_user_wait(struct lockstat_open_user_wait *wait, void *arg)
{
	struct collection *collection = arg;

	if (collection->count == collection->capacity ||
	    (collection->capture && wait->age_ns < collection->capture->min_wait_ns))
		return;
	wait->key.cpu = task_cpu(wait->task);
	describe_task(&wait->key, wait->task, collection);
	describe_holder(&wait->key, wait->holder, wait->is_read_held, collection);
	add_record(collection, &wait->key, wait->age_ns);
}

static void count_one(struct lockstat_slot *slot, enum lockstat_context context, void *count)
{
	++*(unsigned int *)count;
}

static int collect_all(struct collection *collection, struct lockstat_outbox *outbox)
{
	const struct lockstat_capture *capture = collection->capture;
	bool of_sleeps = capture && capture->flags & LOCKSTAT_CONFIG_SLEEPS;
	unsigned int open = 0;

	if (of_sleeps)
		open = lockstat_sleeps_count_open(capture);
	else
		lockstat_slots_visit_open(count_one, &open);
	if (collection->of_user_locks)
		open += lockstat_user_waits_count(collection->of_user_locks,
						  collection->user_choice, 0);
	/* In a pile-up that is still growing, the oldest waits must not be the ones left out. */
	collection->capacity = open + open / 4 + SPARE_RECORDS;
	collection->records =
		lockstat_outbox_prepare(outbox, collection->capacity * collection->stride);
	if (IS_ERR(collection->records))
		return PTR_ERR(collection->records);

	if (of_sleeps)
		lockstat_sleeps_visit_open(capture, collect_sleep, collection);
	else
		lockstat_slots_visit_open(collect, collection);
	if (collection->of_user_locks)
		lockstat_user_waits_visit(collection->of_user_locks, collection->user_choice,
					  collect_user_wait, collection);
	return 0;
}

/* Puts the open waits in @outbox. @capture is the file's own, and is NULL if it has none. */
int lockstat_waiters_take(struct lockstat_waiters *request, struct lockstat_capture *capture,
			  const struct lockstat_opener *opener, struct lockstat_outbox *outbox)
{
	u64 attributes = request->attributes.wanted & LOCKSTAT_WAITER_ATTRIBUTES;
	struct collection collection = {
		.capture = request->flags & LOCKSTAT_WAITERS_FILTERED ? capture : NULL,
		.catalog = capture ? capture->catalog : NULL,
		.of_user_locks = request->user_types ? capture : NULL,
		.user_choice = { request->user_types, request->flags & LOCKSTAT_WAITERS_FILTERED },
		.opener = opener,
		.hierarchy = request->hierarchy,
		.attributes = attributes,
		.stride = sizeof(struct waiter_record) + lockstat_attributes_size(attributes),
	};
	int ret;

	if (request->flags & LOCKSTAT_WAITERS_USER_STACKS)
		collection.user_stacks = capture->user_stacks;
	if (request->flags & LOCKSTAT_WAITERS_SEARCH)
		lockstat_user_waits_search(capture);
	if (request->flags & LOCKSTAT_WAITERS_INTERRUPT) {
		collection.interrupts = lockstat_interrupts_create();
		if (!collection.interrupts)
			return -ENOMEM;
	}
	ret = collect_all(&collection, outbox);
	lockstat_free(collection.interrupts);
	if (ret)
		return ret;

	request->attributes.offset = sizeof(struct waiter_record);
	request->waiters = (struct lockstat_records){
		.length = collection.count * collection.stride,
		.count = collection.count,
		.stride = collection.stride,
		.frames_offset = offsetof(struct waiter_record, frames),
	};
	lockstat_outbox_publish(outbox, request->waiters.length);
	return 0;
}
