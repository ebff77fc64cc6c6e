/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The screen of "lockstat-read why", as a person reads it. Any screen fails the test unless it fits
 * 80 by 24, and ends with a command that runs.
 *
 * It is returned with a line for each paragraph, so that no pattern depends on where the words were
 * wrapped. Patterns are those of text_matches().
 */
#ifndef SELFTESTS_SCREEN_H
#define SELFTESTS_SCREEN_H

#include "reader.h"

/* Of a reader that has ended. The closing command runs now, while the problem is still there. */
const char *screen_of(const struct reader *why);
/* For -v, which takes as many lines as it needs. */
const char *screen_of_any_length(const struct reader *why);

/* Returns once why is capturing. Its arguments must give a scope, if only -a. */
#define screen_begin(...) reader_begin("why " __VA_ARGS__)
/* Lets it capture until each actor has made @steps more, and for a second at least. */
const char *screen_end(struct reader *why, unsigned int steps);
#define screen_after(steps, ...) screen_end(screen_begin(__VA_ARGS__), steps)

int screen_count(const char *screen, const char *pattern);
/* The first that matches, which must exist. */
const char *screen_paragraph(const char *screen, const char *pattern);

#endif
