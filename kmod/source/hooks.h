/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_SOURCE_HOOKS_H
#define LOCKSTAT_SOURCE_HOOKS_H

#include <linux/tracepoint.h>

/* A handler for a tracepoint. Arrays of these end with an empty one. */
struct lockstat_hook {
	const char *name;
	void *handler;
};

bool lockstat_hooks_exist(const struct lockstat_hook *hooks);
int lockstat_hooks_attach(const struct lockstat_hook *hooks);
void lockstat_hooks_detach(const struct lockstat_hook *hooks);

#endif
