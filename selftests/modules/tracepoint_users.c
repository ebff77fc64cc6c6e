// SPDX-License-Identifier: GPL-2.0
/*
 * For tests only: its parameter "count" reads as the number of handlers on all tracepoints, and
 * "waking" as the number on sched_waking.
 */
#include <linux/module.h>
#include <linux/tracepoint.h>

struct census {
	const char *only; /* the name of a tracepoint, or NULL for all */
	unsigned int count;
};

static void count_handlers(struct tracepoint *tracepoint, void *data)
{
	const struct tracepoint_func *handler;
	struct census *census = data;

	if (census->only && strcmp(tracepoint->name, census->only))
		return;
	rcu_read_lock();
	for (handler = rcu_dereference(tracepoint->funcs); handler && handler->func; handler++)
		census->count++;
	rcu_read_unlock();
}

static int count_get(char *buffer, const struct kernel_param *parameter)
{
	struct census census = { .only = parameter->arg };

	for_each_kernel_tracepoint(count_handlers, &census);
	return sprintf(buffer, "%u\n", census.count);
}

static const struct kernel_param_ops count_ops = { .get = count_get };
module_param_cb(count, &count_ops, NULL, 0400);
module_param_cb(waking, &count_ops, "sched_waking", 0400);

MODULE_DESCRIPTION("Counts tracepoint handlers for lockstat's selftests");
MODULE_LICENSE("GPL");
