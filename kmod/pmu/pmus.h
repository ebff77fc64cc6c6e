/* SPDX-License-Identifier: GPL-2.0 */
/* All that the rest of the module sees of the PMUs. An architecture with no counters has none. */
#ifndef LOCKSTAT_PMUS_H
#define LOCKSTAT_PMUS_H

#ifdef LOCKSTAT_HAS_COUNTERS
/* Cannot fail: lock statistics are of use without the counters. */
void lockstat_pmus_init(void);
void lockstat_pmus_exit(void);
#else
#define lockstat_pmus_init() ((void)0)
#define lockstat_pmus_exit() ((void)0)
#endif

#endif
