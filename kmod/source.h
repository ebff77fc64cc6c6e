/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_SOURCE_H
#define LOCKSTAT_SOURCE_H

#include <uapi/lockstat.h>

/**
 * struct lockstat_event_source - a way to learn of waits, which it passes to wait.h
 * @id: its name to user space
 * @available: whether it can work on this kernel
 * @attach: begins passing waits
 * @detach: stops; its handlers must be over after the next RCU and tracepoint grace period
 * @coverage: whether it sees waits of a type
 */
struct lockstat_event_source {
	enum lockstat_source id;
	bool (*available)(void);
	int (*attach)(void);
	void (*detach)(void);
	enum lockstat_coverage (*coverage)(enum lockstat_type type);
};

extern const struct lockstat_event_source lockstat_tracepoint_source;

int lockstat_source_init(void);
int lockstat_source_attach(void);
void lockstat_source_detach(void);
void lockstat_source_describe(struct lockstat_info *info);

#endif
