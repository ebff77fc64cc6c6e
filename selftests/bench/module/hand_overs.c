// SPDX-License-Identifier: GPL-2.0
/* A mutex that threads take in turns. Each finds it held, and sleeps through the whole queue. */
#include <linux/mutex.h>
#include <linux/slab.h>

#include "batches.h"
#include "crew.h"

/* Every thread has a turn in every batch. */
#define BATCH_HAND_OVERS CREW_MAX
/* A kernel thread's own stack is shorter than a system call's, and so is cheaper to save. */
#define FURTHER_FRAMES 10

/* Like most locks, the mutex is somewhere inside a slab object. */
struct relay {
	struct crew crew;
	struct mutex lock;
	struct batches batches;
	struct task_struct *holder; /* the latest */
	unsigned int arrivals;
	unsigned int sleeps;
};

/* Returns false after this thread's last. */
static noinline bool take_turn(struct relay *relay)
{
	unsigned long switches = current->nvcsw;
	struct task_struct *previous;
	bool more;

	/* The holder runs only once this thread sleeps, and so has filled the queue. */
	if (++relay->arrivals >= relay->crew.size)
		wake_up_process(relay->holder);
	mutex_lock(&relay->lock);
	relay->sleeps += current->nvcsw != switches;
	more = batches_count_turn(&relay->batches);

	previous = relay->holder;
	relay->holder = current;
	if (previous)
		wake_up_process(previous);
	crew_sleep();
	mutex_unlock(&relay->lock);
	if (relay->crew.finished == relay->crew.size - 1)
		return false;

	/* Until the first waiter has the mutex, or this thread would steal it back. */
	crew_sleep();
	if (!more)
		wake_up_process(relay->holder);
	return more;
}

static noinline void take_turns_below(struct relay *relay, unsigned int frames)
{
	if (frames)
		take_turns_below(relay, frames - 1);
	else
		while (take_turn(relay))
			;
	barrier(); /* or the call is a jump, and leaves no frame */
}

static void take_turns(struct crew *crew)
{
	take_turns_below(container_of(crew, struct relay, crew), FURTHER_FRAMES);
}

/* It takes one thread more than @waiters, to hold the mutex. Adds the waits it made to @waits. */
s64 measure_hand_overs(unsigned int waiters, u64 (*meter)(void), u64 *waits)
{
	struct relay *relay;
	s64 ret;

	if (!waiters)
		return -EINVAL;
	relay = kzalloc(sizeof(*relay), GFP_KERNEL);
	if (!relay)
		return -ENOMEM;
	mutex_init(&relay->lock);
	relay->batches.meter = meter;
	relay->batches.size = BATCH_HAND_OVERS;

	ret = crew_run(&relay->crew, waiters + 1, take_turns);
	/* Only the very first turn may find the mutex free. */
	if (!ret && relay->sleeps != relay->batches.turns - 1)
		ret = -EAGAIN;
	*waits += relay->sleeps;
	ret = ret ?: batches_median(relay->batches.ticks, BATCH_HAND_OVERS);
	kfree(relay);
	return ret;
}
