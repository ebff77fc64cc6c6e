// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/output.h"
#include "util/stall.h"

#define MAX_LINKS 40

static __noreturn void fail(const struct output *output)
{
	/* As with "| head", whoever read has had enough. */
	if (errno == EPIPE)
		exit(EXIT_SIGNAL_BASE + SIGPIPE);
	die("cannot write %s: %s", output->name,
	    errno == ECANCELED ? "nothing reads it, and a signal ended the wait" : strerror(errno));
}

/*
 * The name to replace so that links to it stay links; it need not exist. A link in /proc, as
 * behind /dev/fd/3, stands for an open file and not for a name, and gives NULL.
 */
static const char *follow_links(const char *path)
{
	struct stat link, proc = {};
	char next[PATH_MAX];

	stat("/proc/self", &proc);
	for (int i = 0; i < MAX_LINKS; i++) {
		int length = readlink(path, next, sizeof(next));

		if (length <= 0)
			break;
		if (!lstat(path, &link) && link.st_dev == proc.st_dev)
			return NULL;
		path = intern_format("%.*s%.*s", next[0] == '/' ? 0 : directory_length(path), path,
				     length, next);
	}
	return path;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static void prepare(struct output *output, const char *path, bool is_private)
{
	const char *target = NULL;
	struct stat file, out;
	bool exists;

	*output = (struct output){ .name = "standard output", .device = stdout };
	if (!path || !strcmp(path, "-"))
		return;

	output->name = path;
	exists = !stat(path, &file);
	if (exists && !fstat(STDOUT_FILENO, &out) && same_file(&file, &out))
		return;
	if (exists ? faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) : errno != ENOENT)
		fail(output);
	if (exists && is_private && file_is_planted(follow_links(path) ?: path))
		die("cannot write %s: it is another user's, in a directory that all share", path);

	if (!exists || S_ISREG(file.st_mode))
		target = follow_links(path);
	output->device = target ? NULL : fopen(path, "ae");
	output->replacement = target ? replacement_new(target, is_private) : NULL;
	if (!output->device && !output->replacement)
		fail(output);
}

void output_prepare(struct output *output, const char *path)
{
	prepare(output, path, true);
}

void output_prepare_public(struct output *output, const char *path)
{
	prepare(output, path, false);
}

void output_spare(const struct output *output, const char *input)
{
	struct stat in, out;

	if (!input || (strcmp(input, "-") != 0 ? stat(input, &in) : fstat(STDIN_FILENO, &in)))
		return;
	if (output->device ? fstat(fileno(output->device), &out) : stat(output->name, &out))
		return;
	if (S_ISREG(in.st_mode) && same_file(&in, &out))
		usage_error("%s is both the input and the output; write to another file",
			    strcmp(input, "-") != 0 ? input : output->name);
}

bool output_is_terminal(const struct output *output)
{
	return output->device && isatty(fileno(output->device));
}

FILE *output_begin(struct output *output)
{
	/* Passing the file size limit is then a failed write like any other. */
	signal(SIGXFSZ, SIG_IGN);
	output->stream = output->device ? stall_guard(output->device) :
					  replacement_stream(output->replacement);
	return output->stream;
}

FILE *output_begin_records(struct output *output)
{
	output->holds_records = true;
	return output_begin(output);
}

void output_flush(struct output *output)
{
	struct replacement *replacement = output->holds_records ? output->replacement : NULL;
	int error = 0;

	/* stdio may have met the failure many system calls ago, and errno has moved on. */
	if (fflush(output->stream) || ferror(output->stream)) {
		error = output->device ? stall_error() : replacement_error(output->replacement);
		error = error ?: errno ?: EIO;
	}
	/* What fitted of the first records is worth a name, but not an older file. */
	if (replacement && replacement_has_data(replacement) &&
	    (!error || access(output->name, F_OK)) && replacement_publish(replacement))
		error = error ?: errno;
	errno = error;
	if (error)
		fail(output);
}

static void commit_replacement(struct output *output)
{
	struct replacement *replacement = output->replacement;

	if (output->holds_records && !replacement_has_data(replacement) &&
	    !access(output->name, F_OK))
		note("nothing was recorded, so %s still holds what it did before", output->name);
	else if (replacement_publish(replacement))
		fail(output);
	if (fclose(output->stream))
		fail(output);
}

void output_commit(struct output *output)
{
	output_flush(output);
	if (output->replacement) {
		commit_replacement(output);
		return;
	}
	if (output->stream != output->device)
		fclose(output->stream);
	if (!output_is_stdout(output) && fclose(output->device))
		fail(output);
}
