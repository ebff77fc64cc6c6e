// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/owner.h"
#include "util/util.h"

static const char *const states[] = {
	[LOCKSTAT_OWNER_STATE_UNKNOWN] = "unknown",
	[LOCKSTAT_OWNER_RUNNING] = "running",
	[LOCKSTAT_OWNER_PREEMPTED] = "preempted",
	[LOCKSTAT_OWNER_ASLEEP] = "asleep",
};

static const char *const origins[] = {
	[LOCKSTAT_ORIGIN_NONE] = "none",
	[LOCKSTAT_ORIGIN_RELEASE] = "release",
	[LOCKSTAT_ORIGIN_SLEEP] = "sleep",
	[LOCKSTAT_ORIGIN_ACQUIRE] = "acquire",
};

const char *owner_state_name(unsigned int state)
{
	return state < ARRAY_SIZE(states) ? states[state] : "unknown";
}

const char *owner_origin_name(unsigned int origin)
{
	return origin < ARRAY_SIZE(origins) ? origins[origin] : "unknown";
}

static unsigned int index_of(const char *name, const char *const *names, size_t count)
{
	while (--count && strcmp(name, names[count]) != 0)
		;
	return count;
}

unsigned int owner_state_from_name(const char *name)
{
	return index_of(name, states, ARRAY_SIZE(states));
}

unsigned int owner_origin_from_name(const char *name)
{
	return index_of(name, origins, ARRAY_SIZE(origins));
}

const char *owner_stack_label(unsigned int origin, unsigned int state)
{
	switch (origin) {
	case LOCKSTAT_ORIGIN_RELEASE:
		return "where the owner released the lock:";
	case LOCKSTAT_ORIGIN_ACQUIRE:
		return "where the owner took the lock:";
	case LOCKSTAT_ORIGIN_SLEEP:
		return state == LOCKSTAT_OWNER_PREEMPTED ? "where the owner was preempted:" :
							   "where the owner slept:";
	default:
		return state == LOCKSTAT_OWNER_RUNNING ? "(running)" : "(no stack)";
	}
}
