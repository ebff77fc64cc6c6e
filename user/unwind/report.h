/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the unwinder tells the reader. A report is a series of terminated texts, with numbers in
 * hexadecimal, and begins with its kind.
 */
#ifndef UNWIND_REPORT_H
#define UNWIND_REPORT_H

#include <stdio.h>

#include "util/util.h"

enum report_kind {
	/* The file that it is about to read, and may get stuck on or crash on; 0 once it is past that. */
	REPORT_READING = 1,
	/* An image's id; then for each variable its address, size and name. */
	REPORT_VARIABLES,
	/*
	 * A stack's id, whether its mappings were read, its type, its futex's offset, its runtime or
	 * "", and its process's id and name. Then the number of its images, and for each its id and
	 * its bias. Then for each frame its address, symbol, object, file and line.
	 */
	REPORT_STACK,
	/* The reader's request of this number: every sample that was there before it has been told. */
	REPORT_DONE,
};

struct report {
	const char *next, *end;
};

void report_put_text(FILE *out, const char *text);
void report_put_number(FILE *out, u64 number);

/* Past the end, these give "" and 0. */
const char *report_text(struct report *report);
u64 report_number(struct report *report);

static inline bool report_has_more(const struct report *report)
{
	return report->next < report->end;
}

#endif /* UNWIND_REPORT_H */
