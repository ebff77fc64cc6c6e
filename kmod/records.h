/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_RECORDS_H
#define LOCKSTAT_RECORDS_H

#include "capture.h"

void lockstat_key_export(struct lockstat_wait *wait, u64 *frames, const struct lockstat_key *key,
			 const struct lockstat_viewer *viewer);
void *lockstat_snapshot_take(struct lockstat_capture *capture, struct lockstat_snapshot *snapshot,
			     const struct lockstat_viewer *viewer);

#endif
