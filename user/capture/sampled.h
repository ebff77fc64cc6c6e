/* SPDX-License-Identifier: GPL-2.0 */
/* A capture with LOCKSTAT_CONFIG_SAMPLED, as a source of a history's rows. */
#ifndef CAPTURE_SAMPLED_H
#define CAPTURE_SAMPLED_H

#include "capture/capture.h"

/* Those of the standing capture, so that both are served by one walk of the stack. */
#define SAMPLED_FRAMES (DEFAULT_MAX_STACK + LOCK_FRAMES)

/* What both tables had. */
struct harvest {
	struct records all, sample;
	u64 duration_ns;
};

/* In place of capture_configure() and capture_start(). The request has HISTORY_KEYS. */
void sampled_start(struct capture *capture);
/* Empties the tables, and is quick. For want of memory it fails, and the waits stay for the next. */
bool sampled_harvest(struct capture *capture, struct harvest *harvest);
/*
 * Fills a new result, and frees @harvest. With less waiting than @floor_ns it has only other rows,
 * which spares the naming. Returns the time that was shared out by the sample.
 */
u64 sampled_read(struct capture *capture, struct harvest *harvest, u64 floor_ns,
		 struct result *result);

#endif /* CAPTURE_SAMPLED_H */
