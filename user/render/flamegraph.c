// SPDX-License-Identifier: GPL-2.0
/* A flame graph in SVG. */
#include <string.h>

#include "render/paths.h"
#include "render/svg.h"
#include "util/moment.h"
#include "util/text.h"

/* In pixels. */
#define BOX_HEIGHT 17
#define TEXT_INSET 3
#define MIN_BOX_WIDTH 0.1
#define GRAPH_WIDTH (SVG_WIDTH - 2 * SVG_MARGIN)

static const char style[] = "g rect { stroke: #fff; stroke-width: 0.5 }\n"
			    "g:hover rect { stroke: #000 }\n";

struct graph {
	FILE *out;
	u64 total_ns;
	int root_y;
};

/* The neighbouring paths that share their first @depth steps, the last of which is @step. */
struct box {
	struct step step;
	const struct path *first, *end;
	size_t depth;
	u64 left_ns; /* of all paths before @first */
	u64 waits;
	u64 wait_ns;
};

/* A name has the same shade in every graph. Functions are warm, locks blue, and the rest grey. */
static void print_colour(FILE *out, const struct step *step)
{
	static const struct {
		u8 base[3], spread[3];
	} palettes[] = {
		[STEP_GROUP] = { { 200, 200, 200 }, { 20, 20, 20 } },
		[STEP_FUNCTION] = { { 240, 130, 70 }, { 15, 90, 40 } },
		[STEP_LOCK] = { { 110, 170, 235 }, { 50, 40, 20 } },
	};
	unsigned int shade = 0;

	for (const char *at = step->name; *at; at++)
		shade = (shade * 31 + (u8)*at) % 251;
	fputc('#', out);
	for (int i = 0; i < 3; i++)
		fprintf(out, "%02x",
			palettes[step->kind].base[i] +
				palettes[step->kind].spread[i] * shade / 250);
}

static double share(const struct graph *graph, u64 ns)
{
	return (double)ns / graph->total_ns;
}

static void print_box(const struct graph *graph, const struct box *box)
{
	double x = SVG_MARGIN + GRAPH_WIDTH * share(graph, box->left_ns);
	double width = GRAPH_WIDTH * share(graph, box->wait_ns);
	int y = graph->root_y - box->depth * BOX_HEIGHT;
	int characters = (width - 2 * TEXT_INSET) / SVG_CHARACTER_WIDTH;
	FILE *out = graph->out;

	fputs("<g><title>", out);
	svg_text(out, box->step.name, -1);
	fprintf(out, ": %s in %s, %.2f%%</title>", unpadded_time(box->wait_ns),
		box->waits ? intern_format("%llu wait%s", box->waits, plural(box->waits)) :
			     "shares of waits",
		100 * share(graph, box->wait_ns));
	fprintf(out, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"", x, y, width,
		BOX_HEIGHT);
	print_colour(out, &box->step);
	fputs("\"/>", out);
	if (characters > 3) {
		fprintf(out, "<text x=\"%.1f\" y=\"%d\">", x + TEXT_INSET, y + BOX_HEIGHT - 5);
		svg_text(out, box->step.name, characters);
		fputs("</text>", out);
	}
	fputs("</g>\n", out);
}

static void box_take_next(struct box *box)
{
	box->waits += box->end->waits;
	box->wait_ns += box->end->wait_ns;
	box->end++;
}

static bool same_prefix(const struct path *a, const struct path *b, size_t depth)
{
	if (b->depth < depth)
		return false;
	while (depth && !strcmp(a->steps[depth - 1].name, b->steps[depth - 1].name))
		depth--;
	return !depth;
}

static void print_level(const struct graph *graph, const struct paths *paths, size_t depth)
{
	const struct path *end = paths->at + paths->count;
	struct box box = { .end = paths->at };

	while (box.end < end) {
		box = (struct box){ .first = box.end,
				    .end = box.end,
				    .depth = depth,
				    .left_ns = box.left_ns + box.wait_ns };
		box_take_next(&box);
		if (box.first->depth < depth)
			continue;
		while (box.end < end && same_prefix(box.first, box.end, depth))
			box_take_next(&box);
		box.step = depth ? box.first->steps[depth - 1] : (struct step){ "all", STEP_GROUP };
		if (GRAPH_WIDTH * share(graph, box.wait_ns) >= MIN_BOX_WIDTH)
			print_box(graph, &box);
	}
}

static void print_header(const struct graph *graph, const struct result *result, u64 waits)
{
	const struct origin *origin = &result->origin;
	const char *span = intern_format("over %s", unpadded_time(result->duration_ns));

	if (origin->since_ns)
		span = intern_format("%s,", moments_text(origin->since_ns, origin->time_ns));
	svg_begin(graph->out, graph->root_y + BOX_HEIGHT + SVG_MARGIN, style,
		  intern_format("Time waited for kernel locks%s",
				result->keys & OWNER_KEYS ? ", by holder" : ""),
		  intern_format("%s in %llu wait%s, %s on %s (Linux %s)",
				unpadded_time(graph->total_ns), waits, plural(waits), span,
				result->host, result->kernel));
}

static void render_flamegraph(FILE *out, const struct result *result, const struct view *view)
{
	struct graph graph = { .out = out };
	u64 waits = 0, deepest = 0;
	struct paths paths;

	paths_from_result(&paths, result, view);
	for (size_t i = 0; i < paths.count; i++) {
		waits += paths.at[i].waits;
		graph.total_ns += paths.at[i].wait_ns;
		deepest = max_u64(deepest, paths.at[i].depth);
	}
	graph.root_y = SVG_HEADER_HEIGHT + deepest * BOX_HEIGHT;

	print_header(&graph, result, waits);
	for (size_t depth = 0; graph.total_ns && depth <= deepest; depth++)
		print_level(&graph, &paths, depth);
	fputs("</svg>\n", out);
	paths_free(&paths);
}

const struct format format_flamegraph = { "--flamegraph", .for_programs = true,
					  .render = render_flamegraph };
