// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/deputy.h"
#include "util/parse.h"
#include "util/proc.h"

#define STEP_MS 100
/* One that is only slow, on a busy machine, is given longer. */
#define MAX_STEPS_ASLEEP 4
#define MAX_STEPS 50
/* After so many stalls, each within this time of the last, nothing is asked for as long. */
#define MAX_STALLS 3
#define STALL_MEMORY_NS (10 * NSEC_PER_SEC)
#define EXIT_STEPS 20
#define EXIT_STEP_US 500

/* In the deputy's process. */
static int to_parent;

void deputy_tell_bytes(const void *bytes, size_t size)
{
	struct iovec parts[] = { { &size, sizeof(size) }, { (void *)bytes, size } };

	sendmsg(to_parent, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) },
		MSG_NOSIGNAL);
}

void deputy_tell(const char *text)
{
	if (*text)
		deputy_tell_bytes(text, strlen(text));
}

/* If it kept the device, the capture would go on; if it kept a pipe, that would never end. */
static bool let_go_of_all_but(int socket, int kept_fd)
{
	DIR *directory = opendir("/proc/self/fd");
	struct dirent *entry;
	u64 fd;

	if (!directory)
		return false;
	while ((entry = readdir(directory))) {
		if (read_number(entry->d_name, 10, &fd) && (int)fd != socket &&
		    (int)fd != kept_fd && (int)fd != dirfd(directory))
			close((int)fd);
	}
	closedir(directory);
	return !chdir("/");
}

static void become_deputy(int socket, int kept_fd)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, DEPUTY_NAME);
	if (!let_go_of_all_but(socket, kept_fd))
		_exit(EXIT_FAILURE);
	to_parent = socket;
}

static void run_errands(int socket, const void *unused)
{
	struct errand errand;

	(void)unused;
	while (recv(socket, &errand, sizeof(errand), MSG_WAITALL) == sizeof(errand)) {
		errand.run(&errand);
		deputy_tell_bytes("", 0);
	}
}

static bool reap(struct deputy *deputy)
{
	if (waitpid(deputy->child, NULL, WNOHANG | __WALL))
		deputy->child = 0;
	return !deputy->child;
}

void deputy_close(struct deputy *deputy)
{
	if (!deputy->child)
		return;
	if (!deputy->is_stuck) {
		close(deputy->socket);
		kill(deputy->child, SIGKILL);
	}
	for (int i = 0; !reap(deputy) && i < EXIT_STEPS; i++)
		usleep(EXIT_STEP_US);
	deputy->is_stuck = deputy->child;
}

bool deputy_start(struct deputy *deputy, void (*serve)(int socket, const void *context),
		  const void *context, int kept_fd)
{
	int sockets[2];

	if (deputy->child && (!deputy->is_stuck || !reap(deputy)))
		return !deputy->is_stuck;
	deputy->is_stuck = false;
	if (monotonic_ns() - deputy->stalled_ns > STALL_MEMORY_NS)
		deputy->recent_stalls = 0;
	if (deputy->recent_stalls >= MAX_STALLS ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return false;

	/* A fork, but with no SIGCHLD: what waits for the command and its orphans passes it over. */
	deputy->child = (pid_t)syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
	if (!deputy->child) {
		become_deputy(sockets[1], kept_fd);
		serve(sockets[1], context);
		_exit(EXIT_SUCCESS);
	}
	close(sockets[1]);
	deputy->socket = sockets[0];
	if (deputy->child > 0)
		return true;
	close(deputy->socket);
	deputy->child = 0;
	return false;
}

bool deputy_is_running(const struct deputy *deputy)
{
	return proc_is_ours() && proc_status(deputy->child).state == 'R';
}

u64 deputy_cpu_ns(const struct deputy *deputy)
{
	struct timespec time;
	clockid_t clock;

	if (!deputy->child || clock_getcpuclockid(deputy->child, &clock) ||
	    clock_gettime(clock, &time))
		return 0;
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static bool await_bytes(const struct deputy *deputy)
{
	struct pollfd ready = { .fd = deputy->socket, .events = POLLIN };

	for (int steps = 0, asleep = 0; steps < MAX_STEPS && asleep < MAX_STEPS_ASLEEP; steps++) {
		if (TEMP_FAILURE_RETRY(poll(&ready, 1, STEP_MS)) > 0)
			return true;
		asleep += !deputy_is_running(deputy);
	}
	return false;
}

static bool receive(const struct deputy *deputy, void *buffer, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t length = await_bytes(deputy) ?
					 read(deputy->socket, (char *)buffer + done, size - done) :
					 0;

		if (length <= 0)
			return false;
		done += length;
	}
	return true;
}

char *deputy_receive(const struct deputy *deputy, size_t *size)
{
	char *bytes;

	if (!receive(deputy, size, sizeof(*size)))
		return NULL;
	bytes = zalloc(*size + 1);
	if (receive(deputy, bytes, *size))
		return bytes;
	free(bytes);
	return NULL;
}

static void count_stall(struct deputy *deputy)
{
	deputy_close(deputy);
	deputy->failures++;
	deputy->recent_stalls++;
	deputy->stalled_ns = monotonic_ns();
}

void deputy_abandon(struct deputy *deputy)
{
	count_stall(deputy);
	deputy->child = 0;
}

bool deputy_send(struct deputy *deputy, const struct errand *errand,
		 void (*take)(const char *text, void *context), void *context)
{
	char *text = NULL;
	size_t size;

	if (!deputy_start(deputy, run_errands, NULL, -1)) {
		deputy->failures++;
		return false;
	}
	if (send(deputy->socket, errand, sizeof(*errand), MSG_NOSIGNAL) > 0) {
		while ((text = deputy_receive(deputy, &size)) && *text) {
			take(text, context);
			free(text);
		}
	}
	if (text) {
		free(text);
		return true;
	}
	count_stall(deputy);
	return false;
}
