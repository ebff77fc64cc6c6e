/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_DEV_SNAPSHOT_H
#define LOCKSTAT_DEV_SNAPSHOT_H

#include "capture/capture.h"
#include "dev/outbox.h"

int lockstat_snapshot_take(struct lockstat_capture *capture, struct lockstat_snapshot *snapshot,
			   const struct lockstat_opener *opener, struct lockstat_outbox *outbox);

#endif
