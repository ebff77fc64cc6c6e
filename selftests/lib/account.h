/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the turns of finished players come to, by the test module's own clock. The waits of a
 * player that is outside are left out, but its holds are not.
 */
#ifndef SELFTESTS_ACCOUNT_H
#define SELFTESTS_ACCOUNT_H

#include "turns.h"

static inline __u64 turn_wait_ns(const struct turn *turn)
{
	return turn->answered_ns - turn->asked_ns;
}

static inline __u64 turn_hold_ns(const struct turn *turn)
{
	return turn->released_ns - turn->answered_ns;
}

/* How much of one @wait passed while @holder had the lock. */
__u64 account_part_ns(const struct turn *wait, const struct player *holder);
/* The same of all waits: each hold, times the tasks that waited meanwhile. */
__u64 account_held_ns(const struct turns *turns, const struct player *holder);
/* That of all holders. */
__u64 account_all_held_ns(const struct turns *turns);
/* It is more than that by the time that the lock spent between two holders. */
__u64 account_waited_ns(const struct turns *turns);
/* How often @thief took the lock without sleeping, ahead of a task that slept on it. */
unsigned int account_steals(const struct turns *turns, const struct player *thief);

#endif
