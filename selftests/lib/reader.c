// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <wordexp.h>

#include "device.h"
#include "reader.h"
#include "require.h"

#define READER_PATH "../user/lockstat-read"
/* Says that it runs, and so that the capture does, then waits for a line. */
#define BRACKET_COMMAND "-- /bin/sh -c 'echo >&0; read line'"

void (*reader_prepare)(void);

static void exec_reader(const struct reader *reader, int input, const char *arguments)
{
	/* Opened first, as an ordinary user may be unable to reach the checkout. */
	int program = open(READER_PATH, O_PATH | O_CLOEXEC);
	wordexp_t words;

	REQUIRE(program >= 0);
	REQUIRE(!wordexp("lockstat-read", &words, 0));
	REQUIRE(!wordexp(arguments, &words, WRDE_APPEND | WRDE_NOCMD));
	dup2(input, STDIN_FILENO);
	dup2(reader->out_fd, STDOUT_FILENO);
	dup2(reader->err_fd, STDERR_FILENO);
	if (reader_prepare)
		reader_prepare();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	REQUIRE(!fexecve(program, words.we_wordv, environ));
}

/* A file, unlike a pipe, never blocks the reader while the test is busy. */
static int output_file(void)
{
	int fd = memfd_create("output", MFD_CLOEXEC);

	REQUIRE(fd >= 0 && !fcntl(fd, F_SETFL, O_APPEND));
	return fd;
}

struct reader *reader_spawn(const char *format, ...)
{
	struct reader *reader = calloc(1, sizeof(*reader));
	char *arguments = FORMATTED(format);
	int ends[2];

	REQUIRE(reader && !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
	reader->input = ends[0];
	reader->out_fd = output_file();
	reader->err_fd = output_file();
	reader->pid = fork();
	REQUIRE(reader->pid >= 0);
	if (!reader->pid)
		exec_reader(reader, ends[1], arguments);
	close(ends[1]);
	return reader;
}

struct reader *reader_wait(struct reader *reader)
{
	int status;

	REQUIRE(waitpid(reader->pid, &status, 0) == reader->pid);
	close(reader->input);
	reader->status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
	reader->out = text_read(reader->out_fd);
	reader->err = text_read(reader->err_fd);
	return reader;
}

struct reader *reader_run(const char *format, ...)
{
	return reader_wait(reader_spawn("%s", FORMATTED(format)));
}

static void __attribute__((noreturn)) reader_failed(const struct reader *reader, const char *why)
{
	fprintf(stderr, "# lockstat-read %s (status %d):\n%s%s", why, reader->status, reader->err,
		reader->out);
	abort();
}

bool reader_has_said(const struct reader *reader, const char *words)
{
	char text[4096] = "";

	REQUIRE(pread(reader->err_fd, text, sizeof(text) - 1, 0) >= 0);
	return strstr(text, words);
}

bool reader_has_exited(const struct reader *reader)
{
	siginfo_t info = {};

	REQUIRE(!waitid(P_PID, reader->pid, &info, WEXITED | WNOHANG | WNOWAIT));
	return info.si_pid;
}

/* The captures of a killed reader may end later than it, if it had just forked a deputy. */
static bool has_risen(unsigned int *captures)
{
	unsigned int before = *captures;

	*captures = device_captures();
	return *captures > before;
}

struct reader *reader_start(const char *format, ...)
{
	unsigned int captures = device_captures();
	struct reader *reader = reader_spawn("%s", FORMATTED(format));

	WAIT_UNTIL(has_risen(&captures) || reader_has_exited(reader));
	if (reader_has_exited(reader))
		reader_failed(reader_wait(reader), "ended too soon");
	return reader;
}

struct reader *reader_begin(const char *format, ...)
{
	struct reader *reader = reader_spawn("%s " BRACKET_COMMAND, FORMATTED(format));
	char newline;

	if (read(reader->input, &newline, 1) != 1)
		reader_failed(reader_wait(reader), "did not run its command");
	return reader;
}

struct reader *reader_end(struct reader *reader)
{
	send(reader->input, "\n", 1, MSG_NOSIGNAL);
	if (reader_wait(reader)->status)
		reader_failed(reader, "failed");
	return reader;
}

bool reader_refused(const struct reader *reader, int status, const char *pattern)
{
	if (reader->status != status)
		fprintf(stderr, "# status %d, not %d: %s\n", reader->status, status, reader->err);
	return reader->status == status && text_matches(reader->out, "\\`\\'") &&
	       text_matches(reader->err, "\\`lockstat-read: .*%s.*\n\\'", pattern);
}

json_object *reader_json(const struct reader *reader)
{
	json_object *result = json_tokener_parse(reader->out);

	if (reader->status || !result)
		reader_failed(reader, "gave no JSON result");
	return result;
}

json_object *reader_events(struct reader *reader)
{
	json_object *result = json_object_new_object(), *rows = json_object_new_array();
	char *rest = reader_end(reader)->out, *line;

	while ((line = strsep(&rest, "\n")) && *line) {
		json_object *event = json_tokener_parse(line);

		REQUIRE(event);
		json_object_array_add(rows, event);
	}
	json_object_object_add(result, "rows", rows);
	return result;
}

json_object *json_at(json_object *object, const char *path)
{
	json_object *member;

	if (json_pointer_getf(object, &member, "/%s", path)) {
		fprintf(stderr, "# no %s in %s\n", path, json_object_to_json_string(object));
		abort();
	}
	return member;
}

int64_t json_number(json_object *object, const char *path)
{
	json_object *member = json_at(object, path);

	REQUIRE(json_object_is_type(member, json_type_int));
	return json_object_get_int64(member);
}

const char *json_text(json_object *object, const char *path)
{
	return json_object_get_string(json_at(object, path));
}

static bool row_matches(json_object *row, const char *conditions)
{
	char *rest = strdupa(conditions), *pattern;

	while ((pattern = strtok_r(rest, " ", &rest))) {
		const char *key = strsep(&pattern, "=");
		const char *value = json_object_get_string(json_object_object_get(row, key));

		REQUIRE(pattern);
		if (!value || fnmatch(pattern, value, FNM_EXTMATCH))
			return false;
	}
	return true;
}

static json_object *matching_rows(json_object *result, const char *conditions)
{
	json_object *rows = json_at(result, "rows"), *matches = json_object_new_array();

	for (size_t i = 0; i < json_object_array_length(rows); i++) {
		json_object *row = json_object_array_get_idx(rows, i);

		if (row_matches(row, conditions))
			json_object_array_add(matches, json_object_get(row));
	}
	return matches;
}

int rows_count(json_object *result, const char *format, ...)
{
	return json_object_array_length(matching_rows(result, FORMATTED(format)));
}

int64_t rows_sum(json_object *result, const char *field, const char *format, ...)
{
	json_object *rows = matching_rows(result, FORMATTED(format));
	int64_t sum = 0;

	for (size_t i = 0; i < json_object_array_length(rows); i++)
		sum += json_number(json_object_array_get_idx(rows, i), field);
	return sum;
}

json_object *rows_one(json_object *result, const char *format, ...)
{
	char *conditions = FORMATTED(format);
	json_object *rows = matching_rows(result, conditions);

	if (json_object_array_length(rows) != 1) {
		fprintf(stderr, "# %zu rows match \"%s\" in %s\n", json_object_array_length(rows),
			conditions, json_text(result, "rows"));
		abort();
	}
	return json_object_array_get_idx(rows, 0);
}
