// SPDX-License-Identifier: GPL-2.0
/* The source that names a holder as it releases a lock that has waiters. It opens no wait. */
#include "capture/holds.h"
#include "capture/running.h"
#include "source/source.h"

static void on_release(void *unused, void *lock)
{
	unsigned long flags;
	unsigned int index;

	local_irq_save(flags);
	for (index = 0; index < LOCKSTAT_MAX_CAPTURES; index++) {
		struct lockstat_capture *capture = lockstat_running_at(index);
		u32 depth;

		if (!capture || !(capture->flags & LOCKSTAT_CONFIG_RELEASES))
			continue;
		depth = capture->needs & LOCKSTAT_KEY_OWNER_STACK ? capture->stack_depth : 0;
		lockstat_holds_release(capture->holds, (unsigned long)lock,
				       __builtin_frame_address(0), depth);
	}
	local_irq_restore(flags);
}

static const struct lockstat_hook hooks[] = {
	{ "contended_release", on_release },
	{},
};

const struct lockstat_event_source lockstat_release_source = {
	.flag = LOCKSTAT_CONFIG_RELEASES,
	.terms.needs_holds = true,
	.hooks = hooks,
};
