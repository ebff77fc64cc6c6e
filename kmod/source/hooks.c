// SPDX-License-Identifier: GPL-2.0
/* Attaching to tracepoints by name, since few of them are exported. */
#include <linux/string.h>

#include "source/hooks.h"

struct search {
	const char *name;
	struct tracepoint *found;
};

static void compare_name(struct tracepoint *tracepoint, void *arg)
{
	struct search *search = arg;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

static struct tracepoint *find_tracepoint(const struct lockstat_hook *hook)
{
	struct search search = { .name = hook->name };

	for_each_kernel_tracepoint(compare_name, &search);
	return search.found;
}

bool lockstat_hooks_exist(const struct lockstat_hook *hooks)
{
	for (; hooks->name; hooks++)
		if (!find_tracepoint(hooks))
			return false;
	return true;
}

static void detach_before(const struct lockstat_hook *hooks, const struct lockstat_hook *hook)
{
	while (hook-- > hooks)
		tracepoint_probe_unregister(find_tracepoint(hook), hook->handler, NULL);
}

/* Attaches all, in order, or none. */
int lockstat_hooks_attach(const struct lockstat_hook *hooks)
{
	const struct lockstat_hook *hook;

	for (hook = hooks; hook->name; hook++) {
		struct tracepoint *tracepoint = find_tracepoint(hook);
		int ret = -ENOENT;

		if (tracepoint)
			ret = tracepoint_probe_register(tracepoint, hook->handler, NULL);
		if (ret) {
			detach_before(hooks, hook);
			tracepoint_synchronize_unregister();
			return ret;
		}
	}
	return 0;
}

/* In reverse order. Handlers may run until the caller's tracepoint_synchronize_unregister(). */
void lockstat_hooks_detach(const struct lockstat_hook *hooks)
{
	const struct lockstat_hook *end = hooks;

	while (end->name)
		end++;
	detach_before(hooks, end);
}
