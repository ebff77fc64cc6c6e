/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks whose end is the end of a measurement. */
#ifndef UTIL_WATCHED_H
#define UTIL_WATCHED_H

#include "util/scope.h"

struct watched_task;

struct watched {
	struct watched_task *tasks;
	size_t count; /* of those that have not been seen to end */
};

void watched_open(struct watched *watched, const struct scope *scope);
bool watched_have_ended(struct watched *watched);
void watched_close(struct watched *watched);

#endif /* UTIL_WATCHED_H */
