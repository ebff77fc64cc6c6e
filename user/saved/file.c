// SPDX-License-Identifier: GPL-2.0
/* From a file to its JSON values, within the limits. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "saved/saved.h"

#define MAX_BYTES ((size_t)SAVED_MAX_MIB << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WHITE_SPACE " \t\r\n"

struct source {
	const char *name;
	char *text; /* terminated */
	const char *at, *end;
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

static void read_source(struct source *source, const char *path)
{
	FILE *file = strcmp(path, "-") != 0 ? fopen(path, "re") : stdin;
	struct stat status;
	size_t size;

	source->name = saved_name(path);
	if (!file || fstat(fileno(file), &status))
		die("cannot read %s: %s", source->name, strerror(errno));

	/* Only the pages that the file fills are ever touched. */
	source->text = zalloc(MAX_BYTES + 2);
	size = status.st_size;
	if (size <= MAX_BYTES)
		size = fread(source->text, 1, MAX_BYTES + 1, file);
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

/* Returns false at the end of the file. */
static bool next_result(struct source *source, struct report *report)
{
	struct json_tokener *tokener;
	struct json_object *result;

	source->at += strspn(source->at, WHITE_SPACE);
	if (source->at == source->end)
		return false;

	tokener = must(json_tokener_new_ex(SAVED_MAX_DEPTH));
	result = json_tokener_parse_ex(tokener, source->at, source->end - source->at);
	source->at += json_tokener_get_parse_end(tokener);
	if (json_tokener_get_error(tokener) != json_tokener_success)
		refuse(source, json_tokener_get_error(tokener));
	json_tokener_free(tokener);

	saved_decode(result, source->name, report);
	json_object_put(result);
	return true;
}

static void check_sums(const struct report *report, const char *name)
{
	u64 waits = 0, wait_ns = 0;

	for (size_t i = 0; i < report->nr_rows; i++) {
		if (__builtin_add_overflow(waits, report->rows[i].stats.count, &waits) ||
		    __builtin_add_overflow(wait_ns, report->rows[i].stats.total_ns, &wait_ns))
			die("%s is damaged: its rows add up to more than 64 bits hold", name);
	}
}

/* An interval without rows shows no stack, so only the keys that have names must agree. */
static bool is_later_interval(const struct report *next, const struct report *previous)
{
	return previous->interval && next->interval > previous->interval &&
	       !((next->keys ^ previous->keys) & ~(KEY_STACK | KEY_OWNER_STACK));
}

void saved_read(const char *path, struct report *report)
{
	struct source source;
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
	check_sums(report, source.name);
	report_share_lock_names(report);
}
