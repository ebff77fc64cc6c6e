/* SPDX-License-Identifier: GPL-2.0 */
/* Rows with all keys, from the two tables of a capture with LOCKSTAT_CONFIG_SAMPLED. */
#ifndef MODEL_SAMPLE_H
#define MODEL_SAMPLE_H

#include "model/result.h"

/*
 * @all has every wait, by stack and by the place of its lock. Each such group gives way to its rows
 * in @sample, and these share out the waits that were not sampled. So totals by type and stack stay
 * exact. Each wait is blamed on its owner. Returns the time that was shared out.
 */
u64 result_refine(struct result *all, struct result *sample);

#endif /* MODEL_SAMPLE_H */
