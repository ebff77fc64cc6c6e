/* SPDX-License-Identifier: GPL-2.0 */
/* Filters for waits of which not all is known. A filter never hides a hang that it cannot judge. */
#ifndef MODEL_HANG_FILTER_H
#define MODEL_HANG_FILTER_H

#include "model/filter.h"

/* Whether the @row of an open wait, which has @keys and may lack its lock, may pass. */
bool filter_may_match(const struct filter *filter, const struct row *row, u32 keys);
void hangs_filter(struct hangs *hangs, const struct filter *filter);

#endif /* MODEL_HANG_FILTER_H */
