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

#define MAX_LINKS 40

/* The unfinished file, which an exit for any reason removes. */
static char *temporary;

static __noreturn void fail(const struct output *output)
{
	die("cannot write %s: %s", output->name, strerror(errno));
}

static void remove_temporary(void)
{
	if (temporary)
		unlink(temporary);
	free(temporary);
	temporary = NULL;
}

static int directory_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 - path : 0;
}

static int create_temporary(const struct output *output)
{
	char *path = format_string("%.*s.lockstat-XXXXXX", directory_length(output->target),
				   output->target);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		fail(output);
	temporary = path;
	return fd;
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

static bool is_stdout(const struct stat *file)
{
	struct stat out;

	return !fstat(STDOUT_FILENO, &out) && out.st_dev == file->st_dev &&
	       out.st_ino == file->st_ino;
}

void output_prepare(struct output *output, const char *path)
{
	struct stat file;
	bool exists;

	*output = (struct output){ .name = "standard output", .stream = stdout };
	if (!path || !strcmp(path, "-"))
		return;

	output->name = path;
	exists = !stat(path, &file);
	if (exists && is_stdout(&file))
		return;
	if (exists ? faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) : errno != ENOENT)
		fail(output);

	if (!exists || S_ISREG(file.st_mode))
		output->target = follow_links(path);
	if (output->target) {
		output->stream = NULL;
		close(create_temporary(output));
		remove_temporary();
		atexit(remove_temporary);
		return;
	}
	output->stream = fopen(path, "ae");
	if (!output->stream)
		fail(output);
}

static int inherit_permissions(int fd, const char *target)
{
	mode_t mask = umask(0);
	struct stat old;

	umask(mask);
	if (stat(target, &old))
		return fchmod(fd, 0666 & ~mask);
	/* Only root can give a file away; anyone else's result becomes their own. */
	if (fchown(fd, old.st_uid, old.st_gid) && errno != EPERM)
		return -1;
	return fchmod(fd, old.st_mode & 0777);
}

FILE *output_begin(struct output *output)
{
	int fd;

	/* Passing the file size limit is then a failed write like any other. */
	signal(SIGXFSZ, SIG_IGN);
	if (!output->target)
		return output->stream;

	fd = create_temporary(output);
	/* Some file systems, such as FAT, have no permissions to set. */
	if (inherit_permissions(fd, output->target) && errno != EPERM)
		fail(output);
	output->stream = must(fdopen(fd, "w"));
	return output->stream;
}

void output_flush(struct output *output)
{
	if (fflush(output->stream) || ferror(output->stream))
		fail(output);
}

void output_commit(struct output *output)
{
	output_flush(output);
	if (output_is_stdout(output))
		return;
	if ((output->target && fsync(fileno(output->stream))) || fclose(output->stream))
		fail(output);
	output->stream = NULL;
	if (output->target && rename(temporary, output->target))
		fail(output);
	free(temporary);
	temporary = NULL;
}
