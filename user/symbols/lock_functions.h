/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the kernel's lock functions from the code that calls them. */
#ifndef SYMBOLS_LOCK_FUNCTIONS_H
#define SYMBOLS_LOCK_FUNCTIONS_H

#include "util/util.h"

/* @name may end in a compiler's suffix, such as ".constprop.0". */
bool is_lock_function(const char *name);

#endif /* SYMBOLS_LOCK_FUNCTIONS_H */
