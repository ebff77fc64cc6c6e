/* SPDX-License-Identifier: GPL-2.0 */
/* What the pictures share. They have no script and refer to no other file, so any page shows them. */
#ifndef RENDER_SVG_H
#define RENDER_SVG_H

#include <stdio.h>

#include "util/util.h"

/* In pixels. */
#define SVG_WIDTH 1200
#define SVG_MARGIN 10
#define SVG_HEADER_HEIGHT 56
#define SVG_CHARACTER_WIDTH 6.7

/* Opens the picture, with its own @style, a @heading and a line @about it. */
void svg_begin(FILE *out, int height, const char *style, const char *heading, const char *about);
/* Any text, cut to @max_width characters. */
void svg_text(FILE *out, const char *text, size_t max_width);

#endif /* RENDER_SVG_H */
