/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Open waits add to top's rates as they accrue. When one ends, its row has all of its time, so the
 * part that was shown is taken off again.
 */
#ifndef TOP_ACCRUAL_H
#define TOP_ACCRUAL_H

#include "capture/open_waits.h"

/* For each table, the waits that ended just after its rows were read, and so are in the next. */
struct accrual {
	struct open_wait *late[MAX_TABLES];
	size_t nr_late[MAX_TABLES];
};

/* Corrects the rows that @table has for the time since the last update of @open. */
void accrual_apply(struct accrual *accrual, u32 table, const struct open_waits *open,
		   struct result *result);
/* Call it once that is done for every table. */
void accrual_mark_shown(struct open_waits *open);
/* Does row_keep() for all that it holds. */
void accrual_keep(const struct accrual *accrual);
void accrual_free(struct accrual *accrual);

#endif /* TOP_ACCRUAL_H */
