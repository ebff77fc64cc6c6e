/* SPDX-License-Identifier: GPL-2.0 */
/* Tells what an owner was doing from how it left the CPU, or let go of its lock. */
#ifndef SYMBOLS_OWNER_FUNCTIONS_H
#define SYMBOLS_OWNER_FUNCTIONS_H

#include "util/util.h"

/* @name may end in a compiler's suffix, such as ".constprop.0". */
bool is_owner_plumbing(const char *name);

#endif /* SYMBOLS_OWNER_FUNCTIONS_H */
