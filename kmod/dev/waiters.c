// SPDX-License-Identifier: GPL-2.0
/*
 * Copying the open waits for user space. This has to work on a machine that is
 * stuck, so it takes no lock beyond those of allocation: it reads the slots as
 * they change, and drops a wait that ended meanwhile.
 */
#include "dev/waiters.h"
#include "key/describe.h"
#include "key/export.h"
#include "wait/slots.h"

/* Room for the waits that begin between counting and copying. */
#define SPARE_RECORDS 64

struct waiter_record {
	struct lockstat_waiter waiter;
	u64 frames[2 * LOCKSTAT_MAX_FRAMES];
};

struct collection {
	const struct lockstat_capture *capture; /* whose filters apply, or NULL */
	const struct lockstat_opener *opener;
	u64 attributes;
	size_t stride;
	void *records;
	unsigned int count;
	unsigned int capacity;
};

static void make_id_local(struct lockstat_task *task, struct pid_namespace *ns)
{
	lockstat_set_local_id(task, lockstat_local_id(task->id, ns));
}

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

static bool passes_filters(const struct lockstat_capture *capture, const struct lockstat_key *key,
			   struct task_struct *task)
{
	const struct lockstat_filter *filter = &capture->filter;

	return lockstat_filter_match(filter, key, task, key->cpu) &&
	       (!filter->functions.count ||
		lockstat_filter_match_stack(filter, key->frames, LOCKSTAT_MAX_FRAMES));
}

/* Returns false if the wait is not wanted. */
static bool describe_waiter(struct lockstat_key *key, const struct lockstat_slot *slot,
			    enum lockstat_context context, const struct collection *collection)
{
	struct pid_namespace *ns = collection->opener->pid_ns;
	struct task_struct *task = NULL;

	if (context == LOCKSTAT_IN_TASK)
		task = lockstat_task_if_alive(READ_ONCE(slot->task));
	describe_stack(key, slot, task);
	key->cpu = task ? task_cpu(task) : READ_ONCE(slot->key.cpu);
	if (collection->capture && !passes_filters(collection->capture, key, task))
		return false;

	if (context != LOCKSTAT_IN_TASK) {
		lockstat_describe_interrupt(key);
	} else if (task) { /* or else it is the idle task, whose id is 0 */
		lockstat_describe_waiter(key, task, lockstat_known_keys());
		make_id_local(&key->thread, ns);
		make_id_local(&key->process, ns);
	}
	return true;
}

static void describe_owner(struct lockstat_key *key, void *lock,
			   const struct collection *collection)
{
	bool guesses = collection->attributes & BIT_ULL(LOCKSTAT_ATTR_BASIS) &&
		       lockstat_is_read_held(lock, key->type);
	struct task_struct *owner =
		guesses ? lockstat_last_reader(lock, key->type) : lockstat_owner(lock, key->type);

	if (owner)
		lockstat_describe_task(&key->owner, owner->pid, owner);
	else
		lockstat_describe_nobody(&key->owner, LOCKSTAT_TASK_UNKNOWN);
	make_id_local(&key->owner, collection->opener->pid_ns);
	if (guesses)
		lockstat_set_basis(&key->owner, LOCKSTAT_BASIS_READERS);
	lockstat_owner_observe(key, owner);
}

static void add_record(struct collection *collection, const struct lockstat_key *key, u64 age_ns)
{
	struct waiter_record *record =
		collection->records + collection->count++ * collection->stride;

	record->waiter.age_ns = age_ns;
	lockstat_key_export(&record->waiter.wait, record->frames, key, collection->opener);
	lockstat_export_attributes(record + 1, key, NULL, collection->attributes);
}

static void collect(struct lockstat_slot *slot, enum lockstat_context context, void *arg)
{
	struct collection *collection = arg;
	struct lockstat_key key = {};
	struct lockstat_stamp began;
	bool wanted;
	void *lock;
	u64 age_ns;

	/* See prepare_counts(). A slot that stays undescribed is of a nested wait. */
	if (collection->count == collection->capacity || !smp_load_acquire(&slot->described))
		return;

	began = slot->began;
	key.type = READ_ONCE(slot->key.type);
	key.lock = READ_ONCE(slot->key.lock);
	key.site = READ_ONCE(slot->key.site);
	lock = (void *)lockstat_lock_address(key.lock);

	rcu_read_lock();
	wanted = describe_waiter(&key, slot, context, collection);
	if (wanted)
		describe_owner(&key, lock, collection);
	rcu_read_unlock();
	age_ns = lockstat_stamp_age_ns(&began);
	if (collection->capture && age_ns < collection->capture->min_wait_ns)
		wanted = false;

	smp_rmb(); /* all of the above was read while the slot still held this wait */
	if (wanted && READ_ONCE(slot->lock) == lock && READ_ONCE(slot->described) &&
	    READ_ONCE(slot->began.ticks) == began.ticks)
		add_record(collection, &key, age_ns);
	cond_resched();
}

static void count_one(struct lockstat_slot *slot, enum lockstat_context context, void *count)
{
	++*(unsigned int *)count;
}

/* Puts the open waits in @outbox: all, or those that pass the filters of @capture. */
int lockstat_waiters_take(struct lockstat_waiters *request, const struct lockstat_capture *capture,
			  const struct lockstat_opener *opener, struct lockstat_outbox *outbox)
{
	u64 attributes = request->attributes.wanted & LOCKSTAT_WAITER_ATTRIBUTES;
	struct collection collection = {
		.capture = capture,
		.opener = opener,
		.attributes = attributes,
		.stride = sizeof(struct waiter_record) + lockstat_attributes_size(attributes),
	};
	unsigned int open = 0;

	lockstat_slots_visit_open(count_one, &open);
	/* In a pile-up that is still growing, the oldest waits must not be the ones left out. */
	collection.capacity = open + open / 4 + SPARE_RECORDS;
	collection.records =
		lockstat_outbox_prepare(outbox, collection.capacity * collection.stride);
	if (IS_ERR(collection.records))
		return PTR_ERR(collection.records);
	lockstat_slots_visit_open(collect, &collection);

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
