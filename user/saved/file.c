// SPDX-License-Identifier: GPL-2.0
/* From a file to its JSON values, within the limits. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "saved/saved.h"

#define MAX_BYTES ((size_t)SAVED_MAX_MIB << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WHITE_SPACE " \t\r\n"

struct sums {
	u64 duration_ns, omitted_rows, waits, wait_ns;
};

struct source {
	const char *name;
	char *text; /* terminated */
	const char *at, *end;
	struct sums sums; /* of the results so far */
};

const char *saved_name(const char *path)
{
	return strcmp(path, "-") != 0 ? path : "standard input";
}

static size_t count_bytes(const char *from, const char *end, char byte)
{
	size_t count = 0;

	while (from < end)
		count += *from++ == byte;
	return count;
}

/* Reads to the end of @file, or until it has passed the limit, and returns the size. */
static size_t read_text(struct source *source, FILE *file)
{
	size_t size = 0, room = BUFSIZ;

	for (source->text = NULL;; room = min_u64(2 * room, MAX_BYTES + 1)) {
		source->text = must(realloc(source->text, room + 1));
		size += fread(source->text + size, 1, room - size, file);
		if (size < room || size > MAX_BYTES)
			break;
	}
	source->text[size] = '\0';
	return size;
}

static void read_source(struct source *source, const char *path)
{
	FILE *file = strcmp(path, "-") != 0 ? fopen(path, "re") : stdin;
	struct stat status;
	size_t size;

	source->name = saved_name(path);
	if (!file || fstat(fileno(file), &status))
		die("cannot read %s: %s", source->name, strerror(errno));

	size = status.st_size;
	if (size <= MAX_BYTES)
		size = read_text(source, file);
	if (ferror(file))
		die("cannot read %s: %s", source->name, strerror(errno));
	if (size > MAX_BYTES)
		die("%s is larger than the limit of %d MiB; save fewer rows with -E", source->name,
		    SAVED_MAX_MIB);
	fclose(file);

	source->at = source->text;
	source->end = source->text + size;
	if (count_bytes(source->at, source->end, '{') > SAVED_MAX_OBJECTS)
		die("%s has more than the limit of %d JSON objects; save fewer rows with -E",
		    source->name, SAVED_MAX_OBJECTS);
	if (!strncmp(source->at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		source->at += strlen(BYTE_ORDER_MARK);
}

static __noreturn void refuse(const struct source *source, enum json_tokener_error error)
{
	size_t line = 1 + count_bytes(source->text, source->at, '\n');

	if (error == json_tokener_continue)
		die("%s is truncated: it ends in line %zu, in the middle of a result", source->name,
		    line);
	if (error == json_tokener_error_depth)
		die("%s is nested deeper than the limit of %d levels", source->name,
		    SAVED_MAX_DEPTH);
	die("%s is not JSON in UTF-8, as --json writes it: %s in line %zu", source->name,
	    json_tokener_error_desc(error), line);
}

/* A sum is held to the limit of its terms, so that it cannot wrap, and can be saved and read. */
static u64 checked_sum(u64 a, u64 b, const char *name)
{
	if (a + b > INT64_MAX)
		die("%s is damaged: its figures add up to more than 63 bits hold", name);
	return a + b;
}

/* Adds the figures of one result to those of the results before it. */
static void check_sums(struct sums *sums, const struct report *report, const char *name)
{
	sums->duration_ns = checked_sum(sums->duration_ns, report->duration_ns, name);
	sums->omitted_rows = checked_sum(sums->omitted_rows, report->omitted_rows, name);
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++)
		sums->waits = checked_sum(sums->waits, report->losses[loss], name);
	for (size_t i = 0; i < report->nr_rows; i++) {
		sums->waits = checked_sum(sums->waits, report->rows[i].stats.count, name);
		sums->wait_ns = checked_sum(sums->wait_ns, report->rows[i].stats.total_ns, name);
	}
}

/* Returns false at the end of the file. */
static bool next_result(struct source *source, struct report *report)
{
	enum json_tokener_error error;
	struct json_tokener *tokener;
	struct json_object *result;

	source->at += strspn(source->at, WHITE_SPACE);
	if (source->at == source->end)
		return false;

	tokener = must(json_tokener_new_ex(SAVED_MAX_DEPTH));
	result = json_tokener_parse_ex(tokener, source->at, source->end - source->at);
	source->at += json_tokener_get_parse_end(tokener);
	error = json_tokener_get_error(tokener);
	json_tokener_free(tokener);
	if (error != json_tokener_success)
		refuse(source, error);

	saved_decode(result, source->name, report);
	json_object_put(result);
	check_sums(&source->sums, report, source->name);
	return true;
}

/* An interval without rows shows no stack, so only the keys that have names must agree. */
static bool is_later_interval(const struct report *next, const struct report *previous)
{
	return previous->interval && next->interval > previous->interval &&
	       !((next->keys ^ previous->keys) & ~(KEY_STACK | KEY_OWNER_STACK));
}

void saved_read(const char *path, struct report *report)
{
	struct source source = {};
	struct report next;

	read_source(&source, path);
	if (!next_result(&source, report))
		die("%s is empty", source.name);
	while (next_result(&source, &next)) {
		if (!is_later_interval(&next, report))
			die("%s holds several results that are not the intervals of one capture",
			    source.name);
		report->keys &= next.keys;
		report->interval = next.interval;
		report_append(report, &next);
		report_free(&next);
	}
	free(source.text);

	report->interval = 0;
	report->start_ns = 0;
	report_share_lock_names(report);
}
