// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>

#include "files.h"

static void make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		REQUIRE(!access(path, F_OK) || !mkdir(path, 0755) || errno == EEXIST);
		*slash = '/';
	}
}

int make_file(const char *format, ...)
{
	char *path = FORMATTED(format);
	int fd;

	make_parents(path);
	fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
	REQUIRE(fd >= 0);
	free(path);
	return fd;
}

void make_directory(const char *format, ...)
{
	char *path = FORMATTED(format);

	make_parents(path);
	REQUIRE(!mkdir(path, 0755) || errno == EEXIST);
	free(path);
}
