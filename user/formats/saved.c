// SPDX-License-Identifier: GPL-2.0
/* From a file to its results, within the limits. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/brief.h"
#include "formats/load.h"
#include "formats/saved.h"
#include "formats/sums.h"

#define MAX_BYTES ((size_t)SAVED_MAX_MIB << 20)

struct source {
	char *text;
	struct scanner scanner;
	struct sums sums; /* of the results so far */
};

/* Reads to the end of @file, or until it has passed the limit, and returns the size. */
static size_t read_text(struct source *source, FILE *file, size_t expected)
{
	size_t size = 0, room = max_u64(expected + 1, BUFSIZ);

	for (source->text = NULL;; room = min_u64(room + room / 2, MAX_BYTES + 1)) {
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
	const char *name = saved_name(path), *start;
	struct stat status;
	size_t size;

	if (!file || fstat(fileno(file), &status))
		die("cannot read %s: %s", name, strerror(errno));

	size = status.st_size;
	if (size <= MAX_BYTES)
		size = read_text(source, file, size);
	if (ferror(file))
		die("cannot read %s: %s", name, strerror(errno));
	if (size > MAX_BYTES)
		die("%s is larger than the limit of %d MiB; save fewer rows with -E", name,
		    SAVED_MAX_MIB);
	fclose(file);

	/* After a crash, what never reached the disk may read as zeros. */
	while (size && !source->text[size - 1])
		size--;
	start = source->text;
	if (count_bytes(start, start + size, '{') > SAVED_MAX_OBJECTS)
		die("%s has more than the limit of %d JSON objects; save fewer rows with -E", name,
		    SAVED_MAX_OBJECTS);
	source->scanner = scan_begin(name, source->text, size);
}

/* Returns false if the file ends within it. */
static bool next_result(struct source *source, struct result *result)
{
	struct json_object *head = scan_result(&source->scanner);

	if (!head)
		return false;
	result_load(head, &source->scanner, result);
	check_sums(&source->sums, result, source->scanner.name);
	return true;
}

static __noreturn void refuse_truncated(const struct scanner *scanner)
{
	die("%s is truncated: it ends in line %zu, in the middle of a result", scanner->name,
	    1 + count_bytes(scanner->text, scanner->end, '\n'));
}

/* A full disk or a kill tears the last line. Damage with more lines after it is something else. */
static void drop_torn_interval(const struct scanner *scanner, struct result *result)
{
	const char *line_end = strchrnul(scanner->at, '\n');

	if (!result->interval || strstr(line_end, "\n{"))
		refuse_truncated(scanner);
	result_remark(
		result,
		intern_format("the file's last interval is cut short, and is left out; %s %llu",
			      "the figures end with interval", result->interval));
}

/* An interval without rows shows no stack, so only the keys that have names must agree. */
static bool is_later_interval(const struct result *next, const struct result *previous)
{
	return previous->interval && next->interval > previous->interval &&
	       !((next->keys ^ previous->keys) & ~STACK_KEYS);
}

/* NULL, and nothing is consumed, unless the file is one of "why". */
static struct json_object *scan_findings(struct scanner scanner)
{
	struct json_object *head = scan_result(&scanner);

	if (!json_object_object_get(head, WHY_MEMBER) || scanner.next_row) {
		scan_end(&scanner);
		return NULL;
	}
	if (scan_has_more(&scanner))
		die("%s goes on after the findings of 'why'; a file holds those of one run",
		    scanner.name);
	return head;
}

static void add_up_results(struct source *source, struct result *result)
{
	struct scanner *scanner = &source->scanner;
	struct result next;

	if (!next_result(source, result))
		refuse_truncated(scanner);
	while (scan_has_more(scanner)) {
		if (!next_result(source, &next)) {
			drop_torn_interval(scanner, result);
			break;
		}
		if (!is_later_interval(&next, result))
			die("%s holds several results that are not the intervals of one capture",
			    scanner->name);
		result->keys &= next.keys;
		result->interval = next.interval;
		result_append(result, &next);
		result_free(&next);
	}
	scan_end(scanner);
	result->interval = 0;
	result->start_ns = 0;
}

/* Only the start of a file is looked at, and a pipe not at all: that would consume it. */
static bool is_history(const char *path)
{
	struct stat status;
	char *start;
	ssize_t size;
	bool is;
	int fd;

	if (!strcmp(path, "-") || stat(path, &status))
		return false;
	if (!S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	start = zalloc(2 * BRIEF_MAX_BYTES);
	size = read(fd, start, 2 * BRIEF_MAX_BYTES);
	is = size > 0 && has_brief_mark(start, size);
	free(start);
	close(fd);
	return is;
}

struct json_object *saved_read_any(struct selection selection, struct interval *sum,
				   bool takes_findings)
{
	struct json_object *findings = NULL;
	struct source source = {};
	struct scanner *scanner = &source.scanner;

	*sum = (struct interval){};
	if (selection.since || selection.until || is_history(selection.path)) {
		history_add_up(&selection, NULL, sum);
		return NULL;
	}

	read_source(&source, selection.path);
	if (!scan_has_more(scanner))
		die("%s is empty", scanner->name);
	if (has_brief_mark(scanner->at, min_u64(scanner->end - scanner->at, 2 * BRIEF_MAX_BYTES))) {
		history_add_up(&selection,
			       must(fmemopen(source.text, scanner->end - source.text, "r")), sum);
	} else {
		findings = takes_findings ? scan_findings(*scanner) : NULL;
		if (!findings)
			add_up_results(&source, &sum->result);
		result_share_lock_names(&sum->result);
	}
	free(source.text);
	return findings;
}

void saved_read(struct selection selection, struct result *result)
{
	struct interval sum;

	saved_read_any(selection, &sum, false);
	stalls_free(&sum.stalls);
	*result = sum.result;
}
