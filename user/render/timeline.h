/* SPDX-License-Identifier: GPL-2.0 */
/* A timeline as a table, CSV, JSON or a chart. It is not empty. */
#ifndef RENDER_TIMELINE_H
#define RENDER_TIMELINE_H

#include "model/timeline.h"
#include "render/render.h"

/* As a table or CSV, whichever @view has. */
void render_timeline(FILE *out, const struct timeline *timeline, const struct view *view);
void render_timeline_json(FILE *out, const struct timeline *timeline,
			  const struct word_list *remarks);
void render_timeline_chart(FILE *out, const struct timeline *timeline);

/* These are transient. "backup (412)", or NULL. */
const char *stretch_holder_text(const struct stretch *stretch);
/* "no record for 5 min: the machine was restarted" */
const char *stretch_gap_text(const struct stretch *stretch);
/* "the clock was set back by 1 h" */
const char *stretch_step_text(const struct stretch *stretch);

#endif /* RENDER_TIMELINE_H */
