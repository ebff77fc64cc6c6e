/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recorder's time with one loading of the module. Between its turns the capture is parked and
 * the device closed, so that the module can be unloaded. Whatever goes wrong is fatal.
 */
#ifndef RECORD_SHIFT_H
#define RECORD_SHIFT_H

#include "capture/open_waits.h"
#include "record/lookout.h"

/* Times are as monotonic_ns(). */
struct shift {
	bool is_open; /* its capture is */
	struct capture_request request;
	struct capture capture;
	struct open_waits open;
	struct lookout lookout;
	struct interval interval; /* under way */
	u64 begin_ns, end_ns; /* of that */
	u64 clock_ns; /* to add for the time of day */
	u64 carried_ns; /* the part of the waits yet to be counted that earlier intervals have shown */
	bool is_behind; /* some of that was not found at the last interval's end */
};

void shift_begin(struct shift *shift, u64 interval_ns, u64 threshold_ns);
u64 shift_due_ns(const struct shift *shift);
/* Does what is due. Returns whether that has filled a new @interval, as it does if @is_last. */
bool shift_take_turn(struct shift *shift, bool is_last, struct interval *interval);
/* Spares what it refers to from the next transients_sweep(). */
void shift_keep(const struct shift *shift);
/* Also after a shift_begin() that failed. */
void shift_end(struct shift *shift);

#endif /* RECORD_SHIFT_H */
