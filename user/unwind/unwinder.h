/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns the module's samples into reports and verdicts. It reads files that any user may have made,
 * on filesystems that may hang, so it is a deputy of the reader.
 */
#ifndef UNWIND_UNWINDER_H
#define UNWIND_UNWINDER_H

#include <lockstat.h>

#include "util/util.h"

#define UNWINDER_NAME "lockstat-unwind"

struct unwinder {
	int fd; /* from LOCKSTAT_IOC_UNWINDER */
	u32 types; /* of the user locks that the reader shows */
	u32 depth; /* how many frames it shows, from the code that asked for a lock */
	bool with_lines;
	u64 *bad_files; /* that an earlier unwinder did not get past */
	size_t nr_bad_files;
	void (*send)(const void *report, size_t size);
};

/* Sends its reports, and returns the verdict. The files of @sample stay open. */
struct lockstat_verdict unwind_sample(const struct unwinder *unwinder,
				      const struct lockstat_sample *sample, const void *stack);
/* The work of a deputy. What comes through @socket is the u64 of each request for REPORT_DONE. */
void unwinder_serve(int socket, const void *unwinder);

#endif /* UNWIND_UNWINDER_H */
