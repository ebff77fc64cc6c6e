// SPDX-License-Identifier: GPL-2.0
/* A timeline as a chart in SVG: how many tasks were waiting, and for what at the worst times. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "render/svg.h"
#include "render/timeline.h"
#include "util/moment.h"
#include "util/transient.h"

/* In pixels. */
#define LEFT 56
#define PLOT_WIDTH (SVG_WIDTH - LEFT - 3 * SVG_MARGIN)
#define TOP (SVG_HEADER_HEIGHT + 40)
#define PLOT_HEIGHT 240
#define BOTTOM (TOP + PLOT_HEIGHT)
#define LINE_HEIGHT 17
#define LIST_TOP (BOTTOM + 58)
#define MIN_BAR_WIDTH 2
#define MIN_BAR_HEIGHT 3
#define MARK_SPACING 16

#define MAX_INCIDENTS 9
#define MAX_TICKS 10
#define GRID_LINES 4

static const char style[] = ".axis { fill: #555 }\n"
			    ".mark { font-weight: bold }\n"
			    ".quiet { fill: #9db8d2 }\n"
			    ".waiting { fill: #3573b1 }\n"
			    ".stuck { fill: #c62f2f }\n"
			    ".gap { fill: url(#hatch) }\n"
			    "line { stroke: #ddd }\n"
			    "line.step { stroke: #111; stroke-dasharray: 4 3 }\n";

static const char hatch[] =
	"<defs><pattern id=\"hatch\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\"\n"
	"patternTransform=\"rotate(45)\"><rect width=\"6\" height=\"6\" fill=\"#eee\"/>\n"
	"<rect width=\"2\" height=\"6\" fill=\"#bbb\"/></pattern></defs>\n";

/* Successive intervals with one worst lock. */
struct incident {
	const struct stretch *first, *last, *peak;
	u64 waited_ns, stuck_tasks;
};

struct chart {
	FILE *out;
	const struct timeline *timeline;
	u64 begin_ns, end_ns;
	double top_load;
	struct incident *incidents;
	size_t nr_incidents;
};

#define for_each_stretch(at, chart)                               \
	for (const struct stretch *(at) = (chart)->timeline->all; \
	     (at) < (chart)->timeline->all + (chart)->timeline->count; (at)++)

static double x_of(const struct chart *chart, u64 ns)
{
	return LEFT +
	       PLOT_WIDTH * (double)(ns - chart->begin_ns) / (chart->end_ns - chart->begin_ns ?: 1);
}

static double height_of(const struct chart *chart, const struct stretch *stretch)
{
	return fmax(PLOT_HEIGHT * stretch_load(stretch) / chart->top_load, MIN_BAR_HEIGHT);
}

/* So that the grid lines are at round numbers. */
static double round_up_load(double load)
{
	double step = pow(10, floor(log10(load / GRID_LINES)));
	double steps = load / GRID_LINES / step;

	return GRID_LINES * step *
	       (steps <= 2   ? ceil(steps) :
		steps <= 2.5 ? 2.5 :
		steps <= 5   ? 5 :
			       10);
}

static int worst_first(const void *left, const void *right)
{
	const struct incident *a = left, *b = right;

	return !!b->stuck_tasks - !!a->stuck_tasks ?: compare_u64(b->waited_ns, a->waited_ns);
}

static int earliest_first(const void *left, const void *right)
{
	const struct incident *a = left, *b = right;

	return compare_u64(a->peak->begin_ns, b->peak->begin_ns);
}

static void find_incidents(struct chart *chart)
{
	struct incident *last = NULL;

	for_each_stretch(at, chart) {
		if (!at->lock)
			continue;
		if (!last || last->last != at - 1 || last->last->lock != at->lock) {
			APPEND(chart->incidents, chart->nr_incidents,
			       (struct incident){ .first = at, .peak = at });
			last = &chart->incidents[chart->nr_incidents - 1];
		}
		last->last = at;
		last->waited_ns += at->waited_ns;
		last->stuck_tasks = max_u64(last->stuck_tasks, at->stuck_tasks);
		if (at->waited_ns > last->peak->waited_ns)
			last->peak = at;
	}
	if (!last)
		return;
	qsort(chart->incidents, chart->nr_incidents, sizeof(*last), worst_first);
	chart->nr_incidents = min_u64(chart->nr_incidents, MAX_INCIDENTS);
	qsort(chart->incidents, chart->nr_incidents, sizeof(*last), earliest_first);
}

static void measure(struct chart *chart)
{
	double load = 0.1;

	chart->begin_ns = chart->timeline->all->begin_ns;
	for_each_stretch(at, chart) {
		chart->begin_ns = min_u64(chart->begin_ns, at->begin_ns);
		chart->end_ns = max_u64(chart->end_ns, at->end_ns);
		load = fmax(load, stretch_load(at));
	}
	chart->top_load = round_up_load(load);
	find_incidents(chart);
}

static void print_text(FILE *out, double x, double y, const char *attributes, const char *text)
{
	fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
	svg_text(out, text, (SVG_WIDTH - LEFT) / SVG_CHARACTER_WIDTH);
	fputs("</text>\n", out);
}

static void print_upright(FILE *out, double x, int top, int bottom, const char *attributes)
{
	fprintf(out, "<line x1=\"%.1f\" y1=\"%d\" x2=\"%.1f\" y2=\"%d\" %s>", x, top, x, bottom,
		attributes);
}

static void print_legend(FILE *out)
{
	static const char *const entries[][2] = {
		{ "quiet", "quiet" },
		{ "waiting", "waiting" },
		{ "stuck", "tasks stuck" },
		{ "gap", "no record" },
	};
	int x = SVG_WIDTH - 420;

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		fprintf(out, "<rect class=\"%s\" x=\"%d\" y=\"14\" width=\"12\" height=\"12\"/>\n",
			entries[i][0], x);
		print_text(out, x + 16, 24, "", entries[i][1]);
		x += 40 + strlen(entries[i][1]) * SVG_CHARACTER_WIDTH;
	}
}

static void print_load_axis(const struct chart *chart)
{
	print_text(chart->out, SVG_MARGIN, SVG_HEADER_HEIGHT + 12, "class=\"axis\"",
		   "tasks waiting, on average");
	for (int i = 0; i <= GRID_LINES; i++) {
		int y = BOTTOM - i * PLOT_HEIGHT / GRID_LINES;

		fprintf(chart->out, "<line x1=\"%d\" y1=\"%d\" x2=\"%d\" y2=\"%d\"/>\n", LEFT, y,
			LEFT + PLOT_WIDTH, y);
		print_text(chart->out, LEFT - 6, y + 4, "class=\"axis\" text-anchor=\"end\"",
			   transient_format("%g", chart->top_load * i / GRID_LINES));
	}
}

static u64 tick_seconds(u64 span_seconds)
{
	static const u64 steps[] = { 1,	  2,	5,    10,   30,	   60,	  120,	 300,
				     600, 1800, 3600, 7200, 10800, 21600, 43200, 86400 };
	u64 step = 1;

	for (size_t i = 1; span_seconds / step >= MAX_TICKS; i++)
		step = i < ARRAY_SIZE(steps) ? steps[i] : 2 * step;
	return step;
}

static void print_time_axis(const struct chart *chart)
{
	time_t second = chart->begin_ns / NSEC_PER_SEC + 1, last = chart->end_ns / NSEC_PER_SEC;
	u64 step = tick_seconds((chart->end_ns - chart->begin_ns) / NSEC_PER_SEC);
	const char *attributes = "class=\"axis\" text-anchor=\"middle\"", *date_shown = "";

	second += (step - (second + localtime(&second)->tm_gmtoff) % step) % step;
	for (; second <= last; second += step) {
		const char *text = moment_text(second * NSEC_PER_SEC, 0), *time = strchr(text, ' ');
		const char *date = transient_format("%.*s", (int)(time - text), text);
		double x = x_of(chart, second * NSEC_PER_SEC);

		print_upright(chart->out, x, TOP, BOTTOM + 4, "");
		fputs("</line>\n", chart->out);
		print_text(chart->out, x, BOTTOM + 17, attributes,
			   transient_format("%.*s", step < 60 ? 8 : 5, time + 1));
		if (date != date_shown)
			print_text(chart->out, x, BOTTOM + 31, attributes, date);
		date_shown = date;
	}
}

static const char *story_of(const struct stretch *stretch, u64 waited_ns, u64 stuck_tasks)
{
	const char *text = transient_format("%s waited", time_span_text(waited_ns));
	const char *holder = stretch_holder_text(stretch);

	if (stuck_tasks)
		text = transient_format("%s, %llu task%s stuck", text, stuck_tasks,
					plural(stuck_tasks));
	if (stretch->lock)
		text = transient_format("%s; %s%s%s%s%s", text, stretch->lock,
					stretch->object ? " of " : "", stretch->object ?: "",
					holder ? ", held by " : "", holder ?: "");
	return stretch->note ? transient_format("%s [%s]", text, stretch->note) : text;
}

static void print_bar(const struct chart *chart, const struct stretch *stretch)
{
	bool is_gap = stretch->state == STRETCH_GAP;
	double x = x_of(chart, stretch->begin_ns), width = x_of(chart, stretch->end_ns) - x;
	double height = is_gap ? PLOT_HEIGHT : height_of(chart, stretch);

	fprintf(chart->out,
		"<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"><title>%s: ",
		stretch_state_names[stretch->state], x, BOTTOM - height, fmax(width, MIN_BAR_WIDTH),
		height, moment_text(stretch->begin_ns, 0));
	svg_text(chart->out,
		 is_gap ? stretch_gap_text(stretch) :
			  story_of(stretch, stretch->waited_ns, stretch->stuck_tasks),
		 -1);
	fputs("</title></rect>\n", chart->out);
}

/* Of the slivers in one pixel only the highest is drawn, or a month would take megabytes. */
static void print_bars(const struct chart *chart, enum stretch_state state)
{
	const struct stretch *highest = NULL;

	for_each_stretch(at, chart) {
		if (at->state != state)
			continue;
		if (highest &&
		    ((int)x_of(chart, highest->begin_ns) != (int)x_of(chart, at->begin_ns) ||
		     x_of(chart, at->end_ns) - x_of(chart, at->begin_ns) > MIN_BAR_WIDTH)) {
			print_bar(chart, highest);
			highest = NULL;
		}
		if (!highest || stretch_load(at) > stretch_load(highest))
			highest = at;
	}
	if (highest)
		print_bar(chart, highest);
}

static void print_steps(const struct chart *chart)
{
	for_each_stretch(at, chart) {
		if (!at->clock_step_ns)
			continue;
		print_upright(chart->out, x_of(chart, at->begin_ns), TOP, BOTTOM, "class=\"step\"");
		fprintf(chart->out, "<title>%s</title></line>\n", stretch_step_text(at));
	}
}

static void print_incidents(const struct chart *chart)
{
	double x = 0;

	for (size_t i = 0; i < chart->nr_incidents; i++) {
		const struct incident *incident = &chart->incidents[i];
		const struct stretch *peak = incident->peak;
		const char *number = transient_format("%zu", i + 1);
		u64 begin_ns = incident->first->begin_ns;
		u64 end_ns = max_u64(incident->last->end_ns, begin_ns);
		int y = LIST_TOP + i * LINE_HEIGHT;

		x = fmax((x_of(chart, peak->begin_ns) + x_of(chart, peak->end_ns)) / 2,
			 x + MARK_SPACING / 2.0);
		print_text(chart->out, x, BOTTOM - height_of(chart, peak) - 5,
			   "class=\"mark\" text-anchor=\"middle\"", number);
		print_text(chart->out, LEFT - MARK_SPACING, y, "class=\"mark\"", number);
		print_text(chart->out, LEFT, y, "",
			   transient_format("%s, for %s: %s", moment_text(begin_ns, 0),
					    time_span_text(end_ns - begin_ns),
					    story_of(peak, incident->waited_ns,
						     incident->stuck_tasks)));
	}
}

void render_timeline_chart(FILE *out, const struct timeline *timeline)
{
	static const enum stretch_state layers[] = { STRETCH_GAP, STRETCH_QUIET, STRETCH_WAITING,
						     STRETCH_STUCK };
	struct chart chart = { .out = out, .timeline = timeline };

	measure(&chart);
	svg_begin(out, LIST_TOP + chart.nr_incidents * LINE_HEIGHT, style, "Waits for kernel locks",
		  transient_format("%s (Linux %s), %s", timeline->host, timeline->kernel,
				   moments_text(chart.begin_ns, chart.end_ns)));
	fputs(hatch, out);
	print_legend(out);
	print_load_axis(&chart);
	print_time_axis(&chart);
	for (size_t i = 0; i < ARRAY_SIZE(layers); i++)
		print_bars(&chart, layers[i]);
	print_steps(&chart);
	print_incidents(&chart);
	fputs("</svg>\n", out);
	free(chart.incidents);
}
