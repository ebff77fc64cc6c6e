/* SPDX-License-Identifier: GPL-2.0 */
/* Findings from what was saved: an ordinary result, or a span of a history with its stalls. */
#ifndef WHY_PAST_H
#define WHY_PAST_H

#include "model/interval.h"
#include "why/findings.h"

/* Fills new @findings. It may take rows out of @sum. */
void findings_from_saved(struct findings *findings, struct interval *sum);

#endif /* WHY_PAST_H */
