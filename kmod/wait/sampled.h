/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_WAIT_SAMPLED_H
#define LOCKSTAT_WAIT_SAMPLED_H

#include "capture/capture.h"
#include "wait/slots.h"

void lockstat_sampled_count(const struct lockstat_slot *slot, struct lockstat_capture *capture,
			    u64 ns, u64 spin_ns);

#endif
