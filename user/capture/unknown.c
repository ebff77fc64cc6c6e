// SPDX-License-Identifier: GPL-2.0
#include "capture/unknown.h"

/* A cause is worth a remark from this part of all the blame. */
#define NOTABLE_FRACTION 5

enum cause {
	CAUSE_STANDING,
	CAUSE_SPINNING,
	CAUSE_NO_RELEASE,
	CAUSE_NO_WAKER,
	NR_CAUSES,
};

static const char *const remarks[NR_CAUSES] = {
	[CAUSE_STANDING] =
		"much is Unknown, as the standing capture names only the holders of mutexes, rt-mutexes and write-held rwsems; add -d SECONDS to see who releases other locks",
	[CAUSE_SPINNING] =
		"much is Unknown, as this kernel does not tell who held a spinlock or rwlock; --by lock,caller shows the code that takes them",
	[CAUSE_NO_RELEASE] =
		"much is Unknown, as no holder was seen to wake those waiters: they were awake or gave up, a thaw or I/O let them in, or hundreds of holds passed; --by lock,caller,owner shows which waits",
	[CAUSE_NO_WAKER] =
		"much is Unknown, as nobody was seen to release those user locks: their waiters timed out, or hundreds of holds passed",
};

/* NR_CAUSES if there is nothing to say. */
static enum cause cause_of(const struct capture *capture, unsigned int type)
{
	bool is_standing = capture->id == LOCKSTAT_CAPTURE_STANDING;
	bool spins = spinning_types() & BIT(type);
	bool tells_releases = tells_spinlock_holders(&capture->device.info);

	if (type_is_user(type))
		return CAUSE_NO_WAKER;
	if (spins && (type != LOCKSTAT_TYPE_SPINLOCK || !tells_releases))
		return CAUSE_SPINNING;
	if (!is_standing)
		return spins ? NR_CAUSES : CAUSE_NO_RELEASE;
	if (type == LOCKSTAT_TYPE_MUTEX || type == LOCKSTAT_TYPE_RT_MUTEX)
		return NR_CAUSES;
	return CAUSE_STANDING;
}

void capture_explain_unknown(struct capture *capture, struct result *result)
{
	u64 unknown_ns[NR_CAUSES + 1] = {}, all_ns = 0;

	if (!(result->keys & OWNER_KEYS))
		return;
	for (const struct row *row = result->rows; row < result->rows + result->nr_rows; row++) {
		all_ns += row->stats.blame.ns;
		if (!row->other && row->owner.id == LOCKSTAT_TASK_UNKNOWN)
			unknown_ns[cause_of(capture, row->type)] += row->stats.blame.ns;
	}
	for (int cause = 0; cause < NR_CAUSES; cause++) {
		if (unknown_ns[cause] <= all_ns / NOTABLE_FRACTION ||
		    capture->unknown_causes_told & BIT(cause))
			continue;
		result_remark(result, intern(remarks[cause]));
		capture->unknown_causes_told |= BIT(cause);
	}
}
