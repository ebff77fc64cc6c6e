/* SPDX-License-Identifier: GPL-2.0 */
/* The mounts as we see them, and as other processes do. Only recent tables are kept. */
#ifndef SYMBOLS_MOUNT_VIEWS_H
#define SYMBOLS_MOUNT_VIEWS_H

#include "symbols/mount_reader.h"
#include "symbols/mount_table.h"

struct mount_view {
	char *identity; /* NULL in our own */
	pid_t pid; /* the first ancestor that shares it, such as a container's init */
	char *prefix; /* for its paths: "comm[pid]:" */
	struct mount_table table;
	u64 read_ns; /* the reading began then */
};

/* Zero it to begin with. */
struct mount_views {
	struct deputy reader;
	struct mount_view own;
	struct mount_view *others;
	size_t nr_others;
	bool knows_confinement;
	bool is_confined;
};

void mount_views_free(struct mount_views *views);
/* These give a table that was read no earlier than @since_ns, or NULL. */
const struct mount_view *mount_views_own(struct mount_views *views, u64 since_ns);
/* It may be our own. It lasts until the next call. */
const struct mount_view *mount_views_of(struct mount_views *views, pid_t pid, u64 since_ns);
/* Whether we may be in a container from which the host's files cannot be seen. */
bool mount_views_are_confined(struct mount_views *views);

/* Whether we are in the first namespace of that kind. */
bool in_first_pid_namespace(void);
bool in_first_cgroup_namespace(void);

#endif /* SYMBOLS_MOUNT_VIEWS_H */
