/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_DEV_DEVICE_H
#define LOCKSTAT_DEV_DEVICE_H

int lockstat_device_init(void);
void lockstat_device_exit(void);

#endif
