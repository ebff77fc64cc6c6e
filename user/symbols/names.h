/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names for kernel addresses. The module looks each one up in the kernel's own table, which is
 * far cheaper than reading all of /proc/kallsyms and works when addresses are hidden.
 */
#ifndef SYMBOLS_NAMES_H
#define SYMBOLS_NAMES_H

#include "device/device.h"
#include "model/result.h"
#include "symbols/heap.h"
#include "symbols/symtab.h"

/*
 * The run queue's lock is the only one in the first two cache lines of struct rq. It is at the
 * very start up to Linux 6, and in the second line in 7.3.
 */
#define RUN_QUEUE_SYMBOL "runqueues"
#define RUN_QUEUE_LOCK_SPAN 128

#define MAX_CACHED_NAMES 16384
#define KALLSYMS_MASKED PROC_KALLSYMS " is empty, as when a container masks it; run on the host"

/* At most one is set. Its names come before the kernel's. */
struct symbol_files {
	const char *vmlinux;
	const char *kallsyms;
};

struct names {
	const struct device *device;
	struct symtab from_file;
	struct symtab zero_based; /* read when a lock first needs it */
	bool have_zero_based;
	struct heap heap;
	void *cache; /* a tsearch() tree */
	size_t nr_cached;
};

void names_init(struct names *names, const struct device *device, const struct symbol_files *files);
void names_free(struct names *names);
/* Before a sweep, since its names are transient: keeps them, or forgets them if they are many. */
void names_keep_some(struct names *names);
bool kallsyms_is_masked(void);

/* Empty if the lock has no name, or only one from names_heap_lock(). */
const char *names_lock(struct names *names, u64 address, enum lockstat_role role);
/* Gives @row its slab if its lock is in one, and then a symbol too unless it has one. */
void names_heap_lock(struct names *names, struct row *row);
/* At most @max_depth frames of a stack from the kernel, beginning after its lock functions. */
struct stack names_stack(struct names *names, const u64 *addresses, size_t count, size_t max_depth);
/* Likewise, but it also leaves out how the task was switched out, or how it unlocked. */
struct stack names_owner_stack(struct names *names, const u64 *addresses, size_t count);

/* NULL for LOCKSTAT_ROLE_NONE. */
const char *role_name(unsigned int role);

#endif /* SYMBOLS_NAMES_H */
