/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs lockstat-read. Its arguments are a printf format, split into words as a shell would.
 * Nothing here is freed: each test is a process of its own.
 */
#ifndef SELFTESTS_READER_H
#define SELFTESTS_READER_H

#include <stdint.h>
#include <sys/types.h>

#include <json-c/json.h>

#include "text.h"

#define EXIT_USAGE 2

struct reader {
	pid_t pid;
	/* The other end of its standard input, a socket. */
	int input;
	int out_fd, err_fd;

	/* Once it has ended: its exit status, or minus the signal that killed it. */
	int status;
	char *out, *err;
};

/* If set, this runs in the reader's process just before the exec. */
extern void (*reader_prepare)(void);

/* Runs the reader to its end. */
__printf(1, 2) struct reader *reader_run(const char *format, ...);
/* Only starts it. */
__printf(1, 2) struct reader *reader_spawn(const char *format, ...);
/* Returns once it has started a capture. */
__printf(1, 2) struct reader *reader_start(const char *format, ...);
struct reader *reader_wait(struct reader *reader);
/* On its standard error, while it still runs. */
bool reader_has_said(const struct reader *reader, const char *words);
/* If so, reader_wait() returns at once. */
bool reader_has_exited(const struct reader *reader);

/*
 * Returns once a capture is running, which lasts until reader_end(). It adds a COMMAND to do so,
 * which is the scope unless the arguments give another, such as -a.
 */
__printf(1, 2) struct reader *reader_begin(const char *format, ...);
/* Fails the test unless the reader exits with status 0. */
struct reader *reader_end(struct reader *reader);

/* Whether it exited with @status, having printed only one line of error, which matches @pattern. */
bool reader_refused(const struct reader *reader, int status, const char *pattern);

/* Parses the standard output of a reader that must have succeeded. */
json_object *reader_json(const struct reader *reader);
/* Ends a watch --json, and gives its lines as the rows of a result. */
json_object *reader_events(struct reader *reader);

/* A member that must exist. @path may go deeper, as in "losses/no_slot" or "stack/0". */
json_object *json_at(json_object *object, const char *path);
int64_t json_number(json_object *object, const char *path);
const char *json_text(json_object *object, const char *path);

/*
 * The rows of a result that match every word of the format. A word is KEY=PATTERN, as in
 * "type=rwsem:? caller=known_take_* tid=%d" or "other=true"; "" matches all rows.
 */
__printf(2, 3) int rows_count(json_object *result, const char *format, ...);
__printf(3, 4) int64_t rows_sum(json_object *result, const char *field, const char *format, ...);
/* Fails the test unless exactly one row matches. */
__printf(2, 3) json_object *rows_one(json_object *result, const char *format, ...);

#define rows_waits(result, ...) rows_sum(result, "contended", __VA_ARGS__)

#endif
