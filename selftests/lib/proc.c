// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>

#include "proc.h"
#include "require.h"

const char *read_proc(pid_t tid, const char *name)
{
	static char text[4096];
	char path[64];
	ssize_t length;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	REQUIRE(fd >= 0);
	length = read(fd, text, sizeof(text) - 1);
	REQUIRE(length >= 0);
	text[length] = '\0';
	close(fd);
	return text;
}

const char *status_field(pid_t tid, const char *label)
{
	const char *field = strstr(read_proc(tid, "status"), label);

	REQUIRE(field);
	return field + strlen(label);
}

bool is_in_state(pid_t tid, char state)
{
	return *status_field(tid, "\nState:\t") == state;
}

void await_state(pid_t tid, char state)
{
	WAIT_UNTIL(is_in_state(tid, state));
}

bool has_had_turn(pid_t tid)
{
	static long preemptions;
	long before = preemptions;

	preemptions = atol(status_field(tid, "\nnonvoluntary_ctxt_switches:"));
	return preemptions != before;
}
