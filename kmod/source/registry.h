/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_SOURCE_REGISTRY_H
#define LOCKSTAT_SOURCE_REGISTRY_H

#include <uapi/lockstat.h>

/**
 * struct lockstat_event_source - a way to learn of waits, which it passes to wait.h
 * @id: its name to user space
 * @init: finds what it will attach to
 * @exit: waits until nothing can return into it; optional
 * @attach: begins passing waits
 * @detach: stops; its handlers must be over after the next RCU and tracepoint grace period
 * @coverage: whether it sees waits of a type that this kernel has
 * @take_missed: how many waits it could not pass on since it was last asked; optional
 */
struct lockstat_event_source {
	enum lockstat_source id;
	int (*init)(void);
	void (*exit)(void);
	int (*attach)(void);
	void (*detach)(void);
	enum lockstat_coverage (*coverage)(enum lockstat_type type);
	unsigned long (*take_missed)(void);
};

/* The tracepoints if the kernel has them, and otherwise the probes. */
extern const struct lockstat_event_source lockstat_event_source;

int lockstat_source_init(void);
void lockstat_source_exit(void);
u32 lockstat_source_flags(void);
int lockstat_source_get(u32 flags);
void lockstat_source_put(u32 flags);
void lockstat_source_count_missed(void);
void lockstat_source_describe(struct lockstat_info *info);

#endif
