/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that "why" measures during one run. The steps are:
 *
 *	inquiry_open(), run_prepare(), inquiry_start(), run_wait() until RUN_OVER,
 *	inquiry_read(), inquiry_close()
 */
#ifndef INQUIRY_INQUIRY_H
#define INQUIRY_INQUIRY_H

#include "capture/open_waits.h"
#include "inquiry/family.h"
#include "inquiry/look.h"
#include "inquiry/old_sleeps.h"
#include "inquiry/sampler.h"
#include "util/run.h"

struct inquiry {
	struct capture_request request;
	struct capture capture; /* of the waits for locks */
	struct open_waits open;
	struct result waiters; /* its first table, once that is read */
	struct holder_sampler sampler;
	struct look last_look;
	struct side sleeps;
	struct old_sleeps old_sleeps;
	struct family family;
	struct machine_time machine; /* at the start, and from the stop on since then */
	u64 reader_ns; /* likewise */
	u64 searchers_ns; /* the CPU time of the processes that searched /proc for it */
	u64 look_ns, follow_locks_ns, follow_sleeps_ns; /* when each is due */
};

/* Of @request it takes the scope, the number of rows, the symbols, -u and -U. */
void inquiry_open(struct inquiry *inquiry, const struct capture_request *request);
/* Also releases @run, which stops it in the end. */
void inquiry_start(struct inquiry *inquiry, struct run *run);
/* Fills new @findings, and takes over the remarks of @run. */
void inquiry_read(struct inquiry *inquiry, struct run *run, struct findings *findings);
void inquiry_close(struct inquiry *inquiry);

#endif /* INQUIRY_INQUIRY_H */
