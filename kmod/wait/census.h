/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping more slots than there are tasks, so that all of them can wait at once. */
#ifndef LOCKSTAT_WAIT_CENSUS_H
#define LOCKSTAT_WAIT_CENSUS_H

void lockstat_census_take(void);
void lockstat_census_birth(void);
void lockstat_census_exit(void);

#endif
