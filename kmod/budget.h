/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_BUDGET_H
#define LOCKSTAT_BUDGET_H

#include "capture.h"

/* A private capture, with the memory that is set against the limit for it. */
struct lockstat_grant {
	struct lockstat_capture *capture;
	size_t bytes;
};

int lockstat_grant_create(struct lockstat_grant *grant, const struct lockstat_config *config,
			  const struct lockstat_viewer *viewer);
void lockstat_grant_destroy(struct lockstat_grant *grant);

#endif
