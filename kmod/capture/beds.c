// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>

#include "base/memory.h"
#include "capture/beds.h"
#include "key/task.h"

static size_t bytes_for(unsigned int bits, size_t stride)
{
	return sizeof(struct lockstat_beds) +
	       ((sizeof(struct lockstat_room) + LOCKSTAT_ROOM_BEDS * stride) << bits);
}

/* @stride is the size of a sleep. lockstat_free() frees them. */
struct lockstat_beds *lockstat_beds_alloc(unsigned int nr_rooms, size_t stride)
{
	unsigned int bits = order_base_2(nr_rooms);
	struct lockstat_beds *beds = lockstat_alloc(bytes_for(bits, stride));

	if (!beds)
		return NULL;
	beds->bits = bits;
	beds->stride = stride;
	beds->beds = &beds->rooms[BIT(bits)];
	return beds;
}

size_t lockstat_beds_bytes(const struct lockstat_beds *beds)
{
	return bytes_for(beds->bits, beds->stride);
}

/* No handler may be using them. */
void lockstat_beds_clear(struct lockstat_beds *beds)
{
	memset(beds->rooms, 0, sizeof(*beds->rooms) << beds->bits);
}

/* Returns the task; or NULL if the bed has no open sleep. */
static struct task_struct *copy_open(struct lockstat_bed *copy, const struct lockstat_berth *berth,
				     size_t stride)
{
	struct task_struct **occupant = &berth->room->tasks[berth->number];
	/* See lockstat_berth_occupy(). */
	struct task_struct *task = lockstat_task_if_alive(smp_load_acquire(occupant));
	unsigned long switches = task ? READ_ONCE(task->nvcsw) : 0;

	if (!task)
		return NULL;
	smp_rmb(); /* the copy is made between two looks that find the same sleep */
	memcpy(copy, berth->bed, stride);
	smp_rmb(); /* likewise */
	if (copy->switches != switches ||
	    smp_load_acquire(occupant) != task || /* if it is back in this bed, we see its switch */
	    READ_ONCE(task->nvcsw) != switches)
		return NULL;
	return task;
}

static void visit_room(struct lockstat_beds *beds, struct lockstat_room *room, void *copy,
		       lockstat_bed_visitor *visit, void *arg)
{
	struct lockstat_berth berth = { room };
	unsigned long taken;

	for (taken = READ_ONCE(berth.room->taken); taken; taken &= taken - 1) {
		struct task_struct *task;

		lockstat_berth_set(&berth, beds, __ffs(taken));
		task = copy_open(copy, &berth, beds->stride);
		if (task)
			visit(copy, task, arg);
	}
}

/* @copy has room for a sleep. The caller keeps @beds from being freed. */
void lockstat_beds_visit(struct lockstat_beds *beds, void *copy, lockstat_bed_visitor *visit,
			 void *arg)
{
	struct lockstat_room *room;

	for (room = beds->rooms; room < beds->rooms + BIT(beds->bits); room++) {
		if (!READ_ONCE(room->taken))
			continue;
		rcu_read_lock();
		visit_room(beds, room, copy, visit, arg);
		rcu_read_unlock();
		cond_resched();
	}
}
