/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CONTROL_PARKING_H
#define LOCKSTAT_CONTROL_PARKING_H

#include "control/budget.h"

int lockstat_park(struct lockstat_account *account);
int lockstat_unpark(struct lockstat_account *account);
void lockstat_parking_exit(void);

#endif
