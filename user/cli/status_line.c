// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/status_line.h"

#define REDRAW_NS (250 * NSEC_PER_MSEC)

/* A job in the background would write over the shell's prompt. */
static bool in_background(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return foreground > 0 && foreground != getpgrp();
}

/*
 * Spaces cover the @previous columns, so any terminal will do. The cursor goes back to the start,
 * where a command's own output overwrites the line. Returns the new number of columns.
 */
static int replace_line(const char *text, int previous)
{
	struct winsize window = {};
	int length = strlen(text);

	if (in_background() || !(length || previous))
		return 0;
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	if (window.ws_col && length >= window.ws_col)
		length = window.ws_col - 1;
	fprintf(stderr, "%-*.*s\r", previous, length, text);
	return length;
}

static int draw(const struct capture *capture, int previous)
{
	struct lockstat_status status;
	struct result summary;
	char text[128];

	device_status(&capture->device, capture->id, &status);
	result_from_status(&summary, &capture->device, &status);
	snprintf(text, sizeof(text), "%.1f s: %llu wait%s, %llu lost; Ctrl-C ends",
		 (double)status.duration_ns / NSEC_PER_SEC, status.waits, plural(status.waits),
		 result_lost_waits(&summary));
	return replace_line(text, previous);
}

enum run_event status_line_wait(struct run *run, u64 tick_ns, const struct capture *capture,
				bool quiet)
{
	enum run_event event;
	int columns = 0;

	if (quiet || !isatty(STDERR_FILENO))
		return run_wait(run, tick_ns, NULL, 0);

	for (;;) {
		event = run_wait(run, min_u64(tick_ns, monotonic_ns() + REDRAW_NS), NULL, 0);
		if (event == RUN_OVER || monotonic_ns() >= tick_ns)
			break;
		columns = draw(capture, columns);
	}
	/* The terminal has echoed a Ctrl-C, and moved the cursor. */
	if (columns && !in_background())
		fputc('\r', stderr);
	replace_line("", columns);
	return event;
}
