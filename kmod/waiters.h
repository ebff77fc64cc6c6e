/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_WAITERS_H
#define LOCKSTAT_WAITERS_H

#include "address.h"

void *lockstat_waiters_take(struct lockstat_records *records, const struct lockstat_viewer *viewer);

#endif
