/* SPDX-License-Identifier: GPL-2.0 */
/* Rows as the paths of a flame graph: who waited, through which functions, for which lock. */
#ifndef RENDER_PATHS_H
#define RENDER_PATHS_H

#include "render/render.h"

enum step_kind {
	STEP_GROUP, /* a task, a cgroup, a CPU or a remark */
	STEP_FUNCTION,
	STEP_LOCK,
};

struct step {
	const char *name; /* not escaped */
	enum step_kind kind;
};

struct path {
	struct step *steps; /* from the root */
	size_t depth;
	u64 waits;
	u64 wait_ns; /* by owner, the blame */
};

/* No two are equal, and they are sorted, so those that share a prefix are together. */
struct paths {
	struct path *at;
	size_t count;
};

void paths_from_result(struct paths *paths, const struct result *result, const struct view *view);
void paths_free(struct paths *paths);

#endif /* RENDER_PATHS_H */
