// SPDX-License-Identifier: GPL-2.0
#include "cli/display.h"

/* A flame graph needs stacks that reach down to the system call. */
#define FLAME_MAX_STACK 32

enum {
	OPTION_FLAMEGRAPH = FIRST_OWN_OPTION,
	OPTION_FOLDED,
	OPTION_HIST,
};

static void apply_display(void *target, int id, const char *argument)
{
	struct options *options = target;

	switch (id) {
	case OPTION_HIST:
		options->view.histogram = true;
		break;
	case OPTION_FOLDED:
		options_set_format(options, &format_folded);
		break;
	case OPTION_FLAMEGRAPH:
		options_set_format(options, &format_flamegraph);
		break;
	default:
		options_apply(options, id, argument);
	}
}

const struct cli_group display_options = {
	"Other ways to look",
	(const struct cli_option[]){
		{ OPTION_HIST, "hist", NULL, "draw each row's waits by length" },
		{ OPTION_FOLDED, "folded", NULL, "folded stacks, for flame graph tools" },
		{ OPTION_FLAMEGRAPH, "flamegraph", NULL,
		  "a flame graph in SVG; with -o, of holders" },
		{ INTERVAL_OPTION },
		{ 'i', "input", "FILE", "show a saved --json, or a history; - is standard input" },
		{},
	},
	apply_display,
};

static bool draws_stacks(const struct view *view)
{
	return view->format == &format_folded || view->format == &format_flamegraph;
}

static void add_flame_keys(struct options *options)
{
	struct capture_request *request = &options->request;
	u32 keys = options->view.keys, added = KEY_LOCK;

	/* A file may have only names. */
	if (keys & (KEY_NAME | KEY_OBJECT))
		added = KEY_NAME;
	else if (options->input)
		added |= KEY_NAME;
	if (keys & OWNER_KEYS)
		added |= KEY_OWNER_STACK;
	if (keys & KEY_CALLER || !(keys & OWNER_KEYS))
		added |= KEY_CALLER | KEY_STACK;
	added = options_with_user_stacks(options, added);
	options->implied_keys |= added & ~keys;
	options->view.keys |= added;
	request->keys |= added;

	if (request->max_stack)
		return;
	options->view.max_stack = FLAME_MAX_STACK;
	if (scope_is_set(&request->scope))
		request->max_stack = FLAME_MAX_STACK;
}

static void check_saved(const struct capture_request *request)
{
	if (scope_is_set(&request->scope))
		usage_error("-i shows a saved result, so it takes no command, scope, -d or -I");
	if (request->filter.min_wait_ns)
		usage_error(
			"a saved result cannot apply --min-wait; capture again with -d SECONDS");
	if (request->max_rows || request->symbol_files.vmlinux || request->symbol_files.kallsyms)
		usage_error("-M, --vmlinux and --kallsyms are for a capture, and not for -i");
}

void display_finish(struct options *options, char **command)
{
	struct view *view = &options->view;

	if (!view->keys && !options->threads && !options->owners && !options->verbose)
		options->implied_keys = KEY_CALLER;
	options_finish(options, command);
	if (draws_stacks(view))
		add_flame_keys(options);

	if (view->histogram && view->format != &format_table && view->format != &format_json)
		usage_error("--hist draws in the table, and not with %s; --json has the histograms",
			    view->format->option);
	if (options->request.scope.interval_ns && view->format == &format_flamegraph)
		usage_error("--flamegraph is one picture, so it takes no -I");
	if ((options->since || options->until) && scope_is_set(&options->request.scope))
		usage_error(
			"--since and --until are of the past, and take no command, scope, -d or -I");
	if (options->input)
		check_saved(&options->request);
}

void display_fit_saved(struct options *options, u32 held, u32 types, const char *name)
{
	struct view *view = &options->view;
	u32 missing;

	if (options->request.user_types && !(options->request.user_types & types))
		usage_error(
			"%s has no such user locks; capture again with -U or -Y, and -d SECONDS",
			name);
	view->keys &= ~keys_missing(held, options->implied_keys);
	if (!view->keys)
		view->keys = draws_stacks(view) ? held : held & ~STACK_KEYS;
	view->max_stack = options->request.max_stack ?: LOCKSTAT_MAX_FRAMES;

	missing = keys_missing(held, view->keys) |
		  filter_missing_keys(&options->request.filter, held);
	if (missing)
		usage_error("%s holds rows by %s, and not by %s; %s", name, keys_text(held),
			    keys_text(missing),
			    held == HISTORY_KEYS && missing == KEY_OWNER_STACK ?
				    "'waiters -v' with the same span has that of each stall" :
				    "capture again with -d SECONDS");
	options_settle_fields(options);
}
