// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "formats/history.h"
#include "formats/reading.h"
#include "util/moment.h"

const char *saved_name(const char *path)
{
	return strcmp(path, "-") != 0 ? path : "standard input";
}

/* For a message, after the reading. */
static const char *what_is_there(struct reading *reading)
{
	const char *damage;

	reading_survey(reading);
	damage = reading->damage.first ?: reading->unplaced.first;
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
		reading_run(reading);
	usage_error("%s; %s", complaint, what_is_there(reading));
}

static u64 read_bound(struct reading *reading, const char *option, const char *text, u64 now_ns)
{
	u64 ns;

	if (!read_moment(text, now_ns, &ns))
		refuse_times(reading,
			     intern_format("%s takes a time such as %s, not '%s'", option,
					   "03:00, '2026-03-01 03:00:00', yesterday or -1h", text));
	return ns;
}

/* To the same time of day, which is not 24 hours if the clocks were changed in between. */
static void go_back_a_day(struct reading *reading, u64 now_ns)
{
	time_t second = reading->since_ns / NSEC_PER_SEC;
	struct tm local = *localtime(&second);
	u64 day_ns;

	local.tm_mday--;
	local.tm_isdst = -1;
	day_ns = (second - mktime(&local)) * NSEC_PER_SEC;
	if (reading->until_ns == NEVER)
		reading->until_ns = max_u64(now_ns, reading->since_ns);
	reading->since_ns -= min_u64(day_ns, reading->since_ns);
	reading->until_ns -= min_u64(day_ns, reading->until_ns);
}

/* Lines from a time when the clock was ahead must not hide the present. */
static void keep_to_latest(struct reading *reading, u64 latest_ns, u64 now_ns)
{
	u64 end_ns;

	reading_survey(reading);
	end_ns = min_u64(reading->last_ns, now_ns);
	if (end_ns <= reading->first_ns || end_ns - reading->first_ns <= latest_ns)
		return;
	reading->since_ns = end_ns - latest_ns;
	words_add(&reading->excerpt->remarks,
		  intern_format("the record goes back to %s; --since shows more of it",
				moment_text(reading->first_ns, 0)));
}

static void set_span(struct reading *reading, const struct selection *selection, u64 now_ns)
{
	if (selection->since)
		reading->since_ns = read_bound(reading, "--since", selection->since, now_ns);
	if (selection->until)
		reading->until_ns = read_bound(reading, "--until", selection->until, now_ns);
	if (reading->since_ns > reading->until_ns)
		refuse_times(reading, intern_format("--since %s is after --until %s",
						    moment_text(reading->since_ns, 0),
						    moment_text(reading->until_ns, 0)));
	if (selection->is_day_before)
		go_back_a_day(reading, now_ns);
	if (selection->latest_ns)
		keep_to_latest(reading, selection->latest_ns, now_ns);
}

static const char *bound_text(const char *word, u64 ns)
{
	return ns && ns != NEVER ? intern_format(" %s %s", word, moment_text(ns, 0)) : "";
}

static __noreturn void refuse_empty_span(struct reading *reading)
{
	const char *there = what_is_there(reading), *gap = "";
	const char *damage = reading->damage.first;

	if (!reading->last_ns)
		die("%s", there);
	if (reading->first_ns < reading->since_ns && reading->last_ns > reading->until_ns)
		gap = intern_format(", with a gap%s%s%s", bound_text("from", reading->before_ns),
				    bound_text("to", reading->after_ns),
				    reading->before_ns || reading->after_ns != NEVER ? "" :
										       " there");
	die("nothing %s%s%s; %s%s%s%s", damage ? "can be read" : "was recorded",
	    bound_text("since", reading->since_ns), bound_text("until", reading->until_ns), there,
	    gap, damage ? "; see " : "", damage ?: "");
}

static void open_source(struct reading *reading, const char *path)
{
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
	const struct damage damage = reading->damage;
	const struct stamp last = reading->visited;
	struct excerpt *excerpt = reading->excerpt;

	excerpt->since_ns = reading->since_ns;
	/* This machine's own history should reach the present, but a copy need not. */
	if (reading->until_ns != NEVER || !strcmp(reading->name, HISTORY_DIRECTORY))
		excerpt->until_ns = min_u64(reading->until_ns, now_ns);
	/* The interval that is under way is no gap. */
	if (last.end_ns <= now_ns && (now_ns - last.end_ns) / 2 <= last.duration_ns)
		excerpt->until_ns = min_u64(excerpt->until_ns, last.end_ns);
	if (reading->other_host)
		words_add(&excerpt->remarks, intern_format("the intervals are of both %s and %s",
							   reading->host, reading->other_host));
	if (damage.lines)
		words_add(&excerpt->remarks,
			  intern_format("%llu damaged line%s left out; see %s", damage.lines,
					damage.lines == 1 ? " is" : "s are", damage.first));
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
	open_source(&reading, selection->path);
	set_span(&reading, selection, now_ns);
	reading_run(&reading);
	if (!reading.count)
		refuse_empty_span(&reading);
	conclude(&reading, now_ns);
	free(reading.files.all);
}
