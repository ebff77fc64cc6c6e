/* SPDX-License-Identifier: GPL-2.0 */
/* A private capture that lasts as long as a run. */
#ifndef CAPTURE_RUNNING_H
#define CAPTURE_RUNNING_H

#include "capture/open_waits.h"
#include "util/run.h"

/* Starts @capture and releases @run, which follows its waits in @open, and stops it in the end. */
void capture_run(struct capture *capture, struct open_waits *open, struct run *run);

#endif /* CAPTURE_RUNNING_H */
