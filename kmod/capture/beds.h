/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a sleep is kept from one context switch to the next. It is written as its task leaves the
 * CPU, and read as that comes back; the scheduler orders the two. Unlike slots, beds come and go
 * with whoever wants the sleeps, and any task may free one.
 */
#ifndef LOCKSTAT_CAPTURE_BEDS_H
#define LOCKSTAT_CAPTURE_BEDS_H

#include <linux/hash.h>
#include <linux/sched.h>

#include "arch/clock.h"

#define LOCKSTAT_ROOM_BEDS 15

/* What each kind of sleep begins with. */
struct lockstat_bed {
	struct lockstat_stamp began;
	unsigned long epoch;
	/* The task's voluntary ones, with this. If it has more, it has run unseen. */
	unsigned long switches;
};

/* For the tasks whose address hashes here. */
struct lockstat_room {
	unsigned long taken; /* bit N: bed N */
	struct task_struct *tasks[LOCKSTAT_ROOM_BEDS]; /* each set once its bed is */
} ____cacheline_aligned;

struct lockstat_beds {
	unsigned int bits; /* of a room's index */
	size_t stride;
	void *beds;
	struct lockstat_room rooms[];
};

/* One bed, and the way to it. */
struct lockstat_berth {
	struct lockstat_room *room;
	unsigned long unseen; /* of its taken beds, by lockstat_berth_next() */
	unsigned int number;
	void *bed;
};

/* @bed is a copy, and @task is alive until it returns. It is called under rcu_read_lock(). */
typedef void lockstat_bed_visitor(void *bed, struct task_struct *task, void *arg);

struct lockstat_beds *lockstat_beds_alloc(unsigned int nr_rooms, size_t stride);
size_t lockstat_beds_bytes(const struct lockstat_beds *beds);
void lockstat_beds_clear(struct lockstat_beds *beds);
void lockstat_beds_visit(struct lockstat_beds *beds, void *copy, lockstat_bed_visitor *visit,
			 void *arg);

static __always_inline struct lockstat_berth lockstat_berth_of(struct lockstat_beds *beds,
							       const struct task_struct *task)
{
	struct lockstat_room *room = &beds->rooms[hash_ptr(task, beds->bits)];

	return (struct lockstat_berth){ room, READ_ONCE(room->taken) };
}

static __always_inline void lockstat_berth_set(struct lockstat_berth *berth,
					       const struct lockstat_beds *beds,
					       unsigned int number)
{
	berth->number = number;
	berth->bed = beds->beds +
		     ((berth->room - beds->rooms) * LOCKSTAT_ROOM_BEDS + number) * beds->stride;
}

/* Moves on to the next of @task's beds. All but one are left over from sleeps whose end was missed. */
static __always_inline bool lockstat_berth_next(struct lockstat_berth *berth,
						const struct lockstat_beds *beds,
						const struct task_struct *task)
{
	while (berth->unseen) {
		unsigned int number = __ffs(berth->unseen);

		berth->unseen &= berth->unseen - 1;
		/* See lockstat_berth_occupy(). */
		if (smp_load_acquire(&berth->room->tasks[number]) == task) {
			lockstat_berth_set(berth, beds, number);
			return true;
		}
	}
	return false;
}

static __always_inline bool lockstat_berth_is_current(const struct lockstat_berth *berth,
						      const struct task_struct *task)
{
	return ((const struct lockstat_bed *)berth->bed)->switches == READ_ONCE(task->nvcsw);
}

/* Returns false if the room is full. Otherwise fill in the bed, and then occupy it. */
static __always_inline bool lockstat_berth_take(struct lockstat_berth *berth,
						const struct lockstat_beds *beds)
{
	unsigned int number;

	do {
		number = ffz(READ_ONCE(berth->room->taken));
		if (unlikely(number == LOCKSTAT_ROOM_BEDS))
			return false;
	} while (unlikely(test_and_set_bit_lock(number, &berth->room->taken)));
	lockstat_berth_set(berth, beds, number);
	return true;
}

static __always_inline void lockstat_berth_occupy(const struct lockstat_berth *berth,
						  struct task_struct *task)
{
	/* Whoever finds the task finds its sleep. */
	smp_store_release(&berth->room->tasks[berth->number], task);
}

static __always_inline void lockstat_berth_free(const struct lockstat_berth *berth)
{
	WRITE_ONCE(berth->room->tasks[berth->number], NULL);
	clear_bit_unlock(berth->number, &berth->room->taken);
}

#endif
