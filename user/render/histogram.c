// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "render/histogram.h"
#include "render/stacks.h"
#include "util/text.h"

static const char full_bar[] = "##############################";
#define BAR_WIDTH ((int)sizeof(full_bar) - 1)

static char *start_of_line(int line)
{
	if (line == HISTOGRAM_MAX_LINES)
		return format_string("more");
	return text_from_time(line ? LOCKSTAT_BUCKET_START_NS(2 * line - 1) : 0);
}

/* Rounds up, so that a single wait far out in the tail still shows. */
static void draw_line(char *text, int line, u64 count, u64 most)
{
	char *from = start_of_line(line), *to = start_of_line(line + 1);
	int length = ceil(BAR_WIDTH * ((double)count / most));
	char *drawn = format_string("%9s - %9s |%-*.*s| %-13llu", from, to, BAR_WIDTH, length,
				    full_bar, count);

	memcpy(text, drawn, HISTOGRAM_WIDTH);
	free(drawn);
	free(from);
	free(to);
}

void histogram_draw(struct histogram *histogram, const struct stats *stats)
{
	u64 counts[HISTOGRAM_MAX_LINES] = {}, most = 0;
	int first = HISTOGRAM_MAX_LINES, last = 0;
	const struct bucket *bucket;

	for_each_bucket(bucket, stats) {
		int line = (bucket->index + 1) / 2;

		counts[line] += bucket->count;
		most = max_u64(most, counts[line]);
		first = first < line ? first : line;
		last = line;
	}

	*histogram = (struct histogram){};
	for (int line = first; line <= last; line++)
		draw_line(histogram->lines[histogram->count++], line, counts[line], most);
}

static int trimmed_length(const char *line)
{
	int length = strlen(line);

	while (length && line[length - 1] == ' ')
		length--;
	return length;
}

void render_histogram(FILE *out, const struct row *row, u32 keys)
{
	char *stacks = PRINTED(memory, render_stacks(memory, row, keys)), *rest;
	const char *frame = strtok_r(stacks, "\t\n", &rest);
	struct histogram histogram;

	histogram_draw(&histogram, &row->stats);
	for (size_t i = 0; i < histogram.count || frame; i++) {
		const char *bar = i < histogram.count ? histogram.lines[i] : "";

		if (frame)
			fprintf(out, "    %-*s %s\n", HISTOGRAM_WIDTH, bar, frame);
		else
			fprintf(out, "    %.*s\n", trimmed_length(bar), bar);
		frame = strtok_r(NULL, "\t\n", &rest);
	}
	fputc('\n', out);
	free(stacks);
}
