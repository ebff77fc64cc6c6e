/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CONTROL_CONTROL_H
#define LOCKSTAT_CONTROL_CONTROL_H

#include "capture/capture.h"

int lockstat_capture_start(struct lockstat_capture *capture);
void lockstat_capture_stop(struct lockstat_capture *capture);
void lockstat_capture_reset(struct lockstat_capture *capture);
void lockstat_capture_status(struct lockstat_capture *capture, struct lockstat_status *status);
struct lockstat_capture *lockstat_standing(void);
int lockstat_standing_start(void);
void lockstat_standing_exit(void);

#endif
