/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fewer rows with the same totals, for a result by HISTORY_KEYS. Light rows that are alike become
 * one, which keeps all that they agree on. So a lock that a thousand threads wait for a little each
 * keeps its name, its caller and its holder.
 */
#ifndef MODEL_THINNING_H
#define MODEL_THINNING_H

#include "model/result.h"

/*
 * Leaves at most @max_rows, heaviest first, and then an other row for each type that needs one. A
 * row with less waiting than @floor_ns is never kept as it is.
 */
void result_thin(struct result *result, size_t max_rows, u64 floor_ns);
/* Gives a row that has only a lock and a caller the other keys, as those of several tasks. */
void row_blur_tasks(struct row *row);

#endif /* MODEL_THINNING_H */
