// SPDX-License-Identifier: GPL-2.0
/* metrics: the standing capture, for Prometheus. */
#include <stdlib.h>

#include "cli/cli.h"
#include "cmd/commands.h"
#include "kernel/capture.h"
#include "render/metrics.h"
#include "saved/saved.h"
#include "util/output.h"

#define DEFAULT_TOP_LOCKS 10
#define MAX_TOP_LOCKS 100

enum {
	OPTION_OUTPUT = CLI_LONG_ONLY,
};

struct metrics_options {
	size_t max_locks;
	const char *input;
	const char *output;
};

static void apply_option(void *target, int id, const char *argument)
{
	struct metrics_options *options = target;

	if (id == 'E')
		options->max_locks = parse_number("-E", argument, 0, MAX_TOP_LOCKS);
	else if (id == 'i')
		options->input = argument;
	else if (*argument)
		options->output = argument;
	else
		usage_error("--output needs its FILE");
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

static void read_standing(struct report *report)
{
	const struct capture_request request = { .keys = KEY_LOCK };
	struct capture capture;

	capture_open(&capture, &request);
	capture_use_standing(&capture);
	capture_read(&capture, 0, report);
	capture_close(&capture);
}

static void read_saved(const char *path, struct report *report)
{
	saved_read(path, report);
	if (!keys_have_type(report->keys))
		usage_error("%s holds rows by %s, and not by type; save it with --by lock,type",
			    saved_name(path), keys_text(report->keys));
	if (report->omitted_rows)
		usage_error("%s was saved with -E, so it lacks the totals", saved_name(path));
}

int cmd_metrics(int argc, char **argv)
{
	struct metrics_options options = { .max_locks = DEFAULT_TOP_LOCKS };
	const struct cli_binding bindings[] = { { &metrics_group, &options }, {} };
	const struct cli cli = {
		.usage = "metrics [OPTION...]",
		.description = "Prints the standing capture in Prometheus's text format.",
		.bindings = bindings,
	};
	struct output output;
	struct report report;

	cli_parse(&cli, argc, argv);
	output_prepare(&output, options.output);
	if (options.input)
		read_saved(options.input, &report);
	else
		read_standing(&report);
	render_metrics(output_begin(&output), &report, options.max_locks);
	output_commit(&output);
	report_free(&report);
	return EXIT_SUCCESS;
}
