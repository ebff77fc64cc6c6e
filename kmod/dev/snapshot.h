/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_DEV_SNAPSHOT_H
#define LOCKSTAT_DEV_SNAPSHOT_H

#include "capture/capture.h"
#include "dev/outbox.h"

void lockstat_key_export(struct lockstat_wait *wait, u64 *frames, const struct lockstat_key *key,
			 const struct lockstat_opener *opener);
size_t lockstat_snapshot_max_bytes(const struct lockstat_layout *layout, u32 max_rows);
int lockstat_snapshot_take(struct lockstat_capture *capture, struct lockstat_snapshot *snapshot,
			   const struct lockstat_opener *opener, struct lockstat_outbox *outbox);

#endif
