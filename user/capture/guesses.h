/* SPDX-License-Identifier: GPL-2.0 */
/* Tells whether the last reader to enter a lock has plainly left it. */
#ifndef CAPTURE_GUESSES_H
#define CAPTURE_GUESSES_H

#include "model/waiters.h"

/*
 * Drops each guess that is idle or in user space. It takes some tens of milliseconds for each that
 * is on a CPU. Call waiters_link() afterwards.
 */
void guesses_drop_wrong(struct waiters *waiters);
/* The same at once, after a look that interrupted them: one that gave no stack is dropped too. */
void guesses_drop_doubtful(struct waiters *waiters);

#endif /* CAPTURE_GUESSES_H */
