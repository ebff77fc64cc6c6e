// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "formats/brief.h"
#include "formats/lines.h"
#include "formats/reading.h"

/* An interval ends a little after the round time that it aims at, which is no overlap. */
#define MAX_SLIVER_NS (500 * NSEC_PER_MSEC)
/* The kernel's PID_MAX_LIMIT. */
#define MAX_TASKS (4 << 20)

/* One try at loading an interval. */
struct trial {
	struct sums sums;
	struct scanner scanner;
	struct interval interval;
};

static enum side_of_span side_of(const struct reading *reading, u64 begin_ns, u64 end_ns)
{
	u64 sliver_ns = min_u64(min_u64((end_ns - begin_ns) / 10, MAX_SLIVER_NS),
				(reading->until_ns - reading->since_ns) / 2);

	if (end_ns - sliver_ns < reading->since_ns)
		return BEFORE_SPAN;
	return begin_ns + sliver_ns > reading->until_ns ? AFTER_SPAN : IN_SPAN;
}

/* Notes a line's times, and returns whether it is in the span. */
static bool place(struct reading *reading, struct stamp stamp)
{
	u64 begin_ns = stamp.end_ns - min_u64(stamp.duration_ns, stamp.end_ns);
	enum side_of_span side = side_of(reading, begin_ns, stamp.end_ns);

	reading->first_ns = min_u64(reading->first_ns, begin_ns);
	reading->last_ns = max_u64(reading->last_ns, stamp.end_ns);
	if (side == BEFORE_SPAN)
		reading->before_ns = max_u64(reading->before_ns, stamp.end_ns);
	if (side == AFTER_SPAN)
		reading->after_ns = min_u64(reading->after_ns, begin_ns);

	if (side != reading->side) {
		reading->damage.lines += reading->unplaced.lines;
		reading->damage.first = reading->damage.first ?: reading->unplaced.first;
	}
	reading->unplaced = (struct damage){};
	reading->seen = stamp;
	reading->side = side;
	return side == IN_SPAN;
}

static void note_damage(struct reading *reading, const struct lines *lines, const char *why)
{
	struct damage *damage = reading->side == IN_SPAN ? &reading->damage : &reading->unplaced;

	if (damage->lines++)
		return;
	damage->first = lines->is_tail ? intern_format("the end of %s: %s", lines->name, why) :
					 intern_format("line %zu of %s: %s", lines->number,
						       lines->name, why);
}

static void load(void *context)
{
	struct trial *trial = context;
	struct json_object *head = scan_result(&trial->scanner);
	const struct interval *interval = &trial->interval;
	const struct sums before = trial->sums;

	if (!head)
		die("it is cut short");
	interval_load(head, &trial->scanner, &trial->interval);
	if (!interval->result.interval)
		die("it is a whole result, and not an interval of -I or of 'record'");
	if (!interval_end_ns(interval))
		die("it has no time, as in release 0.1.0");
	if (interval->result.duration_ns > interval_end_ns(interval))
		die("it is damaged: it begins before 1970");
	for (int state = 0; state < NR_HANG_STATES; state++) {
		const struct hang_list *list = &interval->result.hangs.lists[state];

		if (max_u64(hang_list_tasks(list), hang_list_locks(list)) > MAX_TASKS)
			die("it is damaged: it has more waits open than a kernel can have tasks");
	}
	check_sums(&trial->sums, &interval->result, trial->scanner.name);
	trial->sums.within_ns =
		checked_sum(before.within_ns, interval->waited_ns, trial->scanner.name);
	check_room_is_left(&before, &trial->sums, trial->scanner.name);
}

static struct stamp stamp_of(const struct interval *interval)
{
	return (struct stamp){ interval->result.interval, interval_end_ns(interval),
			       interval->result.duration_ns };
}

static void visit(struct reading *reading, struct interval *interval)
{
	struct excerpt *excerpt = reading->excerpt;
	const struct stamp last = reading->visited;

	if (reading->count++)
		excerpt->gaps_ns += gap_before_ns(interval, last.number, last.end_ns);
	excerpt->has_clock_step |= step_before_ns(interval, last.end_ns) != 0;
	excerpt->begin_ns = min_u64(excerpt->begin_ns, interval_begin_ns(interval));
	excerpt->end_ns = max_u64(excerpt->end_ns, interval_end_ns(interval));
	reading->host = reading->host ?: interval->result.host;
	if (reading->host != interval->result.host)
		reading->other_host = interval->result.host;
	reading->visited = stamp_of(interval);
	reading->visit(interval, reading->context);
}

static void load_line(struct reading *reading, const struct lines *lines)
{
	struct scanner scanner = scan_begin("it", lines->text, lines->size);
	char *failure = NULL;

	scanner.lines_before = lines->number - 1;
	while (!failure && scan_has_more(&scanner)) {
		struct trial trial = { reading->sums, .scanner = scanner };

		failure = attempt(load, &trial);
		scan_end(&trial.scanner);
		scanner = trial.scanner;
		if (failure) {
			note_damage(reading, lines, failure);
		} else if (place(reading, stamp_of(&trial.interval))) {
			reading->sums = trial.sums;
			visit(reading, &trial.interval);
		}
		interval_free(&trial.interval);
	}
	free(failure);
}

static struct stamp peek_stamp(const struct lines *lines)
{
	/* Such as an array of them all, for which its first times do not speak. */
	if (*lines->text != '{')
		return (struct stamp){};
	return (struct stamp){ lines_peek(lines, "\"interval\":"),
			       lines_peek(lines, "\"time_ns\":"),
			       lines_peek(lines, "\"duration_ns\":") };
}

/* Most lines are outside the span, and are not worth parsing. */
static void read_line(struct reading *reading, const struct lines *lines, struct stamp stamp)
{
	if (!stamp.duration_ns || stamp.duration_ns > stamp.end_ns || place(reading, stamp))
		load_line(reading, lines);
}

void refuse_unreadable(const char *path, int error)
{
	if (error == ENOENT && !strcmp(path, HISTORY_DIRECTORY))
		die("there is no history in %s; to keep one, run '%s', or give another with -i",
		    path, "systemctl enable --now lockstat-record");
	die("cannot read %s: %s%s", path, strerror(error),
	    error == EACCES ? "; run as root, or on a copy" : "");
}

/* At its bookmark. Returns false if it is gone, as when the recorder has just deleted it. */
static bool open_day(const struct reading *reading, size_t index, struct lines *lines)
{
	const struct bookmark mark = reading->bookmarks[index];
	char *path = day_file_path(reading->name, reading->files.all[index]);
	struct stat status;

	*lines = (struct lines){ .name = intern(path), .nr_lines = mark.nr_lines };
	free(path);
	/* Opening a FIFO would wait for a writer. */
	if (!stat(lines->name, &status) && !S_ISREG(status.st_mode))
		return false;
	lines->file = fopen(lines->name, "re");
	if (lines->file ? fseeko(lines->file, mark.offset, SEEK_SET) : errno != ENOENT)
		refuse_unreadable(lines->name, errno);
	return lines->file;
}

static bool is_day_before_end(const struct reading *reading, size_t index, u64 end_ns)
{
	return index < reading->files.count &&
	       reading->files.all[index].day <= end_ns / NSEC_PER_DAY;
}

/* Returns whether the file had the line that is @wanted. */
static bool read_up_to(struct reading *reading, size_t index, struct stamp wanted)
{
	bool found = false;
	struct lines lines;

	if (!open_day(reading, index, &lines))
		return false;
	while (!found && lines_next(&lines)) {
		const struct stamp stamp = peek_stamp(&lines);

		found = stamp.number == wanted.number &&
			stamp.end_ns + NSEC_PER_SEC > wanted.end_ns;
		read_line(reading, &lines, stamp);
	}
	reading->bookmarks[index] = (struct bookmark){ lines_offset(&lines), lines.nr_lines };
	lines_close(&lines);
	return found;
}

/*
 * If the clock was set back across midnight, the lines that were recorded just before this one are
 * in the files of later days.
 */
static void read_ahead(struct reading *reading, size_t index, const struct lines *lines,
		       struct stamp stamp)
{
	u64 step_ns = lines_peek(lines, "\"clock_step_ns\":-"), day = reading->files.all[index].day;
	const struct stamp wanted = { stamp.number - 1,
				      .end_ns = stamp.end_ns - stamp.duration_ns + step_ns };

	while (step_ns && wanted.number &&
	       is_day_before_end(reading, ++index, min_u64(wanted.end_ns, reading->until_ns))) {
		if (reading->files.all[index].day > day && read_up_to(reading, index, wanted))
			return;
	}
}

/* With @tail_bytes, only about so much of its end. */
static void read_day(struct reading *reading, size_t index, long tail_bytes)
{
	struct lines lines;

	if (!open_day(reading, index, &lines))
		return;
	if (tail_bytes)
		lines_skip_to_tail(&lines, tail_bytes);
	while (lines_next(&lines)) {
		const struct stamp stamp = peek_stamp(&lines);

		if (reading->visit && stamp.number != reading->seen.number + 1)
			read_ahead(reading, index, &lines, stamp);
		read_line(reading, &lines, stamp);
	}
	lines_close(&lines);
}

/* The last interval of an earlier day can reach into the span, if the recorder was held up. */
static void read_days(struct reading *reading)
{
	size_t index = 0;

	reading->bookmarks = zalloc((reading->files.count + 1) * sizeof(*reading->bookmarks));
	while (index < reading->files.count &&
	       reading->files.all[index].day < reading->since_ns / NSEC_PER_DAY)
		index++;
	if (index)
		read_day(reading, index - 1, 2L * BRIEF_MAX_BYTES);
	for (; is_day_before_end(reading, index, reading->until_ns); index++)
		read_day(reading, index, 0);
	free(reading->bookmarks);
}

void reading_run(struct reading *reading)
{
	struct lines lines = { reading->stream, .name = reading->name };

	if (!reading->stream) {
		read_days(reading);
		return;
	}
	while (lines_next(&lines))
		read_line(reading, &lines, peek_stamp(&lines));
	lines_close(&lines);
}

void reading_survey(struct reading *reading)
{
	struct reading survey = {
		.name = reading->name,
		.files = reading->files,
		.since_ns = NEVER,
		.until_ns = NEVER,
		.first_ns = NEVER,
		.bookmarks = zalloc((reading->files.count + 1) * sizeof(*survey.bookmarks)),
	};

	for (size_t i = 0; !survey.last_ns && i < survey.files.count; i++)
		read_day(&survey, i, 0);
	reading->first_ns = min_u64(reading->first_ns, survey.first_ns);
	survey.last_ns = 0;
	for (size_t i = survey.files.count; !survey.last_ns && i--;)
		read_day(&survey, i, 0);
	reading->last_ns = max_u64(reading->last_ns, survey.last_ns);
	if (!reading->last_ns && !reading->unplaced.lines)
		reading->unplaced = survey.unplaced;
	free(survey.bookmarks);
}
