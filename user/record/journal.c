// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "formats/brief.h"
#include "model/thinning.h"
#include "record/journal.h"

/* With these, the 8,640 lines of a day stay under 100 MB. */
#define BYTES_PER_LINE 11000
#define MAX_SAVED_BYTES 2000000

/* A row with less waiting than this part of its interval is merged with others, room or not. */
#define ROW_FLOOR_FRACTION 10000

/* What a line may have, from the most to the least. */
static const struct portion {
	size_t rows;
	size_t groups; /* of stalls, and of stuck tasks */
} portions[] = {
	{ 64, JOURNAL_MAX_STALLS },
	{ 40, 12 },
	{ 24, 8 },
	{ 16, 4 },
	{ 12, 4 },
	{ 10, 2 },
	{ 8, 2 },
	{ 6, 2 },
	{ 4, 1 },
	{ 2, 1 },
	{ 0, 1 },
	{},
};

/* To name every lock and its holder matters more than to tell its waiters apart. */
static void thin_hangs(struct hang_list *list, size_t groups)
{
	static const u32 coarser[] = {
		(HISTORY_KEYS & ~(KEY_THREAD | KEY_PROCESS)) | KEY_COMM,
		HANG_KEYS | KEY_OWNER | KEY_COMM,
		HANG_KEYS | KEY_OWNER,
	};

	for (size_t i = 0; list->count > groups && i < ARRAY_SIZE(coarser); i++)
		hang_list_regroup(list, coarser[i]);
	hang_list_limit(list, groups);
}

static void thin(struct interval *interval, struct portion portion)
{
	struct result *result = &interval->result;

	result_thin(result, portion.rows, result->duration_ns / ROW_FLOOR_FRACTION ?: 1);
	for (int state = 0; state < NR_HANG_STATES; state++)
		thin_hangs(&result->hangs.lists[state],
			   state == HANG_STUCK ? portion.groups : (portion.groups + 1) / 2);
	interval->stalls.count = min_u64(interval->stalls.count, portion.groups);
	if (!portion.rows)
		result->nr_remarks = 0;
}

char *line_within(struct interval *interval, size_t bytes)
{
	char *line = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(portions) && (!line || strlen(line) > bytes); i++) {
		free(line);
		thin(interval, portions[i]);
		line = PRINTED(out, brief_save(out, interval));
	}
	return line;
}

void journal_open(struct journal *journal, const char *path, struct caps caps, u64 buffer_bytes)
{
	*journal = (struct journal){
		.max_line_bytes = min_u64(BRIEF_MAX_BYTES, caps.bytes / FILES_PER_CAP),
		.saved_bytes = MAX_SAVED_BYTES,
	};
	spool_open(&journal->spool, path, folder_claim(path), caps, buffer_bytes);
}

static void send_line(struct journal *journal, struct interval *interval)
{
	size_t bytes = journal->saved_bytes + BYTES_PER_LINE;
	char *line;

	journal->number = interval->uptime_ns ? 1 : journal->number + 1;
	interval->result.interval = journal->number;
	line = line_within(interval, min_u64(bytes, journal->max_line_bytes));
	journal->saved_bytes = min_u64(bytes - min_u64(strlen(line), bytes), MAX_SAVED_BYTES);
	spool_line(&journal->spool, interval_begin_ns(interval), line);
	free(line);
	interval_free(interval);
	*interval = (struct interval){};
}

void journal_catch_up(struct journal *journal)
{
	while (spool_has_room(&journal->spool) && journal->nr_dropped) {
		send_line(journal, journal->dropped);
		memmove(journal->dropped, journal->dropped + 1,
			--journal->nr_dropped * sizeof(*journal->dropped));
	}
}

static void drop(struct journal *journal, struct interval *interval)
{
	bool begins_sum = !journal->nr_dropped ||
			  (interval->uptime_ns && journal->nr_dropped < JOURNAL_MAX_SUMS);
	struct interval *sum;

	journal->nr_dropped += begins_sum;
	sum = &journal->dropped[journal->nr_dropped - 1];
	interval->dropped = 1;
	if (begins_sum) {
		*sum = *interval;
	} else {
		interval_append(sum, interval);
		interval_free(interval);
	}
	sum->estimated_ns = 0;
	thin(sum, (struct portion){ .groups = 2 });
}

void journal_add(struct journal *journal, struct interval *interval)
{
	journal_catch_up(journal);
	if (!journal->nr_dropped && spool_has_room(&journal->spool))
		send_line(journal, interval);
	else
		drop(journal, interval);
	*interval = (struct interval){};
}

void journal_keep(const struct journal *journal)
{
	for (size_t i = 0; i < journal->nr_dropped; i++)
		interval_keep(&journal->dropped[i]);
}

bool journal_close(struct journal *journal)
{
	spool_widen(&journal->spool);
	journal_catch_up(journal);
	for (size_t i = 0; i < journal->nr_dropped; i++)
		interval_free(&journal->dropped[i]);
	return spool_close(&journal->spool) && !journal->nr_dropped;
}
