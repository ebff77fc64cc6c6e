// SPDX-License-Identifier: GPL-2.0
/* Messages to the user. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/text.h"

void (*before_message)(void);

static jmp_buf *rescue;
static pid_t rescuer; /* a child that it forks must not come back to it */
static char *failure;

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
	failure = FORMAT_REST(format);
	if (rescue && rescuer == getpid())
		longjmp(*rescue, 1);
	say(failure);
	exit(EXIT_FAILURE);
}

char *attempt(void (*step)(void *context), void *context)
{
	jmp_buf here, *outer = rescue;

	rescue = &here;
	rescuer = getpid();
	if (!setjmp(here)) {
		step(context);
		failure = NULL;
	}
	rescue = outer;
	return failure;
}

void usage_error(const char *format, ...)
{
	say(FORMAT_REST(format));
	exit(EXIT_USAGE);
}
