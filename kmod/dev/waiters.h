/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_DEV_WAITERS_H
#define LOCKSTAT_DEV_WAITERS_H

#include "capture/capture.h"
#include "dev/outbox.h"

int lockstat_waiters_take(struct lockstat_waiters *request, struct lockstat_capture *capture,
			  const struct lockstat_opener *opener, struct lockstat_outbox *outbox);

#endif
