/* SPDX-License-Identifier: GPL-2.0 */
/* Who is waiting right now. */
#ifndef CAPTURE_WAITERS_H
#define CAPTURE_WAITERS_H

#include "capture/open_waits.h"
#include "model/waiters.h"

/*
 * These fill a new list, linked, with whole stacks. @capture need only be open, and lends its
 * device and its names. The first is cheap: it gives the waits that the module knows, and the older
 * ones that @open follows. It returns an errno if the former are missing. The second looks
 * through all of /proc for older ones, and tells on standard error where it could not. Only the
 * second makes guesses.
 */
int waiters_read(const struct open_waits *open, struct waiters *waiters);
void waiters_read_all(struct capture *capture, struct waiters *waiters);
/* Names one open wait by WAITER_KEYS and @keys, and adds it unless it is idle. */
void waiters_add_record(struct waiters *waiters, struct capture *capture, u32 keys,
			const struct records *records, size_t index);

#endif /* CAPTURE_WAITERS_H */
