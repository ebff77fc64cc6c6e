/* SPDX-License-Identifier: GPL-2.0 */
/* What a private capture needs for user locks and user stacks. */
#ifndef CAPTURE_PROGRAMS_H
#define CAPTURE_PROGRAMS_H

#include "capture/request.h"
#include "symbols/user_stacks.h"

bool programs_are_wanted(const struct capture_request *request);
/* Before @device is configured, and fatal if it cannot serve the @request. */
void programs_prepare(struct device *device, const struct capture_request *request,
		      struct lockstat_config *config);
/* After that: starts the unwinder. */
void programs_open(struct user_stacks *stacks, struct device *device,
		   const struct capture_request *request);
/* Has the module find the waits for user locks that are open already. A start forgets them. */
void programs_adopt(const struct device *device);
/* Also waits for their types. */
void programs_search(struct user_stacks *stacks);

#endif /* CAPTURE_PROGRAMS_H */
