/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of why share. Each causes a real problem, and looks for its cause on the screen. */
#ifndef SELFTESTS_WHY_H
#define SELFTESTS_WHY_H

#include "lib/accuracy.h"
#include "lib/actors.h"
#include "lib/affinity.h"
#include "lib/screen.h"

/* Any stretch of one sentence. */
#define SENTENCE "([^.]|\\.[^ ])*"
#define DURATION "[0-9.]+ (ms|s)"

/* All of the screen's own words that the tests depend on. */
#define STUCK "^Stuck"
#define HEADING "^[0-9]+\\. " SENTENCE
#define WAITS(who) "\\<" who SENTENCE " wait(s|ed)? "
#define HOLDS(who) "\\<" who SENTENCE " (held|holds) "
#define RELEASED(who) "\\<" who SENTENCE " released "
#define ASLEEP_IN "asleep" SENTENCE
#define RUNNING_IN "running" SENTENCE
#define NO_HOLDER "cannot tell"
#define NO_MATTER "[Ll]ocks[a-z ]* do not matter"

/*
 * The caller and its later children keep to one CPU, so that their waits are sleeps. A writer that
 * wins an rwsem by spinning raises no event at the tracepoints.
 */
static inline void share_cpu(int number)
{
	pin_to(number % sysconf(_SC_NPROCESSORS_ONLN));
}

#endif
