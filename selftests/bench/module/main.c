// SPDX-License-Identifier: GPL-2.0
/*
 * Measures what a wait costs, with whatever tool is attached. Meant for QEMU's -icount, where a
 * TSC tick is an instruction. The waits of this file run through the kernel's own slow paths but
 * never block, so all that varies between two measurements is the tool.
 *
 * In /sys/kernel/debug/lockstat_bench:
 *   spinlock, sleeping	read: ticks per wait, in all and inside contention_end
 *   mutex, uncontended	read: the same for a mutex's slow path and its fast path
 *   hand_overs		read: the same for a mutex that threads take in turns
 *   hand_over_waiters	write: how many of them are in its queue
 *   sparse		read: the same for waits that are far apart, on a file's spinlock
 *   sparse_long		read: the same for such waits that last long enough to be sampled
 *   mingle		read: contend with other readers for the locks of files, until killed
 *   mingle_hold_us	write: for how long at most they hold one
 *   mingle_period_ms	write: how often they take one; 0 for all the time
 *   wake_up		read: ticks per wake-up that has nothing to do with a lock
 *   switch		read: ticks per context switch, and per uninterruptible sleep
 *   scattered		read: ticks per wait, over a whole run on locks picked at random
 *   scattered_locks	write: among how many
 *   waits		read: how many waits were made since this was last written
 *   distinct		write N: wait once on each of N different locks
 */

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/semaphore.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/timex.h>
#include <linux/tracepoint.h>
#include <linux/vmalloc.h>

#include "batches.h"
#include "crew.h"
#include "mingle.h"
#include "native.h"

#define BATCH_WAITS 32
#define MAX_DISTINCT (1 << 22)
#define MUTEX_HAS_WAITERS 1

/* Enough that the first sight of each lock, which is dearer, is a small part of a run. */
#define RUN_WAITS 200000
/* About 20 ms: several timer ticks, in which work that the last waits left behind gets done. */
#define SETTLE_STEPS 4000
#define STEP_LOOPS 1000
/* Of at least two instructions each, which makes over 100 us. */
#define SLOW_LOOPS 55000

/* Like most locks, it is somewhere inside a slab object. */
struct guarded {
	u64 before[8];
	struct semaphore held;
	u64 after[8];
};

/* @run returns how far @meter advances per wait, or an error. */
struct workload {
	s64 (*run)(const struct workload *workload, u64 (*meter)(void));
	void (*wait)(void);
};

static struct dentry *directory;
static struct tracepoint *end_tracepoint, *waking_tracepoint;
static u64 waits;
static u32 scattered_locks = 1;
static u32 hand_over_waiters = 2;
static struct pace pace;

static struct qspinlock bench_spinlock;
static struct semaphore bench_semaphore = __SEMAPHORE_INITIALIZER(bench_semaphore, 0);
static DEFINE_MUTEX(bench_mutex);

/* Ticks spent between the first and the last probe on contention_end. */
static u64 end_ticks;

/* Told that others are ahead, the slow path queues, finds the lock free and takes it. */
static noinline void wait_on_spinlock(void)
{
	preempt_disable();
	native_queued_spin_lock_slowpath(&bench_spinlock, _Q_LOCKED_VAL | _Q_PENDING_VAL);
	native_queued_spin_unlock(&bench_spinlock);
	preempt_enable();
}

static noinline void time_out_on(struct semaphore *held)
{
	WARN_ON_ONCE(down_timeout(held, 0) != -ETIME);
}

static noinline void wait_on_semaphore(void)
{
	time_out_on(&bench_semaphore);
}

/* A flag in the owner field fails the fast path. The slow path finds no owner, and takes it. */
static noinline void wait_on_mutex(void)
{
	atomic_long_set(&bench_mutex.owner, MUTEX_HAS_WAITERS);
	mutex_lock(&bench_mutex);
	atomic_long_andnot(MUTEX_HAS_WAITERS, &bench_mutex.owner);
	mutex_unlock(&bench_mutex);
}

static noinline void take_free_mutex(void)
{
	mutex_lock(&bench_mutex);
	mutex_unlock(&bench_mutex);
}

static void first_probe(void *data, void *lock, int result)
{
	end_ticks -= get_cycles();
}

static void last_probe(void *data, void *lock, int result)
{
	end_ticks += get_cycles();
}

static void empty_probe(void *data, void *lock, int result)
{
}

static void empty_waking_probe(void *data, struct task_struct *task)
{
}

static u64 read_clock(void)
{
	return get_cycles();
}

static u64 read_end_ticks(void)
{
	return READ_ONCE(end_ticks);
}

/* How far @meter advances per @wait, in the median batch. */
static noinline u64 measure(void (*wait)(void), u64 (*meter)(void))
{
	u64 ticks[BATCHES];
	int batch, i;

	for (batch = 0; batch < BATCHES; batch++) {
		u64 start = meter();

		for (i = 0; i < BATCH_WAITS; i++)
			wait();
		ticks[batch] = meter() - start;
		waits += wait == take_free_mutex ? 0 : BATCH_WAITS;
	}
	return batches_median(ticks, BATCH_WAITS);
}

static s64 run_batches(const struct workload *workload, u64 (*meter)(void))
{
	return measure(workload->wait, meter);
}

static s64 run_hand_overs(const struct workload *workload, u64 (*meter)(void))
{
	return measure_hand_overs(READ_ONCE(hand_over_waiters), meter, &waits);
}

static s64 run_sparse_waits(const struct workload *workload, u64 (*meter)(void))
{
	return measure_sparse_waits(meter, &waits);
}

/* Before any tool sees the end, and for the same number of instructions each time. */
static void slow_probe(void *data, void *lock, int result)
{
	int i;

	for (i = 0; i < SLOW_LOOPS; i++)
		asm volatile("nop");
}

static s64 run_long_sparse_waits(const struct workload *workload, u64 (*meter)(void))
{
	s64 ret = -EOPNOTSUPP;

	if (end_tracepoint)
		ret = tracepoint_probe_register_prio(end_tracepoint, slow_probe, NULL, INT_MAX);
	if (ret)
		return ret;
	ret = measure_sparse_waits(meter, &waits);
	tracepoint_probe_unregister(end_tracepoint, slow_probe, NULL);
	return ret;
}

static struct workload spinlock_waits = { run_batches, wait_on_spinlock };
static struct workload semaphore_waits = { run_batches, wait_on_semaphore };
static struct workload mutex_waits = { run_batches, wait_on_mutex };
static struct workload free_mutex = { run_batches, take_free_mutex };
static struct workload hand_overs = { run_hand_overs };
static struct workload sparse_waits = { run_sparse_waits };
static struct workload long_sparse_waits = { run_long_sparse_waits };

static int print_figure(struct seq_file *file, s64 figure)
{
	if (figure < 0)
		return figure;
	seq_printf(file, "%lld ", figure);
	return 0;
}

/*
 * Prints three figures: the whole wait; the probes on contention_end alone; and the whole wait
 * with one more, empty, probe there, which with no tool attached prices the tracepoint itself.
 * A kernel without the tracepoint gives only the first.
 */
static int cost_show(struct seq_file *file, void *unused)
{
	const struct workload *workload = file->private;
	int err;

	err = print_figure(file, workload->run(workload, read_clock));
	if (err || !end_tracepoint)
		goto out;

	err = tracepoint_probe_register_prio(end_tracepoint, first_probe, NULL, INT_MAX);
	if (err)
		return err;
	err = tracepoint_probe_register_prio(end_tracepoint, last_probe, NULL, INT_MIN);
	if (!err) {
		err = print_figure(file, workload->run(workload, read_end_ticks));
		tracepoint_probe_unregister(end_tracepoint, last_probe, NULL);
	}
	tracepoint_probe_unregister(end_tracepoint, first_probe, NULL);

	err = err ?: tracepoint_probe_register(end_tracepoint, empty_probe, NULL);
	if (err)
		return err;
	err = print_figure(file, workload->run(workload, read_clock));
	tracepoint_probe_unregister(end_tracepoint, empty_probe, NULL);
out:
	seq_putc(file, '\n');
	return err;
}
DEFINE_SHOW_ATTRIBUTE(cost);

/*
 * Prints three figures: the wake-up; the same with one more, empty, probe on sched_waking; and
 * whether a tool has a probe there.
 */
static int wake_up_show(struct seq_file *file, void *unused)
{
	int err = print_figure(file, measure_wake_ups(read_clock));

	err = err ?: tracepoint_probe_register(waking_tracepoint, empty_waking_probe, NULL);
	if (err)
		return err;
	err = print_figure(file, measure_wake_ups(read_clock));
	tracepoint_probe_unregister(waking_tracepoint, empty_waking_probe, NULL);
	seq_printf(file, "%d\n", !!rcu_access_pointer(waking_tracepoint->funcs));
	return err;
}
DEFINE_SHOW_ATTRIBUTE(wake_up);

static int switch_show(struct seq_file *file, void *unused)
{
	int err = print_figure(file, measure_switches(read_clock));

	err = err ?: print_figure(file, measure_sleeps(read_clock));
	seq_putc(file, '\n');
	return err;
}
DEFINE_SHOW_ATTRIBUTE(switch);

static int mingle_show(struct seq_file *file, void *unused)
{
	return mingle(&pace);
}
DEFINE_SHOW_ATTRIBUTE(mingle);

/* Every run picks the same locks, for the same number of instructions. */
static noinline void wait_at_random(struct guarded **objects, u32 count)
{
	u64 random = 1;
	int i;

	for (i = 0; i < RUN_WAITS; i++) {
		random = random * 6364136223846793005ULL + 1442695040888963407ULL;
		time_out_on(&objects[reciprocal_scale(random >> 32, count)]->held);
		cond_resched();
	}
	waits += RUN_WAITS;
}

/* A fixed amount of work, not of time, so that whatever else runs meanwhile makes it longer. */
static void settle(void)
{
	int step, i;

	for (step = 0; step < SETTLE_STEPS; step++) {
		for (i = 0; i < STEP_LOOPS; i++)
			asm volatile("nop; nop; nop");
		cond_resched();
	}
}

/*
 * The emulator runs one CPU at a time, on one clock, which skips ahead only if all are idle. This
 * task never is, so the ticks of its run are the instructions of all CPUs.
 */
static int scattered_show(struct seq_file *file, void *unused)
{
	u32 count = READ_ONCE(scattered_locks), made;
	struct guarded **objects;
	u64 start;

	if (!count || count > MAX_DISTINCT)
		return -EINVAL;
	objects = vmalloc(count * sizeof(*objects));
	if (!objects)
		return -ENOMEM;
	for (made = 0; made < count; made++) {
		objects[made] = kzalloc(sizeof(**objects), GFP_KERNEL);
		if (!objects[made])
			goto out;
		sema_init(&objects[made]->held, 1);
		down(&objects[made]->held);
	}

	start = get_cycles();
	wait_at_random(objects, count);
	settle();
	seq_printf(file, "%llu\n", DIV_ROUND_CLOSEST(get_cycles() - start, RUN_WAITS));
out:
	count -= made;
	while (made--)
		kfree(objects[made]);
	vfree(objects);
	return count ? -ENOMEM : 0;
}
DEFINE_SHOW_ATTRIBUTE(scattered);

static int distinct_set(void *data, u64 count)
{
	struct semaphore *locks;
	u64 i;

	if (!count || count > MAX_DISTINCT)
		return -EINVAL;
	locks = vmalloc(count * sizeof(*locks));
	if (!locks)
		return -ENOMEM;
	for (i = 0; i < count; i++) {
		sema_init(&locks[i], 1);
		down(&locks[i]);
		time_out_on(&locks[i]);
		cond_resched();
	}
	waits += count;
	vfree(locks);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(distinct_fops, NULL, distinct_set, "%llu\n");

static void find_tracepoints(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "contention_end"))
		end_tracepoint = tracepoint;
	if (!strcmp(tracepoint->name, "sched_waking"))
		waking_tracepoint = tracepoint;
}

static int __init lockstat_bench_init(void)
{
	for_each_kernel_tracepoint(find_tracepoints, NULL);
	if (!waking_tracepoint)
		return -ENODEV;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("spinlock", 0400, directory, &spinlock_waits, &cost_fops);
	debugfs_create_file("sleeping", 0400, directory, &semaphore_waits, &cost_fops);
	debugfs_create_file("mutex", 0400, directory, &mutex_waits, &cost_fops);
	debugfs_create_file("uncontended", 0400, directory, &free_mutex, &cost_fops);
	debugfs_create_file("hand_overs", 0400, directory, &hand_overs, &cost_fops);
	debugfs_create_u32("hand_over_waiters", 0600, directory, &hand_over_waiters);
	debugfs_create_file("sparse", 0400, directory, &sparse_waits, &cost_fops);
	debugfs_create_file("sparse_long", 0400, directory, &long_sparse_waits, &cost_fops);
	debugfs_create_file("mingle", 0400, directory, NULL, &mingle_fops);
	debugfs_create_u32("mingle_hold_us", 0600, directory, &pace.hold_us);
	debugfs_create_u32("mingle_period_ms", 0600, directory, &pace.period_ms);
	debugfs_create_file("wake_up", 0400, directory, NULL, &wake_up_fops);
	debugfs_create_file("switch", 0400, directory, NULL, &switch_fops);
	debugfs_create_file("scattered", 0400, directory, NULL, &scattered_fops);
	debugfs_create_u32("scattered_locks", 0600, directory, &scattered_locks);
	debugfs_create_file_unsafe("distinct", 0200, directory, NULL, &distinct_fops);
	debugfs_create_u64("waits", 0600, directory, &waits);
	return 0;
}

static void __exit lockstat_bench_exit(void)
{
	debugfs_remove_recursive(directory);
	tracepoint_synchronize_unregister();
}

module_init(lockstat_bench_init);
module_exit(lockstat_bench_exit);
MODULE_DESCRIPTION("Measures the cost of a lock wait, for lockstat's benchmark");
MODULE_LICENSE("GPL");
