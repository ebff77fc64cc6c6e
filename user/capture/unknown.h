/* SPDX-License-Identifier: GPL-2.0 */
/* Why much of the blame in a result is on no task, and what would name one. */
#ifndef CAPTURE_UNKNOWN_H
#define CAPTURE_UNKNOWN_H

#include "capture/capture.h"

/* Adds remarks to a result that has not been regrouped. A capture gives each only once. */
void capture_explain_unknown(struct capture *capture, struct result *result);

#endif /* CAPTURE_UNKNOWN_H */
