// SPDX-License-Identifier: GPL-2.0
/* waiters: who is waiting right now, for what and behind whom. */
#include <stdlib.h>

#include "capture/waiters.h"
#include "cli/options.h"
#include "cmd/commands.h"
#include "render/hangs.h"
#include "render/stalls.h"
#include "render/waiters.h"
#include "util/moment.h"
#include "util/output.h"

static const char description[] =
	"Shows every wait for a lock that is open now, oldest first, with the lock's owner.\n"
	"Chains of waits and deadlocks follow the table. Of a history, it shows each stall as it\n"
	"was while it lasted.";

static const struct cli_group waiters_options = {
	"Options",
	(const struct cli_option[]){
		{ 'v', "verbose", NULL, "show the stacks of waiters and owners" },
		{ USER_LOCKS_OPTION },
		{ USER_STACKS_OPTION },
		{ 'i', "input", "DIR", "the stalls in this history" },
		{},
	},
	options_apply,
};

static void show_stalls(const struct options *options, struct output *output)
{
	const struct selection selection = options_selection(options);
	const struct origin *origin;
	struct interval sum;

	history_add_up(&selection, NULL, &sum);
	origin = &sum.result.origin;
	if (!origin_is_history(origin))
		usage_error("%s has no stalls; only 'record' keeps them",
			    saved_name(options->input));
	render_stalls(output_begin(output), &sum, &options->view, options->verbose);
	output_commit(output);
	if (!sum.stalls.count) {
		note("%s %s",
		     sum.stalled_tasks ? "the record had no room for the stalls" :
					 "no wait was seen past the recorder's threshold",
		     moments_text(origin->since_ns, origin->time_ns));
		/* Those that began before the module was counting have no age to pass it with. */
		render_hang_notes(&sum.result.hangs, NULL);
	}
	if (sum.stalls.count == MAX_SUMMED_STALLS)
		note("these are the %d worst stalls; a shorter span shows the others",
		     MAX_SUMMED_STALLS);
	render_remarks(&sum.result);
	interval_free(&sum);
}

int cmd_waiters(int argc, char **argv)
{
	struct options options;
	const struct cli_binding bindings[] = {
		{ &waiters_options, &options },
		{ &span_options, &options },
		{ &single_wait_options, &options },
		{},
	};
	const struct cli cli = { "waiters [OPTION...]", description, bindings, false };
	struct capture capture;
	struct waiters waiters;
	struct result summary;
	struct output output;

	options_init(&options);
	options_finish(&options, cli_parse(&cli, argc, argv));
	options.request.keys = options.request.user_stacks ? USER_STACK_KEYS : 0;
	options.verbose |= options.request.user_stacks;
	if (options.input && (options.user_locks || options.request.user_stacks))
		usage_error("a history has no user locks or user stacks");
	if (options.input && !options.request.max_stack)
		options.view.max_stack = LOCKSTAT_MAX_FRAMES;
	options_prepare_output(&options, &output);
	if (options.input) {
		show_stalls(&options, &output);
		return EXIT_SUCCESS;
	}
	capture_open(&capture, &options.request);
	waiters_read_all(&capture, &waiters);
	waiters_limit_stacks(&waiters, options.view.max_stack);
	result_from_status(&summary, &capture.device, &(struct lockstat_status){});
	summary.types |= options.request.user_types;
	capture_check_objects(&capture, &summary);

	if (options.view.format == &format_json)
		render_waiters_json(output_begin(&output), &waiters, &summary, options.verbose);
	else
		render_waiters(output_begin(&output), &waiters, options.verbose);
	output_commit(&output);
	if (!capture.device.info.nr_captures)
		note("no capture is running, so waits have no age, lock or owner; run '%s start'",
		     PROGRAM);
	else if (!waiters.count && !options.request.user_types &&
		 !device_programs_obstacle(&capture.device))
		note("no task waits for a kernel lock; -U also lists user locks and file locks");
	render_notes(&summary);
	waiters_free(&waiters);
	capture_close(&capture);
	return EXIT_SUCCESS;
}
