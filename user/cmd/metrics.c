// SPDX-License-Identifier: GPL-2.0
/* metrics: the standing capture, for Prometheus. */
#include <stdlib.h>

#include "capture/capture.h"
#include "cli/options.h"
#include "cmd/commands.h"
#include "formats/saved.h"
#include "render/hangs.h"
#include "render/metrics.h"
#include "util/output.h"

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
		{ 'E', "entries", "N", "gauges for the N locks most waited for (10)" },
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
	struct result result;

	cli_parse(&cli, argc, argv);
	output_prepare_public(&output, options.output);
	output_spare(&output, options.input);
	if (options.input)
		read_saved(options.input, &result);
	else
		capture_read_standing(KEY_LOCK, &result);
	render_metrics(output_begin(&output), &result, options.view.max_rows);
	output_commit(&output);
	render_remarks(&result);
	render_hang_notes(&result.hangs, NULL);
	result_free(&result);
	return EXIT_SUCCESS;
}
