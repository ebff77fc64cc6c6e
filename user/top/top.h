/* SPDX-License-Identifier: GPL-2.0 */
/* What top is showing. keys.c changes it, and draw.c draws it. */
#ifndef TOP_TOP_H
#define TOP_TOP_H

#include "top/live.h"

enum page {
	PAGE_ROWS,
	PAGE_DETAIL,
	PAGE_WAITERS,
	PAGE_HELP,
};

struct top {
	struct live live;
	enum page page;
	enum span span;
	u32 keys;
	enum field_id sort_field;
	char filter[64];
	bool editing_filter;
	bool paused;
	bool done;

	struct result shown; /* by @keys, filtered and sorted */
	size_t cursor; /* in @shown */
	size_t page_rows; /* how many rows the last frame had room for */
	struct row opened; /* the row of PAGE_DETAIL */
};

/* The field that sorts rows by @keys. Unless the user has chosen one that they have, their weight. */
enum field_id top_sort_field(const struct top *top, u32 keys);
/* Makes @shown anew. A cursor that has left the first row stays with its row. */
void top_arrange(struct top *top);
/* @key is an enum press, or a byte. */
void top_press(struct top *top, int key);
void top_draw(struct top *top);

#endif /* TOP_TOP_H */
