/* SPDX-License-Identifier: GPL-2.0 */
/* From evidence to findings: ranks the locks, and finds what most of each one's clues agree on. */
#ifndef WHY_DEDUCE_H
#define WHY_DEDUCE_H

#include "why/evidence.h"
#include "why/findings.h"

/* Begins new @findings with what @result tells of its capture, and none of its rows. */
void findings_init(struct findings *findings, const struct result *result);
/* @remark may be NULL. One that is there already, or has no room, is not added. */
void findings_remark(struct findings *findings, const char *remark);
/* Sets the lists, and the figures of waits and sleeps. It reorders the clues. */
void findings_deduce(struct findings *findings, struct evidence *evidence);

#endif /* WHY_DEDUCE_H */
