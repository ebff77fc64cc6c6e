/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_DIFF_H
#define RENDER_DIFF_H

#include "model/comparison.h"
#include "render/render.h"

/* As a table, CSV or JSON, whichever is the format of @view. */
void render_diff(FILE *out, const struct comparison *comparison, const struct view *view);
/* Says on standard error why a change may not be what it seems. */
void render_diff_notes(const struct comparison *comparison);

#endif /* RENDER_DIFF_H */
