/* SPDX-License-Identifier: GPL-2.0 */
/* Samples from the kernel's ibs_op and ibs_fetch PMUs. Any failure is fatal. */
#ifndef IBS_COLLECT_H
#define IBS_COLLECT_H

#include "ibs/stream.h"
#include "util/run.h"

/* Describes this machine, and rounds @period as its hardware would, saying so. */
void ibs_source_here(struct ibs_source *source, enum ibs_kind kind, u64 period);
/* Sends a whole stream to @output, and commits that. @run must be prepared. */
void ibs_collect(struct ibs_stream *stream, struct run *run, struct output *output);

#endif /* IBS_COLLECT_H */
