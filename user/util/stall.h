/* SPDX-License-Identifier: GPL-2.0 */
/* Writing to a pipe or a terminal that may never be read, without going deaf meanwhile. */
#ifndef UTIL_STALL_H
#define UTIL_STALL_H

#include <stdio.h>

#include "util/util.h"

/*
 * Has @attend called ten times a second while a write to a guarded stream is held up, with how
 * long nothing has been taken. If it returns false, all such writes fail with ECANCELED.
 * NULL ends that.
 */
void stall_attend(bool (*attend)(void *context, u64 stalled_ns), void *context);
/* A guarded stream to the file of @stream, or @stream itself if nothing attends. */
FILE *stall_guard(FILE *stream);
/* The errno of the last guarded write that failed, but for those to standard error; or 0. */
int stall_error(void);

#endif /* UTIL_STALL_H */
