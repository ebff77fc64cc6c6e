// SPDX-License-Identifier: GPL-2.0
/*
 * For tests only: waits for spinlocks where an interrupt is running, but is not in the kernel's
 * count. A real one is too rare, so a tracer makes one wherever the kernel does such work.
 */
#include <linux/ftrace.h>
#include <linux/interrupt.h>
#include <linux/module.h>

#define MAX_FUNCTIONS 4

static char *functions[MAX_FUNCTIONS];
module_param_array(functions, charp, NULL, 0);
MODULE_PARM_DESC(functions, "Where to wait. The kernel need not have them all");

static int task = -1;
module_param(task, int, 0600);
MODULE_PARM_DESC(task, "The thread whose interrupts wait. It must not call those itself");

static arch_spinlock_t edge_lock, edge_task_lock;
static atomic_t waits;

/* Told that others are ahead, the slow path queues, and finds the lock free. */
static noinline void wait_for(arch_spinlock_t *lock)
{
	queued_spin_lock_slowpath(lock, _Q_LOCKED_VAL | _Q_PENDING_VAL);
	arch_spin_unlock(lock);
}

static void wait_at_edge(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			 struct ftrace_regs *regs)
{
	static DEFINE_RAW_SPINLOCK(one_cpu);

	if (current->pid != READ_ONCE(task) || !in_task() || !irqs_disabled() ||
	    !raw_spin_trylock(&one_cpu))
		return;
	wait_for(&edge_lock);
	atomic_inc(&waits);
	raw_spin_unlock(&one_cpu);
}

/* Not a kprobe: with frame pointers, its saved registers end a stack as an exception's do. */
static struct ftrace_ops ops = { .func = wait_at_edge };

static int waits_get(char *buffer, const struct kernel_param *parameter)
{
	return sprintf(buffer, "%d\n", atomic_read(&waits));
}

/* Keeps the writer in the kernel until its interrupts have waited that often. */
static int waits_set(const char *text, const struct kernel_param *parameter)
{
	int wanted, error = kstrtoint(text, 0, &wanted);

	while (!error && atomic_read(&waits) < wanted && !signal_pending(current))
		cond_resched();
	return error;
}

static const struct kernel_param_ops waits_ops = { .get = waits_get, .set = waits_set };
module_param_cb(waits, &waits_ops, NULL, 0600);

static void do_nothing(unsigned long unused)
{
}

/* The writer waits itself, in a state that is as much like an interrupt's end as can be. */
static int own_wait_set(const char *text, const struct kernel_param *parameter)
{
	struct tasklet_struct tasklet;

	tasklet_init(&tasklet, do_nothing, 0);
	local_irq_disable();
	tasklet_schedule(&tasklet);
	wait_for(&edge_task_lock);
	local_irq_enable();
	tasklet_kill(&tasklet);
	return 0;
}

static const struct kernel_param_ops own_wait_ops = { .set = own_wait_set };
module_param_cb(own_wait, &own_wait_ops, NULL, 0200);

static int __init edges_init(void)
{
	int error = -ENOENT;
	unsigned int i;

	for (i = 0; i < MAX_FUNCTIONS && functions[i]; i++)
		if (!ftrace_set_filter(&ops, functions[i], strlen(functions[i]), 0))
			error = 0;
	error = error ?: register_ftrace_function(&ops);
	if (error)
		ftrace_set_filter(&ops, NULL, 0, 1);
	return error;
}
module_init(edges_init);

static void __exit edges_exit(void)
{
	unregister_ftrace_function(&ops);
	ftrace_set_filter(&ops, NULL, 0, 1);
}
module_exit(edges_exit);

MODULE_DESCRIPTION("Waits at the edges of interrupts, for lockstat's selftests");
MODULE_LICENSE("GPL");
