/* SPDX-License-Identifier: GPL-2.0 */
/* Tasks and locks in running text. A label is allocated, and escaped for a terminal. */
#ifndef RENDER_LABELS_H
#define RENDER_LABELS_H

#include <stdio.h>

#include "model/row.h"

#define NOT_KNOWN "-"

char *task_label(const struct task *task);
char *lock_label(const struct row *row);
/* Frees @label. */
void print_label(FILE *out, const char *before, char *label);

#endif /* RENDER_LABELS_H */
