/* SPDX-License-Identifier: GPL-2.0 */
/* A task's files in /proc, for programs under study. They may hold malloc()'s lock meanwhile. */
#ifndef SELFTESTS_TASK_FILES_H
#define SELFTESTS_TASK_FILES_H

#include <fcntl.h>

#include "require.h"

static inline const char *read_task_file(pid_t tid, const char *name, char *text, size_t size)
{
	ssize_t length;
	int fd;

	snprintf(text, size, "/proc/%d/%s", tid, name);
	fd = open(text, O_RDONLY);
	length = read(fd, text, size - 1);
	REQUIRE(length > 0 && !close(fd));
	text[length] = '\0';
	return text;
}

static inline long sleeps_of(pid_t tid)
{
	static const char label[] = "\nvoluntary_ctxt_switches:";
	char text[4096];

	return atol(strstr(read_task_file(tid, "status", text, sizeof(text)), label) +
		    strlen(label));
}

#endif
