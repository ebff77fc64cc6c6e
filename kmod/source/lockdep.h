/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_SOURCE_LOCKDEP_H
#define LOCKSTAT_SOURCE_LOCKDEP_H

#include "source/hooks.h"

extern const struct lockstat_hook lockstat_lockdep_hooks[];

#endif
