/* SPDX-License-Identifier: GPL-2.0 */
/* The uninterruptible sleeps that are no waits for locks. */
#ifndef INQUIRY_SLEEPS_H
#define INQUIRY_SLEEPS_H

#include "why/evidence.h"

#define SLEEP_KEYS (KEY_CALLER | KEY_STACK)

/* Whether a sleep with that stack holds up nobody's work. */
bool sleep_is_habit(const struct stack *stack);
/* Adds one row of them, unless it is a habit or the reader's. */
void sleeps_add_row(struct evidence *evidence, const struct scope *scope, struct row row,
		    bool at_least);

#endif /* INQUIRY_SLEEPS_H */
