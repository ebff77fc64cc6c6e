/* SPDX-License-Identifier: GPL-2.0 */
/* Captures of the locks of lib/turns.h, and the blame and the spinning in their rows. */
#ifndef SELFTESTS_BLAME_H
#define SELFTESTS_BLAME_H

#include <limits.h>

#include "device.h"
#include "turns.h"

#define BLAME_ATTRIBUTES (ATTRIBUTE(BASIS) | ATTRIBUTE(BLAME) | ATTRIBUTE(SPIN_NS))
#define ANYONE INT_MIN

/**
 * struct verdict - the sum of some rows
 * @count: of their waits
 * @total_ns: of their waits
 * @blame_ns: of their owners
 * @hold_max_ns: the largest
 * @spin_ns: of their waits
 * @bases: bit N: a row has enum lockstat_basis N
 */
struct verdict {
	__u64 count;
	__u64 total_ns;
	__u64 blame_ns;
	__u64 hold_max_ns;
	__u64 spin_ns;
	__u32 bases;
};

/* By lock, owner and thread, with all that the kernel offers to name a holder, as in -o. */
struct lockstat_config blame_config(const struct turns *turns);
/* Stops the private capture of @fd, which must have lost no wait, and closes that. */
struct snapshot blame_end(int fd);
/* The standing capture's table by owner. It has the waits for other locks too. */
struct snapshot blame_standing_by(__u32 keys);
#define blame_standing() blame_standing_by(LOCKSTAT_KEY_OWNER)

struct verdict blame_row(const struct snapshot *snapshot, const struct lockstat_row *row);
/* The rows of this @owner and this @waiter. Either may be ANYONE. */
struct verdict blame_sum(const struct snapshot *snapshot, pid_t owner, pid_t waiter);
void blame_log(const struct snapshot *snapshot);

#endif
