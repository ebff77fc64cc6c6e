// SPDX-License-Identifier: GPL-2.0
/* history: what 'record' has kept, as a timeline. */
#include <stdlib.h>

#include "cli/options.h"
#include "cmd/commands.h"
#include "formats/day_files.h"
#include "render/timeline.h"
#include "util/transient.h"

static const char description[] =
	"Shows what 'record' has kept: for each interval the time waited, the tasks stuck, and the\n"
	"worst lock and its holder. Without -i or a span, that is the record's last 24 hours.";

static const struct format format_chart = { "--svg", .for_programs = true };

enum {
	OPTION_SVG = FIRST_OWN_OPTION,
};

static void apply_option(void *target, int id, const char *argument)
{
	if (id == OPTION_SVG)
		options_set_format(target, &format_chart);
	else
		options_apply(target, id, argument);
}

static const struct cli_group history_options = {
	"Options",
	(const struct cli_option[]){
		{ 'i', "input", "DIR", "this history, or one file (" HISTORY_DIRECTORY ")" },
		{ 'v', "verbose", NULL, "a line for each quiet interval too" },
		{ OPTION_SVG, "svg", NULL, "a chart in SVG" },
		{ QUIET_OPTION },
		{},
	},
	apply_option,
};

static void parse_arguments(struct options *options, int argc, char **argv)
{
	const struct cli_binding bindings[] = {
		{ &history_options, options },
		{ &span_options, options },
		{ &format_options, options },
		{},
	};
	const struct cli cli = { "history [OPTION...]", description, bindings, false };

	options_init(options);
	cli_parse(&cli, argc, argv);
	if (options->view.separator && strpbrk(options->view.separator, ".-:"))
		usage_error(
			"-x: the times of history hold '.', '-' and ':'; choose another separator");
}

static void add(struct interval *interval, void *timeline)
{
	timeline_add(timeline, interval);
	if (transients_have_piled_up())
		transients_sweep();
}

static void remark_on_blind_spots(const struct timeline *timeline, struct word_list *remarks)
{
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (coverage_is_blind(timeline->coverage[type]))
			words_add(remarks,
				  intern_format("%s waits were unavailable: %s", type_name(type),
						coverage_reason(timeline->coverage[type])));
	}
}

static void show(const struct timeline *timeline, const struct excerpt *excerpt,
		 const struct view *view, struct output *output)
{
	FILE *out = output_begin(output);

	if (view->format == &format_chart)
		render_timeline_chart(out, timeline);
	else if (view->format == &format_json)
		render_timeline_json(out, timeline, &excerpt->remarks);
	else
		render_timeline(out, timeline, view);
	output_commit(output);
	for (size_t i = 0; !view->quiet && i < excerpt->remarks.count; i++)
		note("%s", excerpt->remarks.words[i]);
}

int cmd_history(int argc, char **argv)
{
	struct timeline timeline = {};
	struct selection selection = { HISTORY_DIRECTORY, .latest_ns = NSEC_PER_DAY };
	struct options options;
	struct excerpt excerpt;
	struct output output;
	const struct format *format;

	parse_arguments(&options, argc, argv);
	options_prepare_output(&options, &output);
	if (options.input)
		selection = options_selection(&options);
	format = options.view.format;
	timeline.joins_quiet =
		format == &format_chart || (format == &format_table && !options.verbose);
	history_visit(&selection, NULL, add, &timeline, &excerpt);
	timeline_extend(&timeline, excerpt.since_ns, excerpt.until_ns);
	remark_on_blind_spots(&timeline, &excerpt.remarks);
	show(&timeline, &excerpt, &options.view, &output);
	timeline_free(&timeline);
	free(excerpt.remarks.words);
	return EXIT_SUCCESS;
}
