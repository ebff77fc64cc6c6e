// SPDX-License-Identifier: GPL-2.0
/* Totals by name that outlast the folding of rows. */
#include "base/memory.h"
#include "capture/roster.h"

#define PROBES 64
/* Arrays of locks that are hardly waited for must leave room for one that turns hot later. */
#define MAX_LIGHT (LOCKSTAT_MAX_NAMES / 3)
#define HEAVY_NS 1000000000

struct lockstat_roster *lockstat_roster_alloc(void)
{
	return lockstat_alloc(sizeof(struct lockstat_roster));
}

void lockstat_roster_free(struct lockstat_roster *roster)
{
	if (roster)
		lockstat_free(roster->symbols);
	lockstat_free(roster);
}

size_t lockstat_roster_bytes(const struct lockstat_roster *roster)
{
	if (!roster)
		return 0;
	return sizeof(*roster) +
	       (READ_ONCE(roster->symbols) ? LOCKSTAT_MAX_NAMES * sizeof(*roster->symbols) : 0);
}

/* Every tally is flushed, and stays empty meanwhile. */
void lockstat_roster_clear(struct lockstat_roster *roster)
{
	if (!roster)
		return;
	lockstat_free(roster->symbols);
	memset(roster, 0, sizeof(*roster));
}

static bool is_line_of(const struct lockstat_line *line, const struct lockstat_name *name, u32 type)
{
	return line->name.site == name->site && line->name.lock == name->lock && line->type == type;
}

/* No line is ever freed, so a name that has one meets it before any that is free. */
static struct lockstat_line *find_line(struct lockstat_roster *roster,
				       const struct lockstat_name *name, u32 type, atomic_t *ration)
{
	u64 hash = (name->lock + type) * GOLDEN_RATIO_64 + name->site;
	unsigned int probe;

	for (probe = 0; probe < PROBES; probe++) {
		struct lockstat_line *line;

		hash = ((hash ^ hash >> 32) + 1) * GOLDEN_RATIO_64;
		line = &roster->lines[(hash >> 32) * LOCKSTAT_MAX_NAMES >> 32];
		if (READ_ONCE(line->state) == LOCKSTAT_LINE_FREE) {
			if (ration && atomic_read(ration) >= MAX_LIGHT)
				break;
			if (cmpxchg(&line->state, LOCKSTAT_LINE_FREE, LOCKSTAT_LINE_FILLING) ==
			    LOCKSTAT_LINE_FREE) {
				line->name = *name;
				line->type = type;
				if (ration)
					atomic_inc(ration);
				/* After the rest. */
				smp_store_release(&line->state, LOCKSTAT_LINE_READY);
			}
		}
		/* Whoever sees it ready sees its name. */
		if (smp_load_acquire(&line->state) == LOCKSTAT_LINE_READY &&
		    is_line_of(line, name, type))
			return line;
	}
	return &roster->lines[LOCKSTAT_MAX_NAMES + type];
}

/* For a row or an entry with @key and a time of @ns. It may be that of the refused ones. */
struct lockstat_line *lockstat_roster_line(struct lockstat_roster *roster,
					   const struct lockstat_packed_key *key, u64 ns)
{
	struct lockstat_name name;
	/* A site is the first word of a packed key. */
	enum lockstat_name_sort sort = lockstat_name_lock(&name, key->lock, key->words[0]);
	bool is_rationed = sort != LOCKSTAT_NAME_OF_FEW && ns < HEAVY_NS;

	return find_line(roster, &name, key->type, is_rationed ? &roster->nr_light[sort] : NULL);
}

void lockstat_streak_end(struct lockstat_streak *streak)
{
	if (!streak->line)
		return;
	atomic64_add(streak->total.count, &streak->line->folded_count);
	atomic64_add(streak->total.ns, &streak->line->folded_ns);
	*streak = (struct lockstat_streak){};
}

/* For waits that go to the table's other ones. Safe in any context. */
void lockstat_roster_fold(struct lockstat_roster *roster, struct lockstat_streak *streak,
			  const struct lockstat_packed_key *key, u64 count, u64 ns)
{
	struct lockstat_line *line = lockstat_roster_line(roster, key, ns);

	if (line != streak->line) {
		lockstat_streak_end(streak);
		streak->line = line;
	}
	streak->total.count += count;
	streak->total.ns += ns;
}

/* Adds to @totals, which has an element for each line. */
void lockstat_roster_add_folded(const struct lockstat_roster *roster, struct lockstat_total *totals)
{
	const struct lockstat_line *line = roster->lines;
	size_t i;

	for (i = 0; i < LOCKSTAT_ROSTER_LINES; i++, line++) {
		/* See find_line(). */
		if (i < LOCKSTAT_MAX_NAMES && smp_load_acquire(&line->state) != LOCKSTAT_LINE_READY)
			continue;
		totals[i].count += atomic64_read(&line->folded_count);
		totals[i].ns += atomic64_read(&line->folded_ns);
	}
}
