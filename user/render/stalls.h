/* SPDX-License-Identifier: GPL-2.0 */
/* The stalls of a history, each as the open waits would have been shown at the time. */
#ifndef RENDER_STALLS_H
#define RENDER_STALLS_H

#include "model/interval.h"
#include "render/render.h"

/* As text or JSON, whichever @view has. It puts them in the order of time. */
void render_stalls(FILE *out, struct interval *sum, const struct view *view, bool with_stacks);

#endif /* RENDER_STALLS_H */
