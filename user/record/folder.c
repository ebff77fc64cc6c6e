// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/folder.h"

/* A recorder that has just been killed may not have let go yet. */
#define CLAIM_TRIES 10
#define CLAIM_STEP_US 100000
#define CLOCK_TOLERANCE_NS (3600 * NSEC_PER_SEC)

/* It is opened first, since on a frozen filesystem even a needless mkdir() would block. */
static int open_directory(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0 || errno != ENOENT || (mkdir(path, 0700) && errno != EEXIST))
		return fd;
	return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int folder_claim(const char *path)
{
	int fd = open_directory(path);

	if (fd < 0 || faccessat(AT_FDCWD, path, W_OK, AT_EACCESS))
		die("cannot record in %s: %s", path, strerror(errno));
	for (int tries = 1; flock(fd, LOCK_EX | LOCK_NB); tries++) {
		if (errno != EWOULDBLOCK)
			die("cannot lock %s: %s", path, strerror(errno));
		if (tries == CLAIM_TRIES)
			die("another recorder is using %s; stop it, or give another --dir", path);
		usleep(CLAIM_STEP_US);
	}
	return fd;
}

/*
 * A clock that leaps ahead must not cost the whole history, so such a step is believed only once it
 * has stood for a day.
 */
static u64 trusted_now_ns(struct folder *folder)
{
	u64 up_ns = uptime_ns(), now_ns = realtime_ns();

	if (now_ns <= folder->trusted_boot_ns + up_ns + CLOCK_TOLERANCE_NS ||
	    up_ns > folder->confirmed_ns + NSEC_PER_DAY) {
		folder->trusted_boot_ns = now_ns - up_ns;
		folder->confirmed_ns = up_ns;
	}
	return folder->trusted_boot_ns + up_ns;
}

void folder_init(struct folder *folder, const char *path, struct caps caps)
{
	u64 up_ns = uptime_ns();

	*folder = (struct folder){ path, caps, -1, .trusted_boot_ns = realtime_ns() - up_ns,
				   .confirmed_ns = up_ns };
}

static bool is_in_use(const struct folder *folder, struct day_file file)
{
	return folder->fd >= 0 && file.day == folder->file.day && file.part == folder->file.part;
}

static u64 size_of(const struct folder *folder, struct day_file file)
{
	char *path = day_file_path(folder->path, file);
	struct stat status;
	u64 size = lstat(path, &status) ? 0 : status.st_size;

	free(path);
	return size;
}

static bool delete_file(const struct folder *folder, struct day_file file)
{
	char *path = day_file_path(folder->path, file);
	bool is_gone = !unlink(path);

	free(path);
	return is_gone;
}

void folder_prune(struct folder *folder, size_t more_bytes)
{
	u64 now_ns = trusted_now_ns(folder), bytes = more_bytes;
	u64 first_day = (now_ns - min_u64(folder->caps.age_ns, now_ns)) / NSEC_PER_DAY;
	struct day_files files;

	day_files_list(&files, folder->path);
	for (size_t i = 0; i < files.count; i++)
		bytes += size_of(folder, files.all[i]);
	for (size_t i = 0; i < files.count; i++) {
		const struct day_file file = files.all[i];
		u64 size;

		if (is_in_use(folder, file) ||
		    (bytes <= folder->caps.bytes && file.day >= first_day))
			continue;
		size = size_of(folder, file);
		if (delete_file(folder, file))
			bytes -= min_u64(size, bytes);
	}
	free(files.all);
}

static void close_file(struct folder *folder)
{
	if (folder->fd < 0)
		return;
	folder_sync(folder);
	close(folder->fd);
	folder->fd = -1;
}

static struct day_file last_part_of(const struct folder *folder, u64 day)
{
	struct day_file last = { .day = day };
	struct day_files files;

	day_files_list(&files, folder->path);
	for (size_t i = 0; i < files.count; i++) {
		if (files.all[i].day == day)
			last = files.all[i];
	}
	free(files.all);
	return last;
}

static int make_private(int fd)
{
	struct stat status;

	if (fstat(fd, &status))
		return errno;
	errno = EEXIST;
	if (!S_ISREG(status.st_mode) || status.st_uid != geteuid())
		return errno;
	return status.st_mode & 0077 && fchmod(fd, 0600) ? errno : 0;
}

static int open_file(struct folder *folder, struct day_file file)
{
	const int flags = O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
	char *path = day_file_path(folder->path, file);
	int error, directory;

	close_file(folder);
	directory = open_directory(folder->path);
	folder->file = file;
	folder->fd = directory < 0 ? -1 : open(path, flags, 0600);
	error = folder->fd < 0 ? errno : make_private(folder->fd);
	if (error)
		close_file(folder);
	else
		fsync(directory);
	if (directory >= 0)
		close(directory);
	free(path);
	return error;
}

/* Opens the file that has room for @size bytes of @day, and gives its @status. */
static int choose_file(struct folder *folder, u64 day, size_t size, struct stat *status)
{
	int error = 0;

	/* Somebody may have deleted it, to make room on a full disk. */
	if (folder->fd < 0 || folder->file.day != day || fstat(folder->fd, status) ||
	    !status->st_nlink)
		error = open_file(folder, last_part_of(folder, day));
	while (!error) {
		/* It waits for the writer of an earlier recorder, which may still have lines. */
		if (flock(folder->fd, LOCK_EX) || fstat(folder->fd, status))
			return errno;
		if (!status->st_size ||
		    status->st_size + size <= folder->caps.bytes / FILES_PER_CAP)
			break;
		error = open_file(folder, (struct day_file){ day, folder->file.part + 1 });
	}
	return error;
}

static int write_all(int fd, const char *bytes, size_t size)
{
	for (ssize_t written; size; bytes += written, size -= written) {
		written = write(fd, bytes, size);
		if (written < 0)
			return errno;
	}
	return 0;
}

static bool ends_in_torn_line(int fd, off_t size)
{
	char last;

	return size && pread(fd, &last, 1, size - 1) == 1 && last != '\n';
}

int folder_append(struct folder *folder, u64 day, const char *line, size_t size)
{
	struct stat status = {};
	int error = choose_file(folder, day, size + 1, &status);

	/* Even so, since a full disk may have room for a file only after that. */
	folder_prune(folder, size + 1);
	if (error)
		return error;
	if (ends_in_torn_line(folder->fd, status.st_size))
		error = write_all(folder->fd, "\n", 1);
	error = error ?: write_all(folder->fd, line, size);
	if (error && ftruncate(folder->fd, status.st_size))
		close_file(folder);
	return error;
}

void folder_sync(const struct folder *folder)
{
	if (folder->fd < 0)
		return;
	fdatasync(folder->fd);
	flock(folder->fd, LOCK_UN);
}
