// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "model/interval.h"
#include "record/writer.h"
#include "util/proc.h"

#define RETRY_US 250000
/* How long it goes on trying once the recorder has ended. */
#define ORPHAN_PATIENCE_NS (60 * NSEC_PER_SEC)

static short pipe_state(int pipe)
{
	struct pollfd state = { pipe, .events = POLLIN };

	poll(&state, 1, 0);
	return state.revents;
}

/* Returns false if it has given up. */
static bool append(struct folder *folder, int pipe, u64 day, const char *line)
{
	u64 wanted_ns = monotonic_ns();
	int error, told = 0;

	while ((error = folder_append(folder, day, line, strlen(line)))) {
		char *path = day_file_path(folder->path, folder->file);

		if (error != told)
			note("cannot write %s: %s; keeping the intervals in memory", path,
			     strerror(error));
		free(path);
		told = error;
		if (!(pipe_state(pipe) & POLLHUP))
			wanted_ns = monotonic_ns();
		else if (monotonic_ns() > wanted_ns + ORPHAN_PATIENCE_NS)
			return false;
		usleep(RETRY_US);
	}
	if (told)
		note("writing to %s again", folder->path);
	return true;
}

/* A signal to the whole group is for the recorder, whose last lines are yet to come. */
static void ignore_signals(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		signal(signals[i], SIG_IGN);
}

int writer_run(int pipe, const char *path, struct caps caps)
{
	FILE *messages = must(fdopen(pipe, "r"));
	bool is_kept = true;
	struct folder folder;
	char *text = NULL, *line;
	ssize_t length;
	size_t room = 0;

	ignore_signals();
	prctl(PR_SET_NAME, WRITER_COMM);
	/* It holds the pipe's lock while it reads, and must not be waiting for swap then. */
	proc_stay_in_memory();
	folder_init(&folder, path, caps);
	/* A recorder that was killed may have sent only half of its last. */
	while (is_kept && (length = getline(&text, &room, messages)) > 0 &&
	       text[length - 1] == '\n') {
		u64 day = strtoull(text, &line, 10);

		if (*text != WRITER_NOTE)
			is_kept = append(&folder, pipe, day, line);
		else if (length > 2)
			note("%.*s", (int)length - 2, text + 1);
		else
			folder_prune(&folder, 0);
		if (!pipe_state(pipe))
			folder_sync(&folder);
	}
	folder_sync(&folder);
	if (!is_kept)
		note("giving up on %s; the intervals that were in memory are lost", path);
	free(text);
	return is_kept ? EXIT_SUCCESS : EXIT_FAILURE;
}
