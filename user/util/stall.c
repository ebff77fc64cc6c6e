// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "util/stall.h"

#define ATTEND_US 100000

static struct {
	bool (*attend)(void *context, u64 stalled_ns);
	void *context;
	bool gave_up;
	int error;
} attendant;

static void interrupt(int signal)
{
	(void)signal;
}

void stall_attend(bool (*attend)(void *context, u64 stalled_ns), void *context)
{
	attendant.attend = attend;
	attendant.context = context;
}

/*
 * O_NONBLOCK would reach every process that shares the file, and poll() does not tell how much
 * fits. The timer repeats in case it first fires before the write has begun.
 */
static ssize_t write_briefly(int fd, const char *bytes, size_t size)
{
	const struct timeval period = { .tv_usec = ATTEND_US };
	struct sigaction previous;
	ssize_t written;

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt }, &previous);
	setitimer(ITIMER_REAL, &(struct itimerval){ period, period }, NULL);
	written = write(fd, bytes, size);
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
	sigaction(SIGALRM, &previous, NULL);
	return written;
}

static ssize_t write_guarded(void *file, const char *bytes, size_t size)
{
	u64 progress_ns = monotonic_ns();
	size_t done = 0;

	for (;;) {
		ssize_t written = write_briefly(fileno(file), bytes + done, size - done);

		if (written < 0 && errno != EINTR)
			break;
		if (written > 0) {
			done += written;
			progress_ns = monotonic_ns();
		}
		if (done == size)
			return done;
		if (!attendant.gave_up && attendant.attend)
			attendant.gave_up =
				!attendant.attend(attendant.context, monotonic_ns() - progress_ns);
		if (attendant.gave_up) {
			errno = ECANCELED;
			break;
		}
	}
	if (fileno(file) != STDERR_FILENO)
		attendant.error = errno;
	return done;
}

int stall_error(void)
{
	return attendant.error;
}

FILE *stall_guard(FILE *stream)
{
	if (!attendant.attend)
		return stream;
	return must(fopencookie(stream, "w", (cookie_io_functions_t){ .write = write_guarded }));
}
