// SPDX-License-Identifier: GPL-2.0
/*
 * The stack of an owner that is running. Only its own CPU can take that, and the CPU may be stuck
 * with interrupts off. So nobody waits long for the answer, and the question outlives its asker.
 */
#include <linux/delay.h>
#include <linux/smp.h>

#include "arch/generation.h"
#include "base/memory.h"
#include "dev/running_stack.h"
#include "key/owner.h"

#define PATIENCE_NS (2 * NSEC_PER_MSEC)
#define SWITCH_NS (50 * NSEC_PER_USEC)
#define MAX_INTERRUPTS 16

/* An owner is interrupted once for all of its lock's waiters. */
struct lockstat_interrupts {
	unsigned int cpu; /* on which the request began */
	u64 arrival_ns; /* of its task there, on that CPU's scheduler clock */
	unsigned int count;
	struct interrupt {
		u64 lock;
		pid_t owner;
		lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES]; /* none if it did not answer */
	} all[MAX_INTERRUPTS];
};

struct question {
	bool is_open; /* the rest is then the other CPU's */
	void *lock;
	enum lockstat_type type;
	pid_t owner;
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
};

static struct question question;
static DEFINE_MUTEX(asker_lock);

static bool still_holds(void)
{
	struct task_struct *owner;

	rcu_read_lock();
	owner = lockstat_owner(question.lock, question.type) ?:
			lockstat_last_reader(question.lock, question.type);
	rcu_read_unlock();
	return owner == current && current->pid == question.owner;
}

static void answer(void *unused)
{
	if (still_holds())
		lockstat_interrupted_stack(question.frames, LOCKSTAT_MAX_FRAMES);
	smp_store_release(&question.is_open, false); /* after the frames */
}

static call_single_data_t call = { .func = answer };

static bool is_open(void)
{
	return smp_load_acquire(&question.is_open); /* see answer() */
}

static bool ask(const struct lockstat_key *key, pid_t owner, unsigned int cpu)
{
	u64 deadline_ns = ktime_get_ns() + PATIENCE_NS;

	question = (struct question){
		.is_open = true,
		.lock = (void *)lockstat_lock_address(key->lock),
		.type = key->type,
		.owner = owner,
	};
	if (smp_call_function_single_async(cpu, &call))
		WRITE_ONCE(question.is_open, false);
	while (is_open() && ktime_get_ns() < deadline_ns)
		cpu_relax();
	return !is_open() && question.frames[0];
}

static void take_stack(lockstat_frame_t *frames, const struct lockstat_key *key,
		       struct lockstat_runner runner)
{
	/* Waiting here would be a wait for a lock, and be counted. */
	if (!mutex_trylock(&asker_lock))
		return;
	if (!is_open() && ask(key, runner.pid, runner.cpu))
		memcpy(frames, question.frames, sizeof(question.frames));
	mutex_unlock(&asker_lock);
}

/* For one request of the calling task, which frees it with lockstat_free(). */
struct lockstat_interrupts *lockstat_interrupts_create(void)
{
	struct lockstat_interrupts *interrupts = lockstat_alloc(sizeof(*interrupts));
	const struct sched_entity *self = &current->se;

	if (!interrupts)
		return NULL;
	local_irq_disable();
	interrupts->cpu = smp_processor_id();
	interrupts->arrival_ns =
		self->exec_start - (self->sum_exec_runtime - self->prev_sum_exec_runtime);
	local_irq_enable();
	return interrupts;
}

/* A sampler that wakes up may itself have pushed the owner off its CPU. */
bool lockstat_made_way_for_us(struct task_struct *owner,
			      const struct lockstat_interrupts *interrupts)
{
	return interrupts && task_cpu(owner) == interrupts->cpu &&
	       READ_ONCE(owner->se.exec_start) + SWITCH_NS >= interrupts->arrival_ns;
}

/* @key has the wait's type and lock, and gets the owner's stack if its CPU answers. */
void lockstat_interrupt_owner(struct lockstat_key *key, struct lockstat_runner runner,
			      struct lockstat_interrupts *interrupts)
{
	struct interrupt *interrupt = interrupts->all, *end = interrupt + interrupts->count;

	while (interrupt < end && (interrupt->lock != key->lock || interrupt->owner != runner.pid))
		interrupt++;
	if (interrupt == interrupts->all + MAX_INTERRUPTS)
		return;
	if (interrupt == end) {
		interrupts->count++;
		interrupt->lock = key->lock;
		interrupt->owner = runner.pid;
		take_stack(interrupt->frames, key, runner);
	}
	if (!interrupt->frames[0])
		return;

	memcpy(key->owner_frames, interrupt->frames, sizeof(key->owner_frames));
	key->owner_origin = LOCKSTAT_ORIGIN_INTERRUPT;
	key->owner_generation = lockstat_frames_generation(key->owner_frames, LOCKSTAT_MAX_FRAMES);
}

void lockstat_running_stacks_exit(void)
{
	while (is_open())
		msleep(20);
	/* For the end of answer(), which runs with interrupts off. */
	synchronize_rcu();
}
