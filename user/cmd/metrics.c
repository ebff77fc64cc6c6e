// SPDX-License-Identifier: GPL-2.0
/* metrics: the standing capture, for Prometheus. */
#include <stdlib.h>

#include "capture/by_name.h"
#include "capture/capture.h"
#include "cli/options.h"
#include "cmd/commands.h"
#include "formats/saved.h"
#include "render/hangs.h"
#include "render/metrics.h"
#include "util/output.h"
#include "util/parse.h"

#define DEFAULT_TOP_LOCKS 10
#define MAX_TOP_LOCKS 100

static void apply_option(void *target, int id, const char *argument)
{
	struct options *options = target;

	if (id == 'E')
		options->view.max_rows = parse_number("-E", argument, 0, MAX_TOP_LOCKS);
	else
		options_apply(options, id, argument);
}

static const struct cli_group metrics_group = {
	"Options",
	(const struct cli_option[]){
		{ 'E', "entries", "N", "gauges for the top N locks (10); 0: no series by lock" },
		{ 'i', "input", "FILE", "a saved --json, and not the standing capture" },
		{ OPTION_OUTPUT, "output", "FILE", "replace FILE in one step" },
		{},
	},
	apply_option,
};

static void read_saved(const char *path, struct result *result)
{
	saved_read((struct selection){ .path = path }, result);
	if (!keys_have_type(result->keys))
		usage_error("%s holds rows by %s, and not by type; save it with --by lock,type",
			    saved_name(path), keys_text(result->keys));
	if (result->omitted_rows)
		usage_error("%s was saved with -E, so it lacks the totals", saved_name(path));
}

static void explain_counters(const struct result *by_name, bool is_kept)
{
	const struct row *other = result_other_row(by_name);

	if (!is_kept)
		note("the loaded module is too old to count by lock name; reload it");
	else if (other)
		note("%llu waits are in no counter by lock, as there are too many names; %s",
		     other->stats.count, "'" PROGRAM " reset' makes room");
}

int cmd_metrics(int argc, char **argv)
{
	struct options options = { .view.max_rows = DEFAULT_TOP_LOCKS };
	const struct cli_binding bindings[] = { { &metrics_group, &options }, {} };
	const struct cli cli = {
		.usage = "metrics [OPTION...]",
		.description = "Prints the standing capture in Prometheus's text format.",
		.bindings = bindings,
	};
	struct output output;
	struct result result, by_name = {};
	bool wants_counters, has_counters;

	cli_parse(&cli, argc, argv);
	output_prepare_public(&output, options.output);
	output_spare(&output, options.input);
	if (options.input)
		read_saved(options.input, &result);
	else
		capture_read_standing(KEY_LOCK, &result);
	/* The rows of a saved result are lower bounds, which can fall from one to the next. */
	wants_counters = options.view.max_rows && !options.input;
	has_counters = wants_counters && capture_read_by_name(&by_name);

	render_metrics(output_begin(&output), &result, has_counters ? &by_name : NULL,
		       options.view.max_rows);
	output_commit(&output);
	render_remarks(&result);
	render_hang_notes(&result.hangs, NULL);
	if (wants_counters)
		explain_counters(&by_name, has_counters);
	result_free(&by_name);
	result_free(&result);
	return EXIT_SUCCESS;
}
