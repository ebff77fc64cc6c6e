// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "formats/brief.h"
#include "formats/day_files.h"
#include "formats/history.h"
#include "formats/lines.h"
#include "formats/sums.h"
#include "util/moment.h"
#include "util/transient.h"

#define NEVER (~0ULL)
/* An interval ends a little after the round time that it aims at, which is no overlap. */
#define MAX_SLIVER_NS (500 * NSEC_PER_MSEC)
#define RESULT_START "{\"format\":"

struct reading {
	const struct selection *selection;
	const char *name;
	FILE *stream; /* NULL for a directory */
	struct day_files files;
	u64 since_ns, until_ns;
	interval_visitor *visit;
	void *context;
	struct excerpt *excerpt;

	/* Of all lines that were seen: their extent, and the nearest on either side of the span. */
	u64 first_ns, last_ns, before_ns, after_ns;
	u64 count; /* of those in the span */
	u64 last_number, last_end_ns, last_duration_ns;
	const char *host;
	struct sums sums;

	bool was_in_span; /* the last line that had a time */
	u64 nr_damaged, nr_unplaced; /* the latter count only if the next line is in the span */
	const char *damage, *unplaced_damage; /* the first of each */
};

/* One try at loading an interval. */
struct trial {
	struct reading *reading;
	struct scanner scanner;
	struct interval interval;
};

const char *saved_name(const char *path)
{
	return strcmp(path, "-") != 0 ? path : "standard input";
}

/* Notes a line's times, and returns whether it is in the span. */
static bool place(struct reading *reading, u64 end_ns, u64 duration_ns)
{
	u64 begin_ns = end_ns - min_u64(duration_ns, end_ns);
	u64 sliver_ns = min_u64(min_u64(duration_ns / 10, MAX_SLIVER_NS),
				(reading->until_ns - reading->since_ns) / 2);
	bool is_before = end_ns - min_u64(sliver_ns, end_ns) < reading->since_ns;
	bool is_after = begin_ns + sliver_ns > reading->until_ns;

	reading->first_ns = min_u64(reading->first_ns, begin_ns);
	reading->last_ns = max_u64(reading->last_ns, end_ns);
	if (is_before)
		reading->before_ns = max_u64(reading->before_ns, end_ns);
	if (is_after)
		reading->after_ns = min_u64(reading->after_ns, begin_ns);

	reading->was_in_span = !is_before && !is_after;
	if (reading->was_in_span && reading->nr_unplaced) {
		reading->nr_damaged += reading->nr_unplaced;
		reading->damage = reading->damage ?: reading->unplaced_damage;
	}
	reading->nr_unplaced = 0;
	return reading->was_in_span;
}

static void note_damage(struct reading *reading, const struct lines *lines, const char *why)
{
	u64 *count = reading->was_in_span ? &reading->nr_damaged : &reading->nr_unplaced;
	const char **first = reading->was_in_span ? &reading->damage : &reading->unplaced_damage;

	if (!(*count)++)
		*first = intern_format("line %zu of %s: %s", lines->number, lines->name, why);
}

static void load(void *context)
{
	struct trial *trial = context;
	struct json_object *head = scan_result(&trial->scanner);
	const struct interval *interval = &trial->interval;
	const char *name = trial->scanner.name;
	struct sums sums = trial->reading->sums;

	if (!head)
		die("it is cut short");
	interval_load(head, &trial->scanner, &trial->interval);
	if (!interval->result.interval)
		die("it is a whole result, and not an interval of -I or of 'record'");
	if (!interval_end_ns(interval))
		die("it has no time, as in release 0.1.0");
	check_sums(&sums, &interval->result, name);
	checked_sum(sums.wait_ns, max_u64(interval->waited_ns, interval->estimated_ns), name);
	trial->reading->sums = sums;
}

static void accept_interval(struct reading *reading, struct interval *interval)
{
	struct excerpt *excerpt = reading->excerpt;
	const struct result *result = &interval->result;

	if (reading->count++)
		excerpt->gaps_ns +=
			gap_before_ns(interval, reading->last_number, reading->last_end_ns);
	if (reading->host && reading->host != result->host && excerpt->remarks.count < 2)
		words_add(&excerpt->remarks, intern_format("the intervals are of both %s and %s",
							   reading->host, result->host));
	reading->host = reading->host ?: result->host;
	excerpt->begin_ns = min_u64(excerpt->begin_ns, interval_begin_ns(interval));
	excerpt->end_ns = max_u64(excerpt->end_ns, interval_end_ns(interval));
	reading->last_number = result->interval;
	reading->last_end_ns = interval_end_ns(interval);
	reading->last_duration_ns = result->duration_ns;
	reading->visit(interval, reading->context);
}

/* Returns where the next result may begin. After damage that is one which lacks only its newline. */
static char *read_result(struct reading *reading, const struct lines *lines, char *text)
{
	char *end = lines->text + lines->size, *failure;
	struct trial trial = { reading, .scanner = scan_begin("it", text, end - text) };
	struct interval *interval = &trial.interval;

	if (!scan_has_more(&trial.scanner))
		return end;
	failure = attempt(load, &trial);
	scan_end(&trial.scanner);
	if (failure) {
		note_damage(reading, lines, failure);
		text = memmem(text + 1, end - text - 1, RESULT_START, strlen(RESULT_START)) ?: end;
	} else {
		if (place(reading, interval_end_ns(interval), interval->result.duration_ns))
			accept_interval(reading, interval);
		text += trial.scanner.at - text;
	}
	interval_free(interval);
	free(failure);
	return text;
}

/* With @offset, the reading begins that many bytes before the end. It closes @file. */
static void read_file(struct reading *reading, FILE *file, const char *name, long offset)
{
	struct lines lines = { file, .name = name };

	if (offset && !fseek(file, -offset, SEEK_END))
		lines_next(&lines);
	while (lines_next(&lines)) {
		u64 end_ns = lines_peek(&lines, "\"time_ns\":");
		u64 duration_ns = lines_peek(&lines, "\"duration_ns\":");

		if (end_ns && duration_ns && !place(reading, end_ns, duration_ns))
			continue;
		for (char *text = lines.text; text < lines.text + lines.size;)
			text = read_result(reading, &lines, text);
	}
	lines_close(&lines);
}

static __noreturn void refuse_unreadable(const char *path, int error)
{
	if (error == ENOENT && !strcmp(path, HISTORY_DIRECTORY))
		die("there is no history in %s; to keep one, run '%s', or give another with -i",
		    path, "systemctl enable --now lockstat-record");
	die("cannot read %s: %s%s", path, strerror(error),
	    error == EACCES ? "; run as root, or on a copy" : "");
}

static void read_day(struct reading *reading, size_t index, long offset)
{
	char *path = day_file_path(reading->name, reading->files.all[index]);
	FILE *file = fopen(path, "re");

	/* The recorder may have just deleted it. */
	if (!file && errno != ENOENT)
		refuse_unreadable(path, errno);
	if (file)
		read_file(reading, file, path, offset);
	free(path);
}

/* The last interval of an earlier day can reach into the span, if the recorder was held up. */
static void read_days(struct reading *reading)
{
	const struct day_file *files = reading->files.all;
	size_t index = 0;

	while (index < reading->files.count && files[index].day < reading->since_ns / NSEC_PER_DAY)
		index++;
	if (index)
		read_day(reading, index - 1, 2 * BRIEF_MAX_BYTES);
	for (; index < reading->files.count && files[index].day <= reading->until_ns / NSEC_PER_DAY;
	     index++)
		read_day(reading, index, 0);
}

static void read_all(struct reading *reading)
{
	if (reading->stream)
		read_file(reading, reading->stream, reading->name, 0);
	else
		read_days(reading);
}

/* Sees the first and the last lines of a directory, and visits none. */
static void survey_days(struct reading *reading)
{
	struct reading survey = { .name = reading->name,
				  .files = reading->files,
				  .since_ns = NEVER,
				  .until_ns = NEVER,
				  .first_ns = NEVER };

	for (size_t i = 0; !survey.last_ns && i < survey.files.count; i++)
		read_day(&survey, i, 0);
	reading->first_ns = min_u64(reading->first_ns, survey.first_ns);
	survey.last_ns = 0;
	for (size_t i = survey.files.count; !survey.last_ns && i--;)
		read_day(&survey, i, 0);
	reading->last_ns = max_u64(reading->last_ns, survey.last_ns);
}

/* For a message, after the reading. */
static const char *what_is_there(struct reading *reading)
{
	const char *damage = reading->damage ?: reading->unplaced_damage;

	survey_days(reading);
	if (reading->last_ns)
		return intern_format("%s has a record %s", reading->name,
				     moments_text(reading->first_ns, reading->last_ns));
	if (damage)
		return intern_format("%s has no interval that can be read; see %s", reading->name,
				     damage);
	if (reading->files.nr_packed)
		return intern_format("%s has only compressed files; decompress them",
				     reading->name);
	return intern_format("%s has no interval%s", reading->name,
			     reading->stream ? "" :
					       ", in any file such as lockstat-2026-03-01.json");
}

static __noreturn void refuse_times(struct reading *reading, const char *complaint)
{
	reading->since_ns = NEVER;
	reading->until_ns = NEVER;
	if (reading->stream)
		read_all(reading);
	usage_error("%s; %s", complaint, what_is_there(reading));
}

static u64 read_bound(struct reading *reading, const char *option, const char *text, u64 now_ns)
{
	u64 ns;

	if (!read_moment(text, now_ns, &ns))
		refuse_times(reading,
			     intern_format("%s takes a time such as %s, not '%s'", option,
					   "03:00, '2026-03-01 03:00:00', yesterday or -1h", text));
	return ns - min_u64(reading->selection->earlier_ns, ns);
}

static void set_span(struct reading *reading, u64 now_ns)
{
	const struct selection *selection = reading->selection;

	if (selection->since)
		reading->since_ns = read_bound(reading, "--since", selection->since, now_ns);
	if (selection->until)
		reading->until_ns = read_bound(reading, "--until", selection->until, now_ns);
	else if (selection->earlier_ns)
		reading->until_ns = now_ns - selection->earlier_ns;
	if (reading->since_ns > reading->until_ns)
		refuse_times(reading, intern_format("--since %s is after --until %s",
						    moment_text(reading->since_ns, 0),
						    moment_text(reading->until_ns, 0)));
	if (!selection->latest_ns)
		return;
	survey_days(reading);
	if (!reading->last_ns || reading->last_ns - reading->first_ns <= selection->latest_ns)
		return;
	reading->since_ns = reading->last_ns - selection->latest_ns;
	words_add(&reading->excerpt->remarks,
		  intern_format("the record goes back to %s; --since shows more of it",
				moment_text(reading->first_ns, 0)));
}

static const char *bound_text(const char *word, u64 ns)
{
	return ns && ns != NEVER ? intern_format(" %s %s", word, moment_text(ns, 0)) : "";
}

static __noreturn void refuse_empty_span(struct reading *reading)
{
	const char *there = what_is_there(reading), *gap = "";

	if (!reading->last_ns)
		die("%s", there);
	if (reading->first_ns < reading->since_ns && reading->last_ns > reading->until_ns)
		gap = intern_format(", with a gap%s%s%s", bound_text("from", reading->before_ns),
				    bound_text("to", reading->after_ns),
				    reading->before_ns || reading->after_ns != NEVER ? "" :
										       " there");
	die("nothing was recorded%s%s; %s%s%s%s", bound_text("since", reading->since_ns),
	    bound_text("until", reading->until_ns), there, gap, reading->damage ? "; see " : "",
	    reading->damage ?: "");
}

static void open_source(struct reading *reading)
{
	const char *path = reading->selection->path;
	struct stat status;
	int error;

	if (reading->stream)
		return;
	if (!strcmp(path, "-")) {
		reading->stream = stdin;
		return;
	}
	if (stat(path, &status))
		refuse_unreadable(path, errno);
	if (S_ISDIR(status.st_mode)) {
		error = day_files_list(&reading->files, path);
	} else {
		reading->stream = fopen(path, "re");
		error = reading->stream ? 0 : errno;
	}
	if (error)
		refuse_unreadable(path, error);
}

static void conclude(const struct reading *reading, u64 now_ns)
{
	struct excerpt *excerpt = reading->excerpt;

	excerpt->since_ns = reading->since_ns;
	/* This machine's own history should reach the present, but a copy need not. */
	if (reading->until_ns != NEVER || !strcmp(reading->name, HISTORY_DIRECTORY))
		excerpt->until_ns = min_u64(reading->until_ns, now_ns);
	/* The interval that is under way is no gap. */
	if (reading->last_end_ns <= now_ns &&
	    (now_ns - reading->last_end_ns) / 2 <= reading->last_duration_ns)
		excerpt->until_ns = min_u64(excerpt->until_ns, reading->last_end_ns);
	if (reading->nr_damaged)
		words_add(&excerpt->remarks,
			  intern_format("%llu damaged line%s left out; see %s", reading->nr_damaged,
					reading->nr_damaged == 1 ? " is" : "s are",
					reading->damage));
	if (reading->files.nr_packed)
		words_add(
			&excerpt->remarks,
			intern_format("%llu compressed file%s left out; decompress what is needed",
				      reading->files.nr_packed,
				      reading->files.nr_packed == 1 ? " is" : "s are"));
}

void history_visit(const struct selection *selection, FILE *stream, interval_visitor *visit,
		   void *context, struct excerpt *excerpt)
{
	struct reading reading = {
		.selection = selection,
		.name = saved_name(selection->path),
		.stream = stream,
		.until_ns = NEVER,
		.visit = visit,
		.context = context,
		.excerpt = excerpt,
		.first_ns = NEVER,
		.after_ns = NEVER,
	};
	u64 now_ns = realtime_ns();

	*excerpt = (struct excerpt){ .begin_ns = NEVER };
	open_source(&reading);
	set_span(&reading, now_ns);
	read_all(&reading);
	if (!reading.count)
		refuse_empty_span(&reading);
	conclude(&reading, now_ns);
	free(reading.files.all);
}
