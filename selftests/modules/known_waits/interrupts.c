// SPDX-License-Identifier: GPL-2.0
/*
 * Waits in interrupts. The holder aims one at the waiter's CPU, which the waiter keeps busy: an idle
 * CPU may serve a function call without taking the interrupt.
 */
#include <linux/interrupt.h>
#include <linux/smp.h>

#include "internal.h"
#include "nmi.h"

#define NO_CPU (-1)

static DEFINE_RAW_SPINLOCK(known_softirq_lock);
static DEFINE_RAW_SPINLOCK(known_hardirq_lock);
static DEFINE_RAW_SPINLOCK(known_nmi_lock);
static DEFINE_RAW_SPINLOCK(known_interrupted_lock);

/* How long an interrupt waited, until the waiter collects it. */
static atomic64_t interrupt_ns;
static atomic_t nmi_target = ATOMIC_INIT(NO_CPU);
static struct tasklet_struct tasklet;

/* Behind lockdep's back: it cannot know that the interrupt never comes to the holder's CPU. */
static void hold_unseen(raw_spinlock_t *lock)
{
	preempt_disable();
	arch_spin_lock(&lock->raw_lock);
	known_crowd(&lock->raw_lock);
}

static void release_unseen(raw_spinlock_t *lock)
{
	known_uncrowd(&lock->raw_lock);
	arch_spin_unlock(&lock->raw_lock);
	preempt_enable();
}

#define DEFINE_CONTEXT(name)                                             \
	DEFINE_WAITER(name, SURELY(raw_spin_lock(&known_##name##_lock)), \
		      raw_spin_unlock(&known_##name##_lock))             \
	static void hold_##name(void)                                    \
	{                                                                \
		hold_unseen(&known_##name##_lock);                       \
	}                                                                \
	static void release_##name(void)                                 \
	{                                                                \
		release_unseen(&known_##name##_lock);                    \
	}

/* clang-format off */
DEFINE_CONTEXT(softirq)
DEFINE_CONTEXT(hardirq)
DEFINE_CONTEXT(nmi)
DEFINE_CONTEXT(interrupted)

static void wait_in_interrupt(int (*take)(u64 *ns))
/* clang-format on */
{
	u64 ns;

	take(&ns);
	atomic64_set(&interrupt_ns, ns ?: 1);
}

static void on_softirq(unsigned long unused)
{
	wait_in_interrupt(known_take_softirq);
}

static void raise_tasklet(void *unused)
{
	tasklet_schedule(&tasklet);
}

static void on_hardirq(void *unused)
{
	wait_in_interrupt(known_take_hardirq);
}

static bool on_nmi(void)
{
	int cpu = smp_processor_id();

	if (atomic_cmpxchg(&nmi_target, cpu, NO_CPU) != cpu)
		return false;
	wait_in_interrupt(known_take_nmi);
	return true;
}

static void await_call(struct known_stage *stage, smp_call_func_t call, raw_spinlock_t *lock)
{
	struct task_struct *waiter = known_await_arrival(stage);

	if (!waiter)
		return;
	smp_call_function_single(task_cpu(waiter), call, NULL, false);
	known_await_spinner(&lock->raw_lock);
}

static void await_softirq(struct known_stage *stage)
{
	await_call(stage, raise_tasklet, &known_softirq_lock);
}

static void await_hardirq(struct known_stage *stage)
{
	await_call(stage, on_hardirq, &known_hardirq_lock);
}

/*
 * An NMI stops its CPU wherever it is, perhaps inside a lock that an interrupt of the holder would
 * then spin on for ever. So the holder takes no interrupt until it has let the NMI go.
 */
static void await_nmi(struct known_stage *stage)
{
	struct task_struct *waiter = known_await_arrival(stage);

	if (!waiter)
		return;
	local_irq_disable();
	atomic_xchg(&nmi_target, task_cpu(waiter));
	send_nmi(task_cpu(waiter));
	known_await_spinner(&known_nmi_lock.raw_lock);
}

static void let_nmi_go(void)
{
	preempt_disable();
	release_nmi();
	local_irq_enable();
	preempt_enable();
}

static int be_interrupted(u64 *ns)
{
	known_spin_until(atomic64_read(&interrupt_ns));
	*ns = atomic64_xchg(&interrupt_ns, 0);
	return 0;
}

static void hold_all(void)
{
	hold_interrupted();
	hold_hardirq();
	hold_nmi();
}

static void await_all(struct known_stage *stage)
{
	known_await_spinner(&known_interrupted_lock.raw_lock);
	await_hardirq(stage);
	await_nmi(stage);
}

static void release_all(void)
{
	let_nmi_go();
	release_hardirq();
	release_interrupted();
}

static int wait_under_all(u64 *ns)
{
	int error = known_take_interrupted(ns);

	atomic64_set(&interrupt_ns, 0);
	return error;
}

const struct known_ops known_softirq_ops = {
	.hold = hold_softirq,
	.await = await_softirq,
	.release = release_softirq,
	.wait = be_interrupted,
	.spins = true,
};

const struct known_ops known_hardirq_ops = {
	.hold = hold_hardirq,
	.await = await_hardirq,
	.release = release_hardirq,
	.wait = be_interrupted,
	.spins = true,
};

const struct known_ops known_nmi_ops = {
	.hold = hold_nmi,
	.await = await_nmi,
	.release = let_nmi_go,
	.wait = be_interrupted,
	.spins = true,
};

const struct known_ops known_interrupted_ops = {
	.hold = hold_all,
	.await = await_all,
	.release = release_all,
	.wait = wait_under_all,
	.spins = true,
};

int known_interrupts_init(void)
{
	tasklet_init(&tasklet, on_softirq, 0);
	return catch_nmis();
}

void known_interrupts_exit(void)
{
	release_nmis();
	tasklet_kill(&tasklet);
}
