/* SPDX-License-Identifier: GPL-2.0 */
/* The text by which results show a lock or a stack. */
#ifndef SYMBOLS_NAMES_H
#define SYMBOLS_NAMES_H

#include "model/row.h"
#include "symbols/heap.h"
#include "symbols/kernel_symbols.h"

/*
 * The run queue's lock is the only one in the first two cache lines of struct rq. It is at the
 * very start up to Linux 6, and in the second line in 7.3.
 */
#define RUN_QUEUE_SYMBOL "runqueues"
#define RUN_QUEUE_LOCK_SPAN 128

#define MAX_CACHED_NAMES 16384

struct names {
	const struct device *device;
	struct kernel_symbols *kernel;
	struct heap heap;
	void *cache; /* a tsearch() tree */
	size_t nr_cached;
};

void names_init(struct names *names, const struct device *device, const struct symbol_files *files);
void names_free(struct names *names);
/* Before a sweep, since its names are transient: keeps them, or forgets them if they are many. */
void names_keep_some(struct names *names);

/* Empty if the lock has no name, or only one from heap_name_lock(). */
const char *names_lock(struct names *names, u64 address, enum lockstat_role role);
/* At most @max_depth frames of a stack from the kernel, beginning after its lock functions. */
struct stack names_stack(struct names *names, const u64 *addresses, size_t count, size_t max_depth);
/* Likewise, but it also leaves out how the task was switched out, or how it unlocked. */
struct stack names_owner_stack(struct names *names, const u64 *addresses, size_t count);

/* NULL for LOCKSTAT_ROLE_NONE. */
const char *role_name(unsigned int role);

#endif /* SYMBOLS_NAMES_H */
