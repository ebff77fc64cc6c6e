/* SPDX-License-Identifier: GPL-2.0 */
/* A row's waits by length, as lines of bars: one line to each doubling. */
#ifndef RENDER_HISTOGRAM_H
#define RENDER_HISTOGRAM_H

#include <stdio.h>

#include "model/row.h"

#define HISTOGRAM_MAX_LINES (LOCKSTAT_NR_BUCKETS / 2 + 1)
#define HISTOGRAM_WIDTH 68

/* From the shortest wait to the longest. Each line is HISTOGRAM_WIDTH columns of ASCII. */
struct histogram {
	char lines[HISTOGRAM_MAX_LINES][HISTOGRAM_WIDTH + 1];
	size_t count;
};

void histogram_draw(struct histogram *histogram, const struct stats *stats);
/* Prints the bars, with the stacks that @keys has beside them. */
void render_histogram(FILE *out, const struct row *row, u32 keys);

#endif /* RENDER_HISTOGRAM_H */
