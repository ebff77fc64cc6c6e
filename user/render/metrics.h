/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_METRICS_H
#define RENDER_METRICS_H

#include <stdio.h>

#include "model/result.h"

/*
 * Prints Prometheus text, with gauges for at most @max_locks locks. @result must have types and
 * not have been regrouped, so that its other rows still have theirs. This regroups it.
 */
void render_metrics(FILE *out, struct result *result, size_t max_locks);
/* Prints counters for all the locks of @by_name, whose totals must never fall. This regroups it. */
void render_lock_counters(FILE *out, struct result *by_name);

#endif /* RENDER_METRICS_H */
