// SPDX-License-Identifier: GPL-2.0
/* watch: each slow wait, as it ends. */
#include "capture/running.h"
#include "capture/stream.h"
#include "cli/options.h"
#include "cmd/commands.h"
#include "render/event.h"
#include "util/output.h"
#include "util/parse.h"
#include "util/run.h"

#define DEFAULT_MIN_WAIT_NS NSEC_PER_MSEC
#define DEFAULT_RATE 1000
/* So that a flood cannot keep Ctrl-C or the end of the run from being noticed. */
#define BATCH 256

static const char description[] =
	"Prints each wait of at least --min-wait (1ms unless given) as it ends. It runs until\n"
	"the COMMAND or the scope ends, or until Ctrl-C.";

struct watch {
	struct options options;
	u32 rate;
	struct capture capture;
	struct open_waits open;
	struct stream stream;
	struct output output;
	u64 delivered;
	u64 drops_told;
	u64 drops_told_ns;
	struct result told; /* only its remarks */
};

static void apply_rate(void *target, int id, const char *argument)
{
	(void)id;
	*(u32 *)target = parse_number("--rate", argument, 1, LOCKSTAT_MAX_RATE);
}

static const struct cli_group rate_options = {
	"Limit",
	(const struct cli_option[]){
		{ CLI_LONG_ONLY, "rate", "N", "drop and count waits past N a second (1000)" },
		{},
	},
	apply_rate,
};

static void parse_arguments(struct watch *watch, int argc, char **argv)
{
	struct options *options = &watch->options;
	const struct cli_binding bindings[] = {
		{ &program_options, options },	 { &scope_options, options },
		{ &filter_options, options },	 { &single_wait_options, options },
		{ &rate_options, &watch->rate }, {},
	};
	const struct cli cli = { "watch [OPTION...] [[--] COMMAND...]", description, bindings,
				 true };

	options_init(options);
	options->request.filter.min_wait_ns = DEFAULT_MIN_WAIT_NS;
	options_finish(options, cli_parse(&cli, argc, argv));
	options->request.keys = EVENT_KEYS | (options->request.user_stacks ? USER_STACK_KEYS : 0);
}

static void note_drops(struct watch *watch, u64 dropped)
{
	if (dropped <= watch->drops_told || monotonic_ns() - watch->drops_told_ns < NSEC_PER_SEC)
		return;
	output_flush(&watch->output);
	note("%llu wait%s dropped so far", dropped, plural(dropped));
	watch->drops_told = dropped;
	watch->drops_told_ns = monotonic_ns();
}

static void show_events(struct watch *watch, u64 limit)
{
	const struct view *view = &watch->options.view;
	struct event event;

	while (limit-- && stream_read(&watch->stream, &event)) {
		note_drops(watch, event.dropped);
		if (!filter_matches(&watch->capture.late_filter, &event.row))
			continue;
		row_limit_stacks(&event.row, view->max_stack);
		if (view->format == &format_json)
			render_event_json(watch->output.stream, &event);
		else
			render_event(watch->output.stream, &event);
		/* The file takes its name with the first, in case there is room for no more. */
		if (!watch->delivered++)
			output_flush(&watch->output);
	}
	output_flush(&watch->output);
	capture_tidy(&watch->capture, open_waits_keep, &watch->open);
}

static void note_removed_cgroups(struct watch *watch)
{
	struct result *told = &watch->told;
	size_t next = told->nr_remarks;

	capture_check_cgroups(&watch->capture, told);
	while (next < told->nr_remarks)
		note("%s", told->remarks[next++]);
}

static void follow(struct watch *watch, struct run *run)
{
	struct pollfd arrivals = { .fd = stream_fd(&watch->stream), .events = POLLIN };
	u64 tick_ns = watch->capture.cgroups.count ? 0 : RUN_NO_TICK;
	enum run_event event;

	while ((event = run_wait(run, tick_ns, &arrivals, 1)) != RUN_OVER) {
		if (event == RUN_TICK) {
			note_removed_cgroups(watch);
			tick_ns = run_next_tick(run, NSEC_PER_SEC);
		}
		show_events(watch, BATCH);
	}
	/* Now that it has stopped, every wait is in the socket or counted as dropped. */
	show_events(watch, ~0ULL);
	note_removed_cgroups(watch);
}

static void note_totals(struct watch *watch)
{
	struct lockstat_status status;
	struct result summary;

	device_status(&watch->capture.device, watch->capture.id, &status);
	note("%llu wait%s delivered, %llu dropped%s", watch->delivered, plural(watch->delivered),
	     status.stream_drops,
	     status.stream_drops ? "; raise --min-wait or --rate, or read faster" : "");
	result_from_status(&summary, &watch->capture.device, &status);
	summary.types = watch->options.request.filter.types ?: KERNEL_TYPES;
	open_waits_add(&watch->open, &summary);
	capture_check_tasks(&watch->capture, &summary);
	render_notes(&summary);
	result_free(&summary);
}

int cmd_watch(int argc, char **argv)
{
	struct watch watch = { .rate = DEFAULT_RATE };
	struct run run;

	parse_arguments(&watch, argc, argv);
	output_prepare(&watch.output, watch.options.output);
	capture_open(&watch.capture, &watch.options.request);
	options_prepare_run(&watch.options, &watch.output, &run);
	watch.capture.children.are_wanted = true;
	stream_open(&watch.stream, &watch.capture, run.command.pid, watch.rate);
	output_begin_records(&watch.output);

	capture_run(&watch.capture, &watch.open, &run);
	follow(&watch, &run);

	output_commit(&watch.output);
	note_totals(&watch);
	open_waits_free(&watch.open);
	stream_close(&watch.stream);
	capture_close(&watch.capture);
	return run_finish(&run);
}
