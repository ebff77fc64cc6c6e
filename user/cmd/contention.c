// SPDX-License-Identifier: GPL-2.0
/* The default subcommand: waits, from the standing capture or from a private one. */
#include <stdlib.h>

#include "capture/running.h"
#include "capture/unknown.h"
#include "cli/display.h"
#include "cli/status_line.h"
#include "cmd/commands.h"
#include "formats/saved.h"
#include "model/hang_filter.h"
#include "util/output.h"
#include "util/run.h"

static const char description[] =
	"Shows which locks were waited for, by whom and for how long. With a COMMAND or\n"
	"a scope it measures until that ends, or until Ctrl-C. With neither it prints the\n"
	"standing capture, which has been counting since the module was loaded.";

static void parse_arguments(struct options *options, int argc, char **argv, const char *subcommands)
{
	const struct cli cli = {
		.usage = "[SUBCOMMAND] [OPTION...] [[--] COMMAND...]",
		.description = intern_format("%s\n\n%s", description, subcommands),
		.bindings =
			(const struct cli_binding[]){
				{ &view_options, options },
				{ &program_options, options },
				{ &scope_options, options },
				{ &filter_options, options },
				{ &column_options, options },
				{ &format_options, options },
				{ &display_options, options },
				{ &span_options, options },
				{ &capture_options, options },
				{},
			},
		.takes_operands = true,
	};

	options_init(options);
	display_finish(options, cli_parse(&cli, argc, argv));
}

/* Only the rows that will be shown get their names from the heap. */
static void arrange(struct capture *capture, const struct view *view, struct result *result)
{
	capture_explain_unknown(capture, result);
	view_arrange(view, result);
	capture_name_heap_locks(capture, result, view_nr_rows(view, result->nr_rows));
	capture_explain_names(capture, result, view_nr_rows(view, result->nr_rows));
}

/* Prints the whole result or its last interval, and frees @result. */
static void show(struct result *result, const struct view *view, struct output *output, FILE *out)
{
	view->format->render(out, result, view);
	output_commit(output);
	if (!view->quiet && !result->interval)
		render_why_empty(result);
	if (!view->quiet && view->format == &format_table)
		render_standing_span(result, "add -d SECONDS for the present, or see '" PROGRAM
					     " history' for the past");
	if (!view->quiet) {
		render_field_notes(result, view);
		render_notes(result);
	}
	result_free(result);
}

/* So that they are saved with the result. */
static void take_remarks(struct result *result, struct run *run)
{
	for (size_t i = 0; i < run->remarks.count; i++)
		result_remark(result, run->remarks.words[i]);
	run->remarks.count = 0;
}

/* The number of open waits and the blind spots are told once, after the last interval. */
static void show_interval(struct result *result, const struct view *view, struct output *output)
{
	view->format->render(output->stream, result, view);
	output_flush(output);
	result->open_waits = 0;
	result->types = 0;
	if (!view->quiet)
		render_notes(result);
	result_free(result);
}

static void measure_intervals(struct open_waits *open, struct run *run, const struct view *view,
			      struct output *output)
{
	struct capture *capture = open->capture;
	FILE *out = output_begin_records(output);
	u64 number = 0, start_ns = 0;
	struct result result;

	for (;;) {
		u64 tick_ns = run_next_tick(run, run->scope->interval_ns);
		bool last = status_line_wait(run, tick_ns, capture, view->quiet) == RUN_OVER;

		capture_read_interval(capture, &result);
		open_waits_add(open, &result);
		arrange(capture, view, &result);
		result.interval = ++number;
		result.start_ns = start_ns;
		start_ns += result.duration_ns;
		if (last)
			break;
		show_interval(&result, view, output);
		capture_tidy(capture, open_waits_keep, open);
	}
	capture_check_tasks(capture, &result);
	take_remarks(&result, run);
	show(&result, view, output, out);
}

/* @run is NULL for the standing capture. */
static void show_capture(struct open_waits *open, struct run *run, const struct view *view,
			 struct output *output)
{
	struct result result;

	capture_read(open->capture, 0, &result);
	open_waits_add(open, &result);
	if (run) {
		capture_check_tasks(open->capture, &result);
		take_remarks(&result, run);
	}
	arrange(open->capture, view, &result);
	show(&result, view, output, output_begin(output));
}

static int measure(struct capture *capture, const struct options *options, struct output *output)
{
	const struct view *view = &options->view;
	struct open_waits open;
	struct run run;

	options_prepare_run(options, output, &run);
	capture->children.are_wanted = !view->quiet || view->format == &format_json;
	capture_configure(capture, run.command.pid, NULL);
	capture_run(capture, &open, &run);
	if (run.scope->interval_ns) {
		measure_intervals(&open, &run, view, output);
	} else {
		status_line_wait(&run, RUN_NO_TICK, capture, view->quiet);
		show_capture(&open, &run, view, output);
	}
	open_waits_free(&open);
	return run_finish(&run);
}

static void show_standing(struct capture *capture, const struct view *view, struct output *output)
{
	struct open_waits open;

	capture_use_standing(capture);
	capture_keep_objects(capture, HANG_MIN_AGE_NS);
	open_waits_begin(&open, capture);
	show_capture(&open, NULL, view, output);
	open_waits_free(&open);
}

static void show_saved(struct options *options, struct output *output)
{
	const struct filter *filter = &options->request.filter;
	struct result result;
	const char *misses;

	saved_read(options_selection(options), &result);
	display_fit_saved(options, result.keys, result.types, saved_name(options->input));
	misses = filter_misses(filter, &result, 1);
	if (misses)
		result_remark(&result, misses);
	result_filter(&result, filter);
	hangs_filter(&result.hangs, filter);
	origin_add_filters(&result.origin, filter_text(filter));
	view_arrange(&options->view, &result);
	show(&result, &options->view, output, output_begin(output));
}

int cmd_contention(int argc, char **argv, const char *subcommands)
{
	int status = EXIT_SUCCESS;
	struct options options;
	struct capture capture;
	struct output output;

	parse_arguments(&options, argc, argv, subcommands);
	options_prepare_output(&options, &output);
	if (options.input) {
		show_saved(&options, &output);
		return status;
	}

	capture_open(&capture, &options.request);
	capture.defer_heap_names = true;
	if (scope_is_set(&options.request.scope))
		status = measure(&capture, &options, &output);
	else
		show_standing(&capture, &options.view, &output);
	capture_close(&capture);
	return status;
}
