/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_CONFIG_H
#define LOCKSTAT_CAPTURE_CONFIG_H

#include <uapi/lockstat.h>

u32 lockstat_config_flags(void);
u32 lockstat_config_keys(void);
int lockstat_config_check(const struct lockstat_config *config);

#endif
