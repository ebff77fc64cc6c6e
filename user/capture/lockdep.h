/* SPDX-License-Identifier: GPL-2.0 */
/* A capture of lockdep's events, on kernels with CONFIG_LOCK_STAT. */
#ifndef CAPTURE_LOCKDEP_H
#define CAPTURE_LOCKDEP_H

#include "capture/capture.h"
#include "model/usage.h"

/* Fatal unless this kernel keeps lock statistics, and is keeping them now. */
void lockdep_require(const struct device *device);
/* Why lockdep is not stamping waits and holds, or NULL if it is. */
const char *lockdep_why_off(void);

/* Like capture_configure(). For USAGE_BY_THREAD the request has KEY_THREAD, and else no key. */
void lockdep_configure(struct capture *capture, pid_t command, enum usage_view view);
/* Fills a new @usage, not yet arranged. */
void lockdep_read(struct capture *capture, enum usage_view view, struct usage *usage);

#endif /* CAPTURE_LOCKDEP_H */
