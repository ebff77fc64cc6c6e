/* SPDX-License-Identifier: GPL-2.0 */
/* The standing capture's part in a wait for a lock that records its owner. See hold/ledger.h. */
#ifndef LOCKSTAT_WAIT_STANDING_H
#define LOCKSTAT_WAIT_STANDING_H

#include "wait/slots.h"

void lockstat_standing_begin(struct lockstat_slot *slot, void *lock, enum lockstat_type type);
void lockstat_standing_end(struct lockstat_slot *slot, u64 ns, u64 spin_ns);
void lockstat_standing_end_uncounted(struct lockstat_slot *slot, u64 ns);

#endif
