/* SPDX-License-Identifier: GPL-2.0 */
/* One line on a terminal's standard error that shows a capture's progress, redrawn in place. */
#ifndef CLI_STATUS_LINE_H
#define CLI_STATUS_LINE_H

#include "capture/capture.h"
#include "util/run.h"

/*
 * Like run_wait() with no descriptors, and shows the line meanwhile unless @quiet. The line is
 * gone on return.
 */
enum run_event status_line_wait(struct run *run, u64 tick_ns, const struct capture *capture,
				bool quiet);

#endif /* CLI_STATUS_LINE_H */
