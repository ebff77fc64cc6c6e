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

enum blocked_verdict {
	NOT_BLOCKED,
	BLOCKED,
	MAYBE_BLOCKED, /* the kernel's code cannot be read */
};

struct blocked {
	enum blocked_verdict verdict;
	u8 type; /* of the lock, if BLOCKED */
	struct stack stack; /* from the caller on; then never empty */
};

/* An allocated array, with an element for each of @sleepers. */
struct blocked *blocked_find(const struct device *device, const struct sleepers *sleepers);
/* The wait of a sleeper that is BLOCKED. Its lock, owner and cgroup are unknown. */
struct row blocked_row(const struct blocked *blocked, const struct sleeper *sleeper);

#endif /* CAPTURE_BLOCKED_H */
