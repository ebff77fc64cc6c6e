/* SPDX-License-Identifier: GPL-2.0 */
/* A wait that has just ended, as text and as JSON. */
#ifndef RENDER_EVENT_H
#define RENDER_EVENT_H

#include <stdio.h>

#include "model/event.h"

void render_event(FILE *out, const struct event *event);
void render_event_json(FILE *out, const struct event *event);

#endif /* RENDER_EVENT_H */
