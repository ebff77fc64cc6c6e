// SPDX-License-Identifier: GPL-2.0
#include "formats/sums.h"

/* A sum is held to the limit of its terms, so that it cannot wrap, and can be saved and read. */
u64 checked_sum(u64 a, u64 b, const char *name)
{
	if (a + b > INT64_MAX)
		die("%s is damaged: its figures add up to more than 63 bits hold", name);
	return a + b;
}

/* diff adds their time to that of the rows. Only what has ended adds up over the intervals. */
static void check_hangs(struct sums *sums, const struct hangs *hangs, const char *name)
{
	u64 open_ns = 0;

	for (int state = 0; state < NR_HANG_STATES; state++) {
		u64 *sum = state == HANG_ENDED ? &sums->wait_ns : &open_ns;

		for (size_t i = 0; i < hangs->lists[state].count; i++)
			*sum = checked_sum(*sum, hangs->lists[state].all[i].waited_ns, name);
	}
	checked_sum(sums->wait_ns, open_ns, name);
}

void check_sums(struct sums *sums, const struct result *result, const char *name)
{
	sums->duration_ns = checked_sum(sums->duration_ns, result->duration_ns, name);
	sums->omitted_rows = checked_sum(sums->omitted_rows, result->omitted_rows, name);
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++)
		sums->waits = checked_sum(sums->waits, result->losses[loss], name);
	for (size_t i = 0; i < result->nr_rows; i++) {
		const struct stats *stats = &result->rows[i].stats;
		u64 largest_ns = max_u64(stats->total_ns, max_u64(stats->blame.ns, stats->spin.ns));

		sums->waits = checked_sum(sums->waits, stats->count, name);
		sums->wait_ns = checked_sum(sums->wait_ns, largest_ns, name);
	}
	check_hangs(sums, &result->hangs, name);
}

static bool takes_half_the_room(u64 before, u64 after)
{
	return after - before > (INT64_MAX - before) / 2;
}

void check_room_is_left(const struct sums *before, const struct sums *after, const char *name)
{
	if (takes_half_the_room(before->duration_ns, after->duration_ns) ||
	    takes_half_the_room(before->omitted_rows, after->omitted_rows) ||
	    takes_half_the_room(before->waits, after->waits) ||
	    takes_half_the_room(before->wait_ns, after->wait_ns) ||
	    takes_half_the_room(before->within_ns, after->within_ns))
		die("%s is damaged: its figures are too large to be added up", name);
}
