// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/parse.h"
#include "util/replacement.h"

#define MAX_COPY_BYTES (1 << 30)
/* Sticky, and writable by all. */
#define SHARED_MODE 01002

struct replacement {
	const char *target;
	bool is_private;
	bool has_data;
	int error;
	int fd; /* -1 until the file exists */
};

static char *temporary;
/* stdio flushes after the handlers of atexit(), which must not make a file that nobody removes. */
static bool exiting;

static void forget_temporary(void)
{
	free(temporary);
	temporary = NULL;
}

static void remove_temporary(void)
{
	if (temporary)
		unlink(temporary);
	forget_temporary();
}

static void abandon(void)
{
	exiting = true;
	remove_temporary();
}

int directory_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 - path : 0;
}

/* @variable is SUDO_UID or SUDO_GID. To fchown(), -1 means no change. */
static u32 invoking_id(const char *variable)
{
	u64 id;

	return !geteuid() && read_number(getenv(variable) ?: "", 10, &id) ? id : -1U;
}

bool file_is_planted(const char *path)
{
	struct stat file, directory;

	if (stat(path, &file) ||
	    stat(intern_format("%.*s.", directory_length(path), path), &directory))
		return false;
	return (directory.st_mode & SHARED_MODE) == SHARED_MODE &&
	       file.st_uid != directory.st_uid && file.st_uid != geteuid() &&
	       file.st_uid != invoking_id("SUDO_UID");
}

static struct stat wanted_access(const struct replacement *replacement)
{
	mode_t mask = umask(0);
	struct stat old;

	umask(mask);
	/* It may have been planted while we measured. */
	if (!stat(replacement->target, &old) &&
	    !(replacement->is_private && file_is_planted(replacement->target)))
		return old;
	if (!replacement->is_private)
		return (struct stat){ .st_mode = 0666 & ~mask, .st_uid = -1, .st_gid = -1 };
	return (struct stat){ .st_mode = 0600,
			      .st_uid = invoking_id("SUDO_UID"),
			      .st_gid = invoking_id("SUDO_GID") };
}

static int create(struct replacement *replacement)
{
	struct stat wanted = wanted_access(replacement);
	mode_t mode = wanted.st_mode & 0777;

	temporary = format_string("%.*s.lockstat-XXXXXX", directory_length(replacement->target),
				  replacement->target);
	replacement->fd = mkostemp(temporary, O_CLOEXEC);
	if (replacement->fd < 0) {
		forget_temporary();
		return -1;
	}
	/* Only root can give a file away, and what the old group could read is not for ours. */
	if (fchown(replacement->fd, wanted.st_uid, wanted.st_gid) &&
	    fchown(replacement->fd, -1, wanted.st_gid) && replacement->is_private)
		mode &= ~0070;
	/* Some file systems, such as FAT, have no permissions to set. */
	return fchmod(replacement->fd, mode) && errno != EPERM ? -1 : 0;
}

struct replacement *replacement_new(const char *target, bool is_private)
{
	struct replacement trial = { .target = target, .is_private = is_private };

	atexit(abandon);
	if (create(&trial))
		return NULL;
	close(trial.fd);
	remove_temporary();
	trial.fd = -1;
	return memcpy(zalloc(sizeof(trial)), &trial, sizeof(trial));
}

static ssize_t write_file(void *cookie, const char *bytes, size_t size)
{
	struct replacement *replacement = cookie;
	bool is_open = replacement->fd >= 0 || (!exiting && !create(replacement));
	size_t done = 0;

	while (is_open && done < size) {
		ssize_t written = write(replacement->fd, bytes + done, size - done);

		if (written <= 0)
			break;
		done += written;
		replacement->has_data = true;
	}
	if (done < size)
		replacement->error = errno;
	return done;
}

static int close_file(void *cookie)
{
	int fd = ((struct replacement *)cookie)->fd;

	free(cookie);
	return fd < 0 ? 0 : fsync(fd) ?: close(fd);
}

FILE *replacement_stream(struct replacement *replacement)
{
	return must(fopencookie(replacement, "w",
				(cookie_io_functions_t){ .write = write_file,
							 .close = close_file }));
}

bool replacement_has_data(const struct replacement *replacement)
{
	return replacement->has_data;
}

int replacement_error(const struct replacement *replacement)
{
	return replacement->error;
}

/* A mount point, as a file that was passed into a container, cannot be renamed over. */
static int overwrite_target(struct replacement *replacement)
{
	int fd = open(replacement->target, O_WRONLY | O_TRUNC | O_CLOEXEC);
	off_t offset = 0;
	ssize_t copied;

	if (fd < 0)
		return -1;
	do {
		copied = sendfile(fd, replacement->fd, &offset, MAX_COPY_BYTES);
	} while (copied > 0);
	close(replacement->fd);
	replacement->fd = fd;
	if (copied < 0)
		return -1;
	remove_temporary();
	return 0;
}

int replacement_publish(struct replacement *replacement)
{
	if (replacement->fd < 0 && create(replacement))
		return -1;
	if (!temporary)
		return 0;
	if (fsync(replacement->fd))
		return -1;
	if (rename(temporary, replacement->target))
		return errno == EBUSY ? overwrite_target(replacement) : -1;
	forget_temporary();
	return 0;
}
