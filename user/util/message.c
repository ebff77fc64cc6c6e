// SPDX-License-Identifier: GPL-2.0
/* Messages to the user. */
#include <stdio.h>
#include <stdlib.h>

#include "util/text.h"

void (*before_message)(void);

static void say(char *message)
{
	char *escaped = text_for_terminal(message);

	if (before_message)
		before_message();
	fprintf(stderr, PROGRAM ": %s\n", escaped);
	free(escaped);
	free(message);
}

void note(const char *format, ...)
{
	say(FORMAT_REST(format));
}

void die(const char *format, ...)
{
	say(FORMAT_REST(format));
	exit(EXIT_FAILURE);
}

void usage_error(const char *format, ...)
{
	say(FORMAT_REST(format));
	exit(EXIT_USAGE);
}
