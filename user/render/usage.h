/* SPDX-License-Identifier: GPL-2.0 */
/* The output of the report subcommand. */
#ifndef RENDER_USAGE_H
#define RENDER_USAGE_H

#include "model/usage.h"
#include "render/render.h"

/* As a table, CSV or JSON. Of @view it heeds the format, separator, max_rows and quiet. */
void render_usage(FILE *out, const struct usage *usage, const struct view *view);
/* Says on standard error what the rows leave out. */
void render_usage_notes(const struct usage *usage);

#endif /* RENDER_USAGE_H */
