/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Interned values of which a long run meets no end, such as names of tasks and stacks. They last
 * until transients_sweep(), unless they were kept since the sweep before, or interned for good.
 */
#ifndef UTIL_TRANSIENT_H
#define UTIL_TRANSIENT_H

#include "util/util.h"

const void *transient_bytes(const void *bytes, size_t size);
const char *transient(const char *string);
__printf(1, 2) const char *transient_format(const char *format, ...);

/* @bytes is NULL, or was interned in either way. */
void transient_keep_bytes(const void *bytes);
/* @string is NULL, or any string. */
void transient_keep(const char *string);
/* Whether enough has come since the last sweep to be worth another. */
bool transients_have_piled_up(void);
void transients_sweep(void);

#endif /* UTIL_TRANSIENT_H */
