/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_METRICS_H
#define RENDER_METRICS_H

#include <stdio.h>

#include "model/result.h"

/*
 * Prints Prometheus text, with gauges for at most @max_locks locks. @result must have types and
 * not have been regrouped, so that its other rows still have theirs. @by_name is NULL, or has
 * totals that never fall, which become counters. This regroups both.
 */
void render_metrics(FILE *out, struct result *result, struct result *by_name, size_t max_locks);

#endif /* RENDER_METRICS_H */
