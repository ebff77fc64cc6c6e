/* SPDX-License-Identifier: GPL-2.0 */
/*
 * -p leaves out a process's descendants, and in a forking server they do all the waiting. A second,
 * small capture with the same filters tells how much that was.
 */
#ifndef CAPTURE_CHILDREN_H
#define CAPTURE_CHILDREN_H

#include "model/filter.h"
#include "symbols/names.h"

struct children_waits {
	u64 count; /* with those that are open and have lasted HANG_MIN_AGE_NS */
	u64 ns;
	u64 parents_ns; /* for comparison: of the processes that were named */
};

struct children {
	bool are_wanted; /* set it before capture_configure() */
	bool are_counted; /* false if it would tell nothing, or the module has no room */
	bool have_stopped;
	const struct scope *scope;
	const struct filter *late_filter; /* as in struct capture */
	struct names *names;
	u32 user_types; /* as in its request */
	struct device device;
	struct user_stacks stacks;
	struct children_waits waits; /* as of the stop */
};

/* A capture takes these steps along with its own. It sets the pointers and types, and gives its @config. */
void children_configure(struct children *children, const struct lockstat_config *config);
void children_start(struct children *children);
void children_stop(struct children *children);
void children_close(struct children *children);

/* Transient; NULL unless they waited a notable part of the time. */
const char *children_remark(struct children *children);

#endif /* CAPTURE_CHILDREN_H */
