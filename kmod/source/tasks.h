/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_SOURCE_TASKS_H
#define LOCKSTAT_SOURCE_TASKS_H

#include "source/hooks.h"

extern const struct lockstat_hook lockstat_task_hooks[];

#endif
