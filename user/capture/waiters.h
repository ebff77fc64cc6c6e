/* SPDX-License-Identifier: GPL-2.0 */
/* Who is waiting right now. */
#ifndef CAPTURE_WAITERS_H
#define CAPTURE_WAITERS_H

#include "capture/capture.h"
#include "model/waiters.h"

/*
 * These fill a new list, linked, with whole stacks. @capture need only be open, and lends its
 * device and its names. The first gives the waits that the module knows, and is cheap. The second
 * also looks through /proc for older ones, and tells on standard error where it could not.
 */
void waiters_read(struct capture *capture, struct waiters *waiters);
void waiters_read_all(struct capture *capture, struct waiters *waiters);

#endif /* CAPTURE_WAITERS_H */
