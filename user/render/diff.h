/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_DIFF_H
#define RENDER_DIFF_H

#include "render/render.h"
#include "report/comparison.h"

/* As a table, CSV or JSON, whichever is the format of @view. */
void render_diff(FILE *out, const struct comparison *comparison, const struct view *view);

#endif /* RENDER_DIFF_H */
