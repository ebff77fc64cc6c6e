/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Open waits add to top's rates as they accrue, in the row of the lock's holder at each look. When
 * one ends, the module's rows have all of its time, so the part that was shown is taken off again.
 */
#ifndef TOP_ACCRUAL_H
#define TOP_ACCRUAL_H

#include "capture/open_waits.h"

/* For each table, the waits that ended just after its rows were read, and so are in the next. */
struct accrual {
	struct open_wait *late[MAX_TABLES];
	size_t nr_late[MAX_TABLES];
};

/*
 * Corrects the rows that @table has for the time since the last update of @open. A wait's time may
 * end up in other rows than those that showed it. @moves gets the rows that put that right in a sum
 * of all the intervals.
 */
void accrual_apply(struct accrual *accrual, u32 table, const struct open_waits *open,
		   struct result *result, struct result *moves);
/* Call it once that is done for every table. */
void accrual_mark_shown(struct open_waits *open);
/* Does open_wait_keep() for all that it holds. */
void accrual_keep(const struct accrual *accrual);
void accrual_free(struct accrual *accrual);

#endif /* TOP_ACCRUAL_H */
