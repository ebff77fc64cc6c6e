/* SPDX-License-Identifier: GPL-2.0 */
/* The figures behind top: one private capture, read and emptied at each refresh. */
#ifndef TOP_LIVE_H
#define TOP_LIVE_H

#include "capture/capture.h"
#include "model/waiters.h"
#include "top/accrual.h"

enum span {
	SPAN_LATEST, /* the last interval */
	SPAN_WHOLE, /* since the start */
	NR_SPANS,
};

/*
 * Each view has a table of its own, so that another's keys cannot fold it. The last two have more
 * keys, and tell what lies behind a row of a view.
 */
struct live {
	struct capture capture;
	struct result results[MAX_TABLES][NR_SPANS];
	struct open_waits open;
	struct accrual accrual;
	struct waiters waiters; /* of the whole machine, so that a chain can leave the scope */
	int waiters_error; /* for which those are missing, or 0 */
};

/* Sets the keys of @request, which must outlive @live. */
void live_start(struct live *live, struct capture_request *request);
void live_update(struct live *live);
/* Does row_keep() for all its rows. */
void live_keep(const struct live *live);
void live_end(struct live *live);

/*
 * These fill a new result by @keys: of all waits, or of those that match @row in @row_keys. The
 * parts of an owner's row keep that key too, and so their blame.
 */
void live_view(const struct live *live, enum span span, u32 keys, struct result *result);
void live_break_down(const struct live *live, const struct row *row, u32 row_keys, u32 keys,
		     struct result *result);

#endif /* TOP_LIVE_H */
