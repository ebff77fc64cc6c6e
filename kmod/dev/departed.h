/* SPDX-License-Identifier: GPL-2.0 */
/* The names that addresses had before modules came and went. */
#ifndef LOCKSTAT_DEV_DEPARTED_H
#define LOCKSTAT_DEV_DEPARTED_H

#include <uapi/lockstat.h>

int lockstat_departed_init(void);
void lockstat_departed_exit(void);
size_t lockstat_departed_bytes(void);
bool lockstat_departed_name(unsigned long address, u64 generation, struct lockstat_symbol *symbol);

#endif
