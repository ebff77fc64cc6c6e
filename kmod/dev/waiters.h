/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_DEV_WAITERS_H
#define LOCKSTAT_DEV_WAITERS_H

#include "dev/outbox.h"
#include "key/address.h"

int lockstat_waiters_take(struct lockstat_records *records, const struct lockstat_opener *opener,
			  struct lockstat_outbox *outbox);

#endif
