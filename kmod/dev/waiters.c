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
	const struct lockstat_opener *opener;
	struct waiter_record *records;
	unsigned int count;
	unsigned int capacity;
};

static void make_id_local(struct lockstat_task *task, struct pid_namespace *ns)
{
	lockstat_set_local_id(task, lockstat_local_id(task->id, ns));
}

static void describe_waiter(struct lockstat_key *key, const struct lockstat_slot *slot,
			    enum lockstat_context context, struct pid_namespace *ns)
{
	struct task_struct *task = lockstat_task_if_alive(READ_ONCE(slot->task));
	u32 depth = min_t(u32, READ_ONCE(slot->stack_depth), LOCKSTAT_MAX_FRAMES);

	/* The frames are all there by the time that a capture has prepared its count. */
	if (READ_ONCE(slot->captures) && depth)
		memcpy(key->frames, slot->key.frames, depth * sizeof(*key->frames));
	else if (task)
		lockstat_sleeper_stack(task, key->frames, LOCKSTAT_MAX_FRAMES);

	key->cpu = READ_ONCE(slot->key.cpu);
	if (context != LOCKSTAT_IN_TASK) {
		lockstat_describe_interrupt(key);
	} else if (task) { /* or else it is the idle task, whose id is 0 */
		lockstat_describe_waiter(key, task, lockstat_known_keys());
		make_id_local(&key->thread, ns);
		make_id_local(&key->process, ns);
		key->cpu = task_cpu(task);
	}
}

static void describe_owner(struct lockstat_key *key, void *lock, struct pid_namespace *ns)
{
	struct task_struct *owner = lockstat_owner(lock, key->type);

	lockstat_describe_owner(key, owner);
	make_id_local(&key->owner, ns);
	lockstat_owner_observe(key, owner);
}

static void collect(struct lockstat_slot *slot, enum lockstat_context context, void *arg)
{
	struct collection *collection = arg;
	struct waiter_record *record = &collection->records[collection->count];
	struct lockstat_key key = {};
	struct lockstat_stamp began;
	void *lock;
	u64 age_ns;

	/* See prepare_counts(). A slot that stays undescribed is of a nested wait. */
	if (collection->count == collection->capacity || !smp_load_acquire(&slot->described))
		return;

	began = slot->began;
	key.type = READ_ONCE(slot->key.type);
	key.lock = READ_ONCE(slot->key.lock);
	lock = (void *)lockstat_lock_address(key.lock);

	rcu_read_lock();
	describe_waiter(&key, slot, context, collection->opener->pid_ns);
	describe_owner(&key, lock, collection->opener->pid_ns);
	rcu_read_unlock();
	age_ns = lockstat_stamp_age_ns(&began);

	smp_rmb(); /* all of the above was read while the slot still held this wait */
	if (READ_ONCE(slot->lock) == lock && READ_ONCE(slot->described) &&
	    READ_ONCE(slot->began.ticks) == began.ticks) {
		record->waiter.age_ns = age_ns;
		lockstat_key_export(&record->waiter.wait, record->frames, &key, collection->opener);
		collection->count++;
	}
	cond_resched();
}

static void count_one(struct lockstat_slot *slot, enum lockstat_context context, void *count)
{
	++*(unsigned int *)count;
}

/* Puts the open waits in @outbox, and describes them in @records. */
int lockstat_waiters_take(struct lockstat_records *records, const struct lockstat_opener *opener,
			  struct lockstat_outbox *outbox)
{
	struct collection collection = { .opener = opener, .capacity = SPARE_RECORDS };

	lockstat_slots_visit_open(count_one, &collection.capacity);
	collection.records =
		lockstat_outbox_prepare(outbox, collection.capacity * sizeof(struct waiter_record));
	if (IS_ERR(collection.records))
		return PTR_ERR(collection.records);
	lockstat_slots_visit_open(collect, &collection);

	*records = (struct lockstat_records){
		.length = collection.count * sizeof(struct waiter_record),
		.count = collection.count,
		.stride = sizeof(struct waiter_record),
		.frames_offset = offsetof(struct waiter_record, frames),
	};
	lockstat_outbox_publish(outbox, records->length);
	return 0;
}
