/* SPDX-License-Identifier: GPL-2.0 */
/* The open waits, as text and as JSON. */
#ifndef RENDER_WAITERS_H
#define RENDER_WAITERS_H

#include <stdio.h>

#include "model/waiters.h"

/* A table, and under it the chains and deadlocks. */
void render_waiters(FILE *out, const struct waiters *waiters, bool with_stacks);
/* @summary has what is said of the machine. */
void render_waiters_json(FILE *out, const struct waiters *waiters, const struct result *summary,
			 bool with_stacks);

#endif /* RENDER_WAITERS_H */
