// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "account.h"

__u64 account_part_ns(const struct turn *wait, const struct player *holder)
{
	__u64 ns = 0;

	if (wait->plan.lock != holder->part.plan.lock)
		return 0;
	for_each_turn(hold, holder) {
		__u64 from = MAX(wait->asked_ns, hold->answered_ns);
		__u64 until = MIN(wait->answered_ns, hold->released_ns);

		if (from < until)
			ns += until - from;
	}
	return ns;
}

__u64 account_held_ns(const struct turns *turns, const struct player *holder)
{
	__u64 ns = 0;

	for_each_player(waiter, turns) {
		if (waiter->part.is_outside)
			continue;
		for_each_turn(wait, waiter)
			ns += account_part_ns(wait, holder);
	}
	return ns;
}

__u64 account_all_held_ns(const struct turns *turns)
{
	__u64 ns = 0;

	for_each_player(holder, turns)
		ns += account_held_ns(turns, holder);
	return ns;
}

__u64 account_waited_ns(const struct turns *turns)
{
	__u64 ns = 0;

	for_each_player(waiter, turns) {
		if (waiter->part.is_outside)
			continue;
		for_each_turn(wait, waiter)
			ns += turn_wait_ns(wait);
	}
	return ns;
}

static bool overtook(const struct turns *turns, const struct turn *theft)
{
	for_each_player(victim, turns) {
		for_each_turn(wait, victim) {
			if (wait->slept && wait->asked_ns < theft->asked_ns &&
			    wait->answered_ns > theft->released_ns)
				return true;
		}
	}
	return false;
}

unsigned int account_steals(const struct turns *turns, const struct player *thief)
{
	unsigned int steals = 0;

	for_each_turn(theft, thief)
		steals += !theft->failed && !theft->slept && overtook(turns, theft);
	return steals;
}
