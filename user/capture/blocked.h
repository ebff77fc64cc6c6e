/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells from a stack in /proc whether its task sleeps in a lock. The kernel leaves the scheduler's
 * functions out of such a stack, and most lock functions count as those. The stack then begins
 * with the lock's caller, whose code in /proc/kcore shows what it called.
 */
#ifndef CAPTURE_BLOCKED_H
#define CAPTURE_BLOCKED_H

#include "capture/sleepers.h"
#include "device/device.h"
#include "symbols/kcore.h"
#include "symbols/symtab.h"

struct blocked_finder {
	const struct device *device;
	struct kcore kcore;
	bool sees_code;
	struct symtab callers; /* the functions at which the sleepers' stacks begin */
};

struct blocked {
	u8 type;
	struct stack stack; /* from the caller on; never empty */
};

enum blocked_verdict {
	NOT_BLOCKED,
	BLOCKED,
	MAYBE_BLOCKED, /* the kernel's code cannot be read */
};

void blocked_finder_init(struct blocked_finder *finder, const struct device *device,
			 const struct sleepers *sleepers);
void blocked_finder_free(struct blocked_finder *finder);
/* @stack is that of one of the sleepers. Fills in @blocked if the verdict is BLOCKED. */
enum blocked_verdict blocked_find(const struct blocked_finder *finder, const struct stack *stack,
				  struct blocked *blocked);

#endif /* CAPTURE_BLOCKED_H */
