// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/spool.h"
#include "record/writer.h"
#include "util/text.h"

#define CLOSE_PATIENCE_NS (5 * NSEC_PER_SEC)
#define CLOSE_STEP_US 10000

/* Without CAP_SYS_RESOURCE, the limit is fs.pipe-max-size. */
static void resize_pipe(int pipe, u64 bytes)
{
	while (bytes && fcntl(pipe, F_SETPIPE_SZ, (int)bytes) < 0)
		bytes /= 2;
}

void spool_open(struct spool *spool, const char *path, int claim, struct caps caps, u64 bytes)
{
	int ends[2] = { -1, -1 };

	*spool = (struct spool){ path, .writer = pipe2(ends, O_CLOEXEC) ?: fork() };
	if (spool->writer < 0)
		die("cannot start the process that writes: %s", strerror(errno));
	if (!spool->writer) {
		/* While it is stuck, it must not keep a new recorder from starting. */
		close(claim);
		close(ends[1]);
		_exit(writer_run(ends[0], path, caps));
	}
	close(ends[0]);
	spool->pipe = ends[1];
	fcntl(spool->pipe, F_SETFL, O_NONBLOCK);
	resize_pipe(spool->pipe, bytes);
}

bool spool_has_room(struct spool *spool)
{
	const char *rest = spool->unsent ? spool->unsent + spool->sent : NULL;
	ssize_t written = rest ? write(spool->pipe, rest, strlen(rest)) : 0;

	if (written < 0 && errno == EPIPE)
		die("the process that writes to %s has been killed", spool->path);
	if (written > 0)
		spool->sent += written;
	if (rest && spool->unsent[spool->sent])
		return false;
	free(spool->unsent);
	spool->unsent = NULL;
	spool->sent = 0;
	return true;
}

struct pollfd spool_pollfd(const struct spool *spool)
{
	return (struct pollfd){ spool->unsent ? spool->pipe : -1, .events = POLLOUT };
}

void spool_line(struct spool *spool, u64 begin_ns, const char *line)
{
	spool->unsent = format_string("%llu%s", begin_ns / NSEC_PER_DAY, line);
	spool_has_room(spool);
}

void spool_note(struct spool *spool, const char *text)
{
	char *escaped;

	if (!spool_has_room(spool))
		return;
	escaped = text_for_terminal(text);
	spool->unsent = format_string("%c%s\n", WRITER_NOTE, escaped);
	free(escaped);
	spool_has_room(spool);
}

void spool_widen(struct spool *spool)
{
	fcntl(spool->pipe, F_SETPIPE_SZ, 2 * fcntl(spool->pipe, F_GETPIPE_SZ));
}

bool spool_close(struct spool *spool)
{
	u64 end_ns = monotonic_ns() + CLOSE_PATIENCE_NS;
	bool is_sent;
	int status;

	while (!(is_sent = spool_has_room(spool)) && monotonic_ns() < end_ns)
		usleep(CLOSE_STEP_US);
	free(spool->unsent);
	close(spool->pipe);
	do {
		if (waitpid(spool->writer, &status, WNOHANG) == spool->writer)
			return is_sent && !status;
		usleep(CLOSE_STEP_US);
	} while (monotonic_ns() < end_ns);
	return false;
}
