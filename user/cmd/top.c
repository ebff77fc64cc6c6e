// SPDX-License-Identifier: GPL-2.0
/* top: the full-screen live view. */
#include <unistd.h>

#include "cli/options.h"
#include "cmd/commands.h"
#include "top/screen.h"
#include "top/top.h"
#include "util/run.h"

static const struct cli_group top_group = {
	"To begin with (? lists the keys that change it)",
	(const struct cli_option[]){
		{ 'l', "lock-addr", NULL, "by lock" },
		{ 't', "threads", NULL, "by waiting thread" },
		{ 'o', "lock-owner", NULL, "by the threads that held the lock" },
		{ OPTION_BY, "by", "KEY,...", "{keys}" },
		{ USER_LOCKS_OPTION },
		{ 'k', "key", "FIELD", "sort by this field (wait_total; by owner, blame)" },
		{ 'I', "interval", "SECONDS", "time between refreshes (1)" },
		{},
	},
	options_apply,
};

static void parse_arguments(struct options *options, int argc, char **argv)
{
	const struct cli cli = {
		.usage = "top [OPTION...]",
		.description = "Shows waits and wait time per second, live, on the whole screen.",
		.bindings =
			(const struct cli_binding[]){
				{ &top_group, options },
				{ &scope_options, options },
				{ &filter_options, options },
				{ &capture_options, options },
				{},
			},
		.takes_operands = false,
	};

	options_init(options);
	options->request.scope.interval_ns = NSEC_PER_SEC;
	options_finish(options, cli_parse(&cli, argc, argv));
	if (live_missing_keys(options->view.keys))
		usage_error("top has no view by %s; use '%s -I 1'",
			    keys_text(live_missing_keys(options->view.keys)), PROGRAM);
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		usage_error("top needs a terminal; for a pipe or a file, use '%s -I 1'", PROGRAM);
}

static void take_input(struct top *top, const struct pollfd *keys, const struct pollfd *resize)
{
	int key;

	if (keys->revents & ~POLLIN)
		top->done = true;
	if (resize->revents)
		screen_resize();
	while (!top->done && (key = screen_read_key()) != PRESS_NONE)
		top_press(top, key);
}

static void keep_rows(const void *holder)
{
	const struct top *top = holder;

	live_keep(&top->live);
	result_keep(&top->shown);
	row_keep(&top->opened);
}

static void interact(struct top *top, struct run *run)
{
	struct pollfd fds[] = { { STDIN_FILENO, POLLIN, 0 },
				{ screen_open(run_end_ns(run)), POLLIN, 0 } };
	u64 tick_ns = run_next_tick(run, run->scope->interval_ns);

	top_arrange(top);
	while (!top->done) {
		top_draw(top);
		capture_tidy(&top->live.capture, keep_rows, top);
		switch (run_wait(run, tick_ns, fds, ARRAY_SIZE(fds))) {
		case RUN_OVER:
			top->done = true;
			break;
		case RUN_READY:
			take_input(top, &fds[0], &fds[1]);
			break;
		case RUN_TICK:
			if (!top->paused) {
				live_update(&top->live);
				top_arrange(top);
			}
			/* Keys get their turn even if every frame outlasts the interval. */
			if (poll(fds, ARRAY_SIZE(fds), 0) > 0)
				take_input(top, &fds[0], &fds[1]);
			tick_ns = run_next_tick(run, run->scope->interval_ns);
			break;
		}
	}
	screen_close();
}

static u64 tend(struct run *run)
{
	return capture_tend(run->measurement);
}

int cmd_top(int argc, char **argv)
{
	struct options options;
	struct top top = {};
	struct run run;

	parse_arguments(&options, argc, argv);
	top.keys = options.view.keys;
	top.sort_field = options.view.sort_field;

	run_prepare(&run, &options.request.scope, false);
	live_start(&top.live, &options.request);
	run.tend = tend;
	run.measurement = &top.live.capture;
	run_release(&run);
	interact(&top, &run);
	result_free(&top.shown);
	live_end(&top.live);
	return run_finish(&run);
}
