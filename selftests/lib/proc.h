/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc shows of a task. A call that goes wrong fails the test. */
#ifndef SELFTESTS_PROC_H
#define SELFTESTS_PROC_H

#include <stdbool.h>
#include <sys/types.h>

/* The start of /proc/TID/NAME. The text lasts until the next call. */
const char *read_proc(pid_t tid, const char *name);
/* What follows @label in its "status", which must have that. */
const char *status_field(pid_t tid, const char *label);
/* @state is the letter that ps shows. */
bool is_in_state(pid_t tid, char state);
void await_state(pid_t tid, char state);
/* Whether it has been preempted since the last call, which must have been about it too. */
bool has_had_turn(pid_t tid);

/* Even a starved task has a turn now and then. Looks again if it had one, and was seen in it. */
#define LOOK_AT_STARVED(tid, look, is_seen_running)                                     \
	PLAY_UNTIL((has_had_turn(tid), look), !(is_seen_running) || !has_had_turn(tid), \
		   "a starved task was seen in one of its turns")

#endif
