/* SPDX-License-Identifier: GPL-2.0 */
/* What an event source is. Each fills in one row, and registry.c lists them. */
#ifndef LOCKSTAT_SOURCE_SOURCE_H
#define LOCKSTAT_SOURCE_SOURCE_H

#include "capture/config.h"
#include "key/types.h"
#include "source/hooks.h"

struct lockstat_capture;

/**
 * struct lockstat_event_source - a way to learn what the kernel is doing
 * @flag: the LOCKSTAT_CONFIG_* bits by any of which a capture asks for it. With none, it is
 *	attached while any capture runs.
 * @keys: the LOCKSTAT_KEY_* bits that only it can fill in. A capture that does not ask
 *	for the source is refused them.
 * @terms: what it means for a capture that asks for it
 * @id: for the source of contention events, its name to user space
 * @types: bit N: @coverage answers for enum lockstat_type N
 * @coverage: whether it sees waits of a type that this kernel has
 * @hooks: its tracepoints. A kernel that lacks one does not offer @flag.
 * @attach: begins passing events that are not tracepoints
 * @detach: stops that; its handlers must be over after the next RCU grace period
 * @init: prepares it at load, which fails if this does
 * @exit: waits until nothing can return into it, and frees what it has
 * @bytes: how much memory it holds
 * @begin_run: the capture at this index, which asks for it, has been started or reset
 * @cpu_ns: see lockstat_sources_cpu_ns()
 * @take_missed: how many contention events it could not pass on since it was last asked
 *
 * Every member is optional, except that @types needs @coverage.
 */
struct lockstat_event_source {
	u32 flag;
	u32 keys;
	struct lockstat_terms terms;
	enum lockstat_source id;
	u32 types;
	enum lockstat_coverage (*coverage)(enum lockstat_type type);
	const struct lockstat_hook *hooks;
	int (*attach)(void);
	void (*detach)(void);
	int (*init)(void);
	void (*exit)(void);
	size_t (*bytes)(void);
	void (*begin_run)(unsigned int index);
	u64 (*cpu_ns)(const struct lockstat_capture *capture);
	unsigned long (*take_missed)(void);
};

extern const struct lockstat_event_source lockstat_task_source;
/* In tracepoints.c if the kernel has those, and otherwise in probes.c. */
extern const struct lockstat_event_source lockstat_contention_source;
extern const struct lockstat_event_source lockstat_release_source;
extern const struct lockstat_event_source lockstat_waker_source;
extern const struct lockstat_event_source lockstat_lockdep_source;
extern const struct lockstat_event_source lockstat_switch_source;
extern const struct lockstat_event_source lockstat_sleep_source;
extern const struct lockstat_event_source lockstat_user_lock_source;

#endif
