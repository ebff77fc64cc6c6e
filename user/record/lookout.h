/* SPDX-License-Identifier: GPL-2.0 */
/* Catches each wait as it passes a threshold, with one look in that time while none is near it. */
#ifndef RECORD_LOOKOUT_H
#define RECORD_LOOKOUT_H

#include "capture/capture.h"
#include "model/interval.h"

struct lookout {
	u64 threshold_ns;
	u64 due_ns; /* as monotonic_ns() */
	u64 noted_ns; /* when stalls were last noted */
	u64 cost_ns; /* of the last look */
};

/* Adds to the stalls of @interval. Their times are those of monotonic_ns(). */
void lookout_look(struct lookout *lookout, struct capture *capture, struct interval *interval);

#endif /* RECORD_LOOKOUT_H */
