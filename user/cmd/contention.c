// SPDX-License-Identifier: GPL-2.0
/* The default subcommand: waits, from the standing capture or from a private one. */
#include <stdlib.h>

#include "cli/options.h"
#include "cmd/commands.h"
#include "util/output.h"
#include "util/run.h"

static const char description[] =
	"Shows which kernel locks were waited for, by whom and for how long. With a COMMAND or\n"
	"a scope it measures until that ends, or until Ctrl-C. With neither it prints the\n"
	"standing capture, which has been counting since the module was loaded.";

static void parse_arguments(struct options *options, int argc, char **argv)
{
	const struct cli cli = {
		.usage = "[SUBCOMMAND] [OPTION...] [[--] COMMAND...]",
		.description = intern_format("%s\n\n%s", description, commands_summary()),
		.bindings =
			(const struct cli_binding[]){
				{ &view_options, options },
				{ &scope_options, options },
				{ &filter_options, options },
				{ &column_options, options },
				{ &format_options, options },
				{ &capture_options, options },
				{},
			},
		.takes_operands = true,
	};

	options_init(options);
	options_finish(options, cli_parse(&cli, argc, argv));
}

static void show(struct capture *capture, const struct view *view, struct output *output)
{
	struct report report;

	capture_read(capture, 0, &report);
	view_arrange(view, &report);
	view->format->render(output_begin(output), &report, view);
	output_commit(output);
	if (!view->quiet)
		render_notes(&report);
	report_free(&report);
}

static void measure(struct capture *capture, struct run *run)
{
	capture_configure(capture, run->command, NULL);
	capture_start(capture);
	run_release(run);
	run_wait(run, RUN_NO_TICK, NULL, 0);
	capture_stop(capture);
}

int cmd_contention(int argc, char **argv)
{
	int status = EXIT_SUCCESS;
	struct options options;
	struct capture capture;
	struct output output;
	struct run run;

	parse_arguments(&options, argc, argv);
	output_prepare(&output, options.output);
	capture_open(&capture, &options.request);
	if (scope_is_set(&options.request.scope)) {
		run_prepare(&run, &options.request.scope,
			    options.view.format->for_programs && output_is_stdout(&output));
		measure(&capture, &run);
		show(&capture, &options.view, &output);
		status = run_finish(&run);
	} else {
		capture_use_standing(&capture);
		show(&capture, &options.view, &output);
	}
	capture_close(&capture);
	return status;
}
