/* SPDX-License-Identifier: GPL-2.0 */
/* Two results side by side. */
#ifndef MODEL_COMPARISON_H
#define MODEL_COMPARISON_H

#include "model/result.h"

enum side {
	BEFORE,
	AFTER,
	NR_SIDES,
};

/* The rows that have one name. One of them is NULL if the name is new, or has vanished. */
struct change {
	const struct row *rows[NR_SIDES];
	double delta; /* in the comparison's field */
};

struct comparison {
	const char *names[NR_SIDES]; /* of the files */
	struct result results[NR_SIDES];
	enum field_id field;
	struct change *changes; /* the largest first, and that of the other rows last */
	size_t count;
};

/* Regroups the two results by the stable names of @keys, and fills in the changes. */
void comparison_make(struct comparison *comparison, u32 keys);
void comparison_free(struct comparison *comparison);
/* Per second of its capture if the field is a sum, and 0 if that side has no row. */
double comparison_value(const struct comparison *comparison, const struct change *change,
			enum side side, enum field_id field);

static inline const struct row *change_row(const struct change *change)
{
	return change->rows[AFTER] ?: change->rows[BEFORE];
}

#endif /* MODEL_COMPARISON_H */
