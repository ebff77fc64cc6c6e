// SPDX-License-Identifier: GPL-2.0
/* why: one capture, and one screen on whether locks matter and what is behind the worst. */
#include <stdlib.h>

#include "cli/options.h"
#include "cli/status_line.h"
#include "cmd/commands.h"
#include "inquiry/inquiry.h"
#include "why/file.h"
#include "why/screen.h"

#define DEFAULT_DURATION_NS (5 * NSEC_PER_SEC)

static const char description[] =
	"Tells whether waits for locks matter, and of the worst few locks what each\n"
	"protects, who waits, who holds it and doing what. It measures the whole machine for 5 s,\n"
	"unless a scope, -d or a COMMAND is given. Ctrl-C ends it sooner.";

static const struct cli_group why_options = {
	"Input and output",
	(const struct cli_option[]){
		{ 'i', "input", "FILE",
		  "explain what --json saved, of why or of any view; or a history" },
		{ 'v', "verbose", NULL,
		  "whole stacks and names, even if they fill more than a screen" },
		{ 'u', "user-stacks", NULL,
		  "find the program's function for every wait, and not only in looks" },
		{ 'U', "user-locks", NULL,
		  "fail if user locks cannot be seen; they are always counted" },
		{ JSON_OPTION },
		{ OUTPUT_OPTION },
		{ 'M', "map-nr-entries", "ROWS",
		  "rows to keep in each table before folding (4096)" },
		{},
	},
	options_apply,
};

static void parse_arguments(struct options *options, int argc, char **argv)
{
	const struct cli_binding bindings[] = {
		{ &scope_options, options },
		{ &span_options, options },
		{ &why_options, options },
		{},
	};
	const struct cli cli = { "why [OPTION...] [[--] COMMAND...]", description, bindings, true };
	struct scope *scope = &options->request.scope;

	options_init(options);
	options_finish(options, cli_parse(&cli, argc, argv));
	if (options->input && (scope_is_set(scope) || options->request.max_rows))
		usage_error("%s, and takes no scope, command, -d or -M",
			    options->since || options->until ? "a span is of the past" :
							       "-i reads a file");
	if (!scope->command && !scope->duration_ns)
		scope->duration_ns = DEFAULT_DURATION_NS;
}

static void show(const struct findings *findings, const struct options *options,
		 struct output *output)
{
	if (options->view.format == &format_json)
		findings_save(output_begin(output), findings);
	else if (options->verbose)
		screen_print_whole(output_begin(output), findings);
	else
		screen_print(output_begin(output), findings);
	output_commit(output);
}

static int measure(const struct options *options, struct output *output)
{
	struct findings findings;
	struct inquiry inquiry;
	struct run run;

	inquiry_open(&inquiry, &options->request);
	options_prepare_run(options, output, &run);
	inquiry_start(&inquiry, &run);
	status_line_wait(&run, RUN_NO_TICK, &inquiry.capture, false);
	inquiry_read(&inquiry, &run, &findings);
	show(&findings, options, output);
	inquiry_close(&inquiry);
	return run_finish(&run);
}

int cmd_why(int argc, char **argv)
{
	struct findings findings;
	struct options options;
	struct output output;

	parse_arguments(&options, argc, argv);
	options_prepare_output(&options, &output);
	if (!options.input)
		return measure(&options, &output);
	findings_load(&findings, options_selection(&options));
	show(&findings, &options, &output);
	return EXIT_SUCCESS;
}
