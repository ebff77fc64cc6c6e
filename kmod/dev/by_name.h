/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_DEV_BY_NAME_H
#define LOCKSTAT_DEV_BY_NAME_H

#include "capture/table.h"
#include "dev/outbox.h"
#include "key/address.h"

int lockstat_copy_by_name(struct lockstat_table *table, struct lockstat_snapshot *snapshot,
			  const struct lockstat_opener *opener, struct lockstat_outbox *outbox);

#endif
