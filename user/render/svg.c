// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "render/svg.h"
#include "util/text.h"

static const char common_style[] =
	"text { font: 11px monospace; fill: #111; pointer-events: none }\n"
	"#heading { font: bold 16px sans-serif }\n"
	"#about { font: 12px sans-serif; fill: #555 }\n";

void svg_text(FILE *out, const char *text, size_t max_width)
{
	char *escaped = text_for_terminal(text);
	bool cut = text_width(escaped) > max_width;

	if (cut)
		text_truncate(escaped, max_width - strlen(".."));
	for (const char *at = escaped; *at; at++) {
		if (strchr("<>&\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc(*at, out);
	}
	fputs(cut ? ".." : "", out);
	free(escaped);
}

void svg_begin(FILE *out, int height, const char *style, const char *heading, const char *about)
{
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fprintf(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" ",
		SVG_WIDTH, height);
	fprintf(out, "viewBox=\"0 0 %d %d\">\n<style>\n%s%s</style>\n", SVG_WIDTH, height,
		common_style, style);
	fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", out);
	fprintf(out, "<text id=\"heading\" x=\"%d\" y=\"24\">%s</text>\n", SVG_MARGIN, heading);
	fprintf(out, "<text id=\"about\" x=\"%d\" y=\"43\">", SVG_MARGIN);
	svg_text(out, about, -1);
	fputs("</text>\n", out);
}
