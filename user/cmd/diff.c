// SPDX-License-Identifier: GPL-2.0
/* diff: what changed between two saved results. */
#include <stdlib.h>
#include <string.h>

#include "cli/display.h"
#include "cmd/commands.h"
#include "formats/day_files.h"
#include "formats/saved.h"
#include "render/diff.h"
#include "util/moment.h"
#include "util/output.h"

static const char description[] =
	"Compares two files saved with --json, or two spans of a history, largest change first.\n"
	"Rows are matched by name, and counts and total times are compared per second of capture.\n"
	"- is standard input.";

struct sides {
	struct selection all[NR_SIDES];
	int nr_paths;
	int span; /* that --since and --until are filling */
	bool has_span;
};

static const struct cli_group diff_columns = {
	"Columns",
	(const struct cli_option[]){
		{ 'k', "key", "FIELD", "compare this field (wait_total; by owner, blame)" },
		{ ENTRIES_OPTION },
		{ VERBOSE_OPTION },
		{ QUIET_OPTION },
		{ OPTION_MIN_WAIT, "min-wait", "TIME", NULL }, /* to say why it is refused */
		{},
	},
	options_apply,
};

static void add_path(struct sides *sides, const char *path)
{
	if (sides->nr_paths < NR_SIDES)
		sides->all[sides->nr_paths].path = path;
	sides->nr_paths++;
}

/* An option that the first span has already begins the second. */
static void apply_span(void *target, int id, const char *argument)
{
	struct sides *sides = target;
	struct selection *side = &sides->all[sides->span];

	if (id == 'i') {
		add_path(sides, argument);
		return;
	}
	if (id == OPTION_SINCE ? side->since : side->until) {
		if (sides->span == AFTER)
			usage_error("diff compares two spans, and '%s' begins a third", argument);
		side = &sides->all[++sides->span];
	}
	*(id == OPTION_SINCE ? &side->since : &side->until) = argument;
	sides->has_span = true;
}

static const struct cli_group diff_spans = {
	"Spans (one is compared with the day before; give both options twice for two)",
	(const struct cli_option[]){
		{ OPTION_SINCE, "since", "TIME", "from this time on, such as 03:00 or -1h" },
		{ OPTION_UNTIL, "until", "TIME", "up to this time" },
		{ 'i', "input", "DIR", "the history (" HISTORY_DIRECTORY "); as BEFORE or AFTER" },
		{},
	},
	apply_span,
};

static void settle_sides(struct sides *sides)
{
	struct selection *before = &sides->all[BEFORE], *after = &sides->all[AFTER];

	if (sides->nr_paths > NR_SIDES || (sides->nr_paths < NR_SIDES && !sides->has_span))
		usage_error("diff takes two files saved with --json, or --since; see --help");
	before->path = before->path ?: HISTORY_DIRECTORY;
	after->path = after->path ?: before->path;
	if (!strcmp(before->path, "-") && !strcmp(after->path, "-"))
		usage_error("only one of the two files can be standard input");
	if (sides->span == AFTER)
		return;
	after->since = before->since;
	after->until = before->until;
	before->is_day_before = sides->has_span && !strcmp(before->path, after->path);
	if (before->is_day_before && !before->since)
		usage_error("to compare a span with the day before, give --since too");
}

/* Options may also follow the files: each file's name stands as argv[0] of what is left. */
static void parse_arguments(struct options *options, struct sides *sides, int argc, char **argv)
{
	const struct cli cli = {
		.usage = "diff [OPTION...] [BEFORE AFTER]",
		.description = description,
		.bindings =
			(const struct cli_binding[]){
				{ &view_options, options },
				{ &saved_filter_options, options },
				{ &diff_columns, options },
				{ &diff_spans, sides },
				{ &format_options, options },
				{},
			},
		.takes_operands = true,
	};
	char **rest = argv;

	options_init(options);
	while (sides->nr_paths <= NR_SIDES && (rest = cli_parse(&cli, argc - (rest - argv), rest)))
		add_path(sides, *rest);
	settle_sides(sides);
	if (options->view.separator && strpbrk(options->view.separator, ".-"))
		usage_error("-x: the figures of diff hold '.' and '-'; choose another separator");
	options->input = sides->all[BEFORE].path;
	display_finish(options, NULL);
}

static void choose_keys(struct options *options, const struct result *results, const char **names)
{
	u32 before = results[BEFORE].keys, after = results[AFTER].keys;
	u32 shared = keys_in_common(before, after);

	if (!shared)
		usage_error("%s holds rows by %s, and %s by %s; save both with the same view",
			    names[BEFORE], keys_text(before), names[AFTER], keys_text(after));
	display_fit_saved(options, shared, results[BEFORE].types | results[AFTER].types,
			  "the pair of files");
}

/* Rows are matched without their offsets, which another build would not have. */
static void widen_to_functions(struct word_list *functions)
{
	for (size_t i = 0; i < functions->count; i++) {
		const char *part = functions->words[i];

		functions->words[i] = intern_format("%.*s", (int)strcspn(part, "+"), part);
	}
}

static const char *side_name(const struct sides *sides, enum side side, const struct result *result)
{
	const struct origin *origin = &result->origin;

	if (strcmp(sides->all[BEFORE].path, sides->all[AFTER].path) != 0 || !sides->has_span)
		return saved_name(sides->all[side].path);
	return intern_format("the span %s", moments_text(origin->since_ns, origin->time_ns));
}

int cmd_diff(int argc, char **argv)
{
	struct comparison comparison = {};
	struct result *results = comparison.results;
	struct sides sides = {};
	const char *misses;
	struct options options;
	struct output output;

	parse_arguments(&options, &sides, argc, argv);
	output_prepare(&output, options.output);
	for (int side = 0; side < NR_SIDES; side++) {
		output_spare(&output, sides.all[side].path);
		saved_read(sides.all[side], &results[side]);
		comparison.names[side] = side_name(&sides, side, &results[side]);
		if (!results[side].duration_ns)
			die("%s has a duration of zero, and so no rates", comparison.names[side]);
	}
	choose_keys(&options, results, comparison.names);
	widen_to_functions(&options.request.filter.functions);
	misses = filter_misses(&options.request.filter, results, NR_SIDES);

	comparison.field = options.view.sort_field;
	/* The field names its columns, which scripts know. */
	if (options.view.format == &format_csv && !options.has_sort_field)
		comparison.field = FIELD_WAIT_TOTAL;
	/* Without a column for the object, rows would look alike. */
	comparison.ignores_objects =
		options.view.format == &format_csv && !(options.view.keys & KEY_OBJECT);
	comparison_make(&comparison, options.view.keys, &options.request.filter);
	render_diff(output_begin(&output), &comparison, &options.view);
	output_commit(&output);
	if (!options.view.quiet && (misses || !comparison.count))
		note("%s",
		     misses ?: "neither file has a wait that the filters, if any, let through");
	if (!options.view.quiet && sides.has_span)
		note("before: %s; after: %s",
		     moments_text(results[BEFORE].origin.since_ns, results[BEFORE].origin.time_ns),
		     moments_text(results[AFTER].origin.since_ns, results[AFTER].origin.time_ns));
	if (!options.view.quiet)
		render_diff_notes(&comparison);
	comparison_free(&comparison);
	return EXIT_SUCCESS;
}
