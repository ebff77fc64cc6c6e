/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_ROSTER_H
#define LOCKSTAT_CAPTURE_ROSTER_H

#include <linux/atomic.h>

#include "key/layout.h"
#include "key/name.h"

/* After those of the names, each type has one for the waits whose name was refused. */
#define LOCKSTAT_ROSTER_LINES (LOCKSTAT_MAX_NAMES + LOCKSTAT_NR_TYPES)

struct lockstat_total {
	u64 count;
	u64 ns;
};

/* The first to meet a name fills in its line. Two who meet it at once may each fill one. */
struct lockstat_line {
	enum {
		LOCKSTAT_LINE_FREE,
		LOCKSTAT_LINE_FILLING,
		LOCKSTAT_LINE_READY
	} state;
	u32 type;
	struct lockstat_name name;
	atomic64_t folded_count;
	atomic64_t folded_ns;
};

/* What a module's variable was called when the reader first asked. */
struct lockstat_kept_symbol {
	bool is_settled;
	char text[LOCKSTAT_CLASS_LEN];
};

/*
 * What a table by lock has folded, by the locks' names. A name's total is that and its live rows,
 * so a fold does not change it, and only folds pay for it. A line lasts until the reset, and a
 * name has no total until it has a line. So no total ever falls.
 */
struct lockstat_roster {
	struct lockstat_line lines[LOCKSTAT_ROSTER_LINES];
	atomic_t nr_light[LOCKSTAT_NAME_OF_FEW]; /* lines of each sort that is rationed */
	struct lockstat_kept_symbol *symbols; /* the reader's own: NULL, or one for each name */
};

/* One writer's latest folds, which spares a churn of one name a cache line that all CPUs write. */
struct lockstat_streak {
	struct lockstat_line *line; /* NULL if there are none */
	struct lockstat_total total;
};

struct lockstat_roster *lockstat_roster_alloc(void);
void lockstat_roster_free(struct lockstat_roster *roster);
size_t lockstat_roster_bytes(const struct lockstat_roster *roster);
void lockstat_roster_clear(struct lockstat_roster *roster);
struct lockstat_line *lockstat_roster_line(struct lockstat_roster *roster,
					   const struct lockstat_packed_key *key, u64 ns);
void lockstat_roster_fold(struct lockstat_roster *roster, struct lockstat_streak *streak,
			  const struct lockstat_packed_key *key, u64 count, u64 ns);
void lockstat_streak_end(struct lockstat_streak *streak);
void lockstat_roster_add_folded(const struct lockstat_roster *roster,
				struct lockstat_total *totals);

#endif
