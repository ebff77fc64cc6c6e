/* SPDX-License-Identifier: GPL-2.0 */
/* The part in a wait of a private capture that wants owners. See hold/history.h. */
#ifndef LOCKSTAT_WAIT_OWNERS_H
#define LOCKSTAT_WAIT_OWNERS_H

#include "capture/capture.h"
#include "wait/slots.h"

void lockstat_owners_begin(struct lockstat_slot *slot, unsigned int index,
			   struct lockstat_capture *capture);
void lockstat_owners_note_end(const struct lockstat_slot *slot, void *lock, bool failed, u64 ns,
			      unsigned long *origin);
void lockstat_owners_count(const struct lockstat_slot *slot, unsigned int index,
			   struct lockstat_capture *capture, struct lockstat_tallies *tallies,
			   const struct lockstat_cost *cost);
void lockstat_owners_leave(struct lockstat_slot *slot);

#endif
