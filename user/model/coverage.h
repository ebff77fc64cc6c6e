/* SPDX-License-Identifier: GPL-2.0 */
/* Which waits the module cannot see or has lost, and why. */
#ifndef MODEL_COVERAGE_H
#define MODEL_COVERAGE_H

#include <lockstat.h>

#include "util/util.h"

/* A word for programs, and a phrase for people. */
struct description {
	const char *name;
	const char *reason;
};

/* An enum lockstat_coverage, as a word for programs and as a phrase for people. */
const char *coverage_name(unsigned int coverage);
const char *coverage_reason(unsigned int coverage);
/* Whether waits can happen and go unseen. */
bool coverage_is_blind(unsigned int coverage);
/* Each has an element for every type. A span is blind wherever any @part of it is. */
void coverage_add(u8 *span, const u8 *part);
/* Where the module's events come from. */
const char *source_name(const struct lockstat_info *info);
/* The waits that go unseen although their type is covered; NULL if there are none. */
const struct description *coverage_gap(const struct lockstat_info *info, unsigned int type);

/* An enum lockstat_loss, as a word and as a phrase. */
const char *loss_name(enum lockstat_loss loss);
const char *loss_reason(enum lockstat_loss loss);

#endif /* MODEL_COVERAGE_H */
