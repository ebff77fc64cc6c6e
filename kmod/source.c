// SPDX-License-Identifier: GPL-2.0
/* Choosing the event source, and attaching to the kernel while any capture runs. */
#include "slots.h"
#include "source.h"
#include "tasks.h"

static const struct lockstat_event_source *const sources[] = {
	&lockstat_tracepoint_source,
};

static const struct lockstat_event_source *source __ro_after_init;

int lockstat_source_init(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sources); i++) {
		if (sources[i]->available()) {
			source = sources[i];
			return 0;
		}
	}
	pr_err("this kernel has no lock contention tracepoints\n");
	return -ENODEV;
}

static void finish_detach(void)
{
	lockstat_hooks_detach(lockstat_task_hooks);
	tracepoint_synchronize_unregister();
	lockstat_slots_clear();
}

int lockstat_source_attach(void)
{
	int ret = lockstat_hooks_attach(lockstat_task_hooks);

	if (ret)
		return ret;

	ret = source->attach();
	if (ret)
		finish_detach();
	return ret;
}

/* When this returns, no handler is running. */
void lockstat_source_detach(void)
{
	source->detach();
	finish_detach();
}

void lockstat_source_describe(struct lockstat_info *info)
{
	unsigned int type;

	info->source = source->id;
	for (type = 0; type < LOCKSTAT_NR_TYPES; type++)
		info->coverage[type] = type < LOCKSTAT_NR_LOCK_TYPES ? source->coverage(type) :
								       LOCKSTAT_NOT_IN_KERNEL;
}
