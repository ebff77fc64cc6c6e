// SPDX-License-Identifier: GPL-2.0
/* lockstat: which kernel lock is slow, who waits for it, and who holds it. */
#include <linux/module.h>

#include "arch/image.h"
#include "base/workqueue.h"
#include "capture/stream.h"
#include "control/control.h"
#include "control/parking.h"
#include "dev/departed.h"
#include "dev/device.h"
#include "dev/running_stack.h"
#include "hold/ledger.h"
#include "key/context.h"
#include "key/slab.h"
#include "pmu/pmus.h"
#include "source/registry.h"
#include "wait/slots.h"

static bool standing = true;
module_param(standing, bool, 0444);
MODULE_PARM_DESC(standing, "Start the standing capture on load (default: Y)");

static int __init lockstat_init(void)
{
	int ret;

	ret = lockstat_image_init();
	if (ret)
		return ret;
	lockstat_clock_init();
	lockstat_address_init();
	lockstat_context_init();
	lockstat_slabs_init();
	lockstat_ledgers_init();

	ret = lockstat_workqueue_init();
	if (ret)
		goto err_image;
	ret = lockstat_slots_init();
	if (ret)
		goto err_workqueue;
	ret = lockstat_departed_init();
	if (ret)
		goto err_slots;
	ret = lockstat_stack_init();
	if (ret)
		goto err_departed;
	ret = lockstat_sources_init();
	if (ret)
		goto err_stack;
	ret = lockstat_captures_init();
	if (ret)
		goto err_sources;
	ret = lockstat_streams_init();
	if (ret)
		goto err_captures;
	ret = standing ? lockstat_standing_start() : 0;
	if (ret)
		goto err_standing;
	/* Nothing may fail after this: an open file would keep the load from being undone. */
	ret = lockstat_device_init();
	if (ret)
		goto err_standing;
	lockstat_pmus_init();
	return 0;

err_standing:
	lockstat_standing_exit();
	lockstat_streams_exit();
err_captures:
	lockstat_captures_exit();
err_sources:
	lockstat_sources_exit();
err_stack:
	lockstat_stack_exit();
err_departed:
	lockstat_departed_exit();
err_slots:
	lockstat_slots_exit();
err_workqueue:
	lockstat_workqueue_exit();
err_image:
	lockstat_image_exit();
	return ret;
}

static void __exit lockstat_exit(void)
{
	lockstat_pmus_exit();
	lockstat_device_exit();
	lockstat_parking_exit();
	lockstat_running_stacks_exit();
	lockstat_standing_exit();
	lockstat_streams_exit();
	lockstat_captures_exit();
	lockstat_sources_exit();
	lockstat_stack_exit();
	lockstat_departed_exit();
	lockstat_slots_exit();
	lockstat_workqueue_exit();
	lockstat_image_exit();
}

module_init(lockstat_init);
module_exit(lockstat_exit);

MODULE_DESCRIPTION("Lock contention statistics");
MODULE_LICENSE("GPL");
MODULE_VERSION(LOCKSTAT_VERSION);
