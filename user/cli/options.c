// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "formats/day_files.h"
#include "util/parse.h"

static u32 parse_keys(const char *list)
{
	struct word_list names = {};
	u32 keys = 0;

	parse_words("--by", list, &names);
	for (size_t i = 0; i < names.count; i++) {
		if (!key_from_name(names.words[i]))
			usage_error("--by: unknown key '%s'; choose from %s", names.words[i],
				    key_names());
		keys |= key_from_name(names.words[i]);
	}
	free(names.words);
	return keys;
}

static void apply_view(void *target, int id, const char *argument)
{
	struct options *options = target;

	switch (id) {
	case 'l':
		options->view.keys |= KEY_LOCK;
		break;
	case 't':
		options->threads = true;
		break;
	case 'o':
		options->owners = true;
		break;
	case 'u':
		options->request.user_stacks = true;
		break;
	case 'U':
		options->user_locks = true;
		break;
	case OPTION_LOCK_CGROUP:
		options->view.keys |= KEY_CGROUP;
		break;
	case OPTION_BY:
		options->view.keys |= parse_keys(argument);
		break;
	}
}

const struct cli_group view_options = {
	"View (by caller unless one is given; they combine)",
	(const struct cli_option[]){
		{ 'l', "lock-addr", NULL, "by lock" },
		{ 't', "threads", NULL, "by waiting thread" },
		{ 'o', "lock-owner", NULL,
		  "by the threads that held the lock; with -v, their stacks" },
		{ OPTION_LOCK_CGROUP, "lock-cgroup", NULL, "by the waiter's cgroup" },
		{ OPTION_BY, "by", "KEY,...", "{keys}" },
		{},
	},
	apply_view,
};

const struct cli_group program_options = {
	"The programs' side",
	(const struct cli_option[]){
		{ USER_LOCKS_OPTION },
		{ USER_STACKS_OPTION },
		{},
	},
	apply_view,
};

static void parse_comms(const char *list, struct word_list *comms)
{
	struct word_list names = {};

	parse_words("--comm", list, &names);
	for (size_t i = 0; i < names.count; i++)
		words_add(comms, intern_format("%.*s", LOCKSTAT_COMM_LEN - 1, names.words[i]));
	if (comms->count > LOCKSTAT_MAX_COMMS)
		usage_error("--comm takes at most %d names", LOCKSTAT_MAX_COMMS);
	free(names.words);
}

static void apply_scope(void *target, int id, const char *argument)
{
	struct scope *scope = &((struct options *)target)->request.scope;

	switch (id) {
	case 'd':
		scope->duration_ns = parse_time("-d", argument, NSEC_PER_SEC);
		if (!scope->duration_ns)
			usage_error("-d takes a time above zero, not '%s'", argument);
		break;
	case 'I':
		scope->interval_ns = parse_time("-I", argument, NSEC_PER_SEC);
		if (scope->interval_ns < 10 * NSEC_PER_MSEC)
			usage_error("-I takes a time of at least 10ms, not '%s'", argument);
		break;
	case 'a':
		scope->all_cpus = true;
		break;
	case 'C':
		parse_cpus("-C", argument, &scope->cpus);
		break;
	case 'p':
		parse_task_ids("-p", argument, &scope->processes);
		break;
	case OPTION_TID:
		parse_task_ids("--tid", argument, &scope->threads);
		break;
	case OPTION_CHILDREN:
		scope->children = true;
		break;
	case OPTION_COMM:
		parse_comms(argument, &scope->comms);
		break;
	case 'G':
		APPEND(scope->cgroups.words, scope->cgroups.count, intern(argument));
		break;
	}
}

#define PID_OPTION 'p', "pid", "PID,...", "these processes"
#define TID_OPTION OPTION_TID, "tid", "TID,...", "these threads"
#define CPU_OPTION 'C', "cpu", "CPUS", "these CPUs, such as 0,2-5"
#define ALL_OPTION 'a', "all-cpus", NULL, "the whole machine, and not only COMMAND"
#define DURATION_OPTION 'd', "duration", "SECONDS", "measure for this long"

const struct cli_group scope_options = {
	"Scope",
	(const struct cli_option[]){
		{ 'G', "cgroup-filter", "PATH,...", "these cgroups and their descendants" },
		{ PID_OPTION },
		{ OPTION_CHILDREN, "children", NULL, "with -p, also all that descend from them" },
		{ TID_OPTION },
		{ OPTION_COMM, "comm", "NAME,...", "the threads and processes of these names" },
		{ CPU_OPTION },
		{ ALL_OPTION },
		{ DURATION_OPTION },
		{},
	},
	apply_scope,
};

static void apply_sampling_scope(void *target, int id, const char *argument)
{
	if (id == OPTION_COMM)
		usage_error("--comm is only for lock waits; sample with -p $(pgrep -d, -x NAME)");
	if (id == OPTION_CHILDREN)
		usage_error(
			"--children is only for lock waits; sample a COMMAND, or list them in -p");
	apply_scope(target, id, argument);
}

const struct cli_group sampling_scope_options = {
	"Scope",
	(const struct cli_option[]){
		{ OPTION_COMM, "comm", "NAME,...", NULL },
		{ OPTION_CHILDREN, "children", NULL, NULL },
		{ PID_OPTION },
		{ TID_OPTION },
		{ CPU_OPTION },
		{ ALL_OPTION },
		{ DURATION_OPTION },
		{},
	},
	apply_sampling_scope,
};

static void apply_filter(void *target, int id, const char *argument)
{
	struct filter *filter = &((struct options *)target)->request.filter;

	switch (id) {
	case 'Y':
		filter_add_types(filter, argument);
		break;
	case 'L':
		filter_add_locks(filter, argument);
		break;
	case 'S':
		filter_add_functions(filter, argument);
		break;
	case OPTION_MIN_WAIT:
		filter->min_wait_ns = parse_time("--min-wait", argument, 1);
		break;
	}
}

static const struct cli_option filter_option_list[] = {
	{ OPTION_MIN_WAIT, "min-wait", "TIME", "waits at least this long, such as 100us" },
	{ 'Y', "type-filter", "TYPE,...", "{types}" },
	{ 'L', "lock-filter", "LOCK,...", "these locks, by name or address" },
	{ 'S', "callstack-filter", "TEXT", "stacks with TEXT in a function's name" },
	{},
};

const struct cli_group filter_options = { "Filters", filter_option_list, apply_filter };
const struct cli_group saved_filter_options = { "Filters", filter_option_list + 1, apply_filter };

static void show_field(struct view *view, enum field_id field)
{
	if (!view_has_field(view, field))
		view->fields[view->nr_fields++] = field;
}

static void parse_fields(struct view *view, const char *list)
{
	struct word_list names = {};

	parse_words("-F", list, &names);
	view->nr_fields = 0;
	for (size_t i = 0; i < names.count; i++)
		show_field(view, parse_field("-F", names.words[i], fields, NR_FIELDS));
	free(names.words);
}

static void apply_columns(void *target, int id, const char *argument)
{
	struct options *options = target;

	switch (id) {
	case 'k':
		options->view.sort_field = parse_field("-k", argument, fields, NR_FIELDS);
		options->has_sort_field = true;
		break;
	case 'F':
		parse_fields(&options->view, argument);
		break;
	case 'E':
		options->view.max_rows = parse_number("-E", argument, 1, INT_MAX);
		break;
	case 'v':
		options->verbose = true;
		break;
	case 'q':
		options->view.quiet = true;
		break;
	}
}

const struct cli_group column_options = {
	"Columns ({fields})",
	(const struct cli_option[]){
		{ 'k', "key", "FIELD", "sort by this field (wait_total; by owner, blame)" },
		{ 'F', "field", "FIELD,...", "show these fields" },
		{ ENTRIES_OPTION },
		{ VERBOSE_OPTION },
		{ QUIET_OPTION },
		{},
	},
	apply_columns,
};

void options_set_format(struct options *options, const struct format *format)
{
	const struct format *chosen = options->view.format;

	if (chosen != &format_table && chosen != format)
		usage_error("%s and %s are different formats; give one of them", chosen->option,
			    format->option);
	options->view.format = format;
}

/* Numbers and \xNN escapes must never hold the separator. */
static const char *parse_separator(const char *text)
{
	bool usable = *text;

	if (!strcmp(text, "\\t"))
		return "\t";
	for (const char *at = text; *at; at++)
		usable &= !isalnum((u8)*at) && !strchr("\\\r\n", *at);
	if (!usable)
		usage_error("-x takes a separator such as ',', with no letter or digit, not '%s'",
			    text);
	return text;
}

static void apply_format(void *target, int id, const char *argument)
{
	struct options *options = target;

	switch (id) {
	case 'x':
		options->view.separator = parse_separator(argument);
		options_set_format(options, &format_csv);
		break;
	case 'i':
		options->input = argument;
		break;
	case OPTION_JSON:
		options_set_format(options, &format_json);
		break;
	case OPTION_OUTPUT:
		if (!*argument)
			usage_error("--output needs its FILE");
		options->output = argument;
		break;
	}
}

const struct cli_group format_options = {
	"Format",
	(const struct cli_option[]){
		{ 'x', "field-separator", "SEP", "CSV, with times in nanoseconds" },
		{ JSON_OPTION },
		{ OUTPUT_OPTION },
		{},
	},
	apply_format,
};

static void apply_span(void *target, int id, const char *argument)
{
	struct options *options = target;

	*(id == OPTION_SINCE ? &options->since : &options->until) = argument;
	options->input = options->input ?: HISTORY_DIRECTORY;
}

const struct cli_group span_options = {
	"A span of the history, or of what -i names (03:00, yesterday, -1h, '2026-03-01 03:00:00')",
	(const struct cli_option[]){
		{ OPTION_SINCE, "since", "TIME", "from this time on" },
		{ OPTION_UNTIL, "until", "TIME", "up to this time" },
		{},
	},
	apply_span,
};

static void apply_capture(void *target, int id, const char *argument)
{
	struct capture_request *request = &((struct options *)target)->request;

	switch (id) {
	case 'M':
		request->max_rows = parse_number("-M", argument, 1, LOCKSTAT_MAX_ROWS);
		break;
	case OPTION_MAX_STACK:
		request->max_stack = parse_number("--max-stack", argument, 1, MAX_STACK);
		break;
	case OPTION_VMLINUX:
		request->symbol_files.vmlinux = argument;
		break;
	case OPTION_KALLSYMS:
		request->symbol_files.kallsyms = argument;
		break;
	case OPTION_STACK_SKIP:
		parse_number("--stack-skip", argument, 0, INT_MAX);
		break;
	case 'J':
		usage_error(
			"-J is not supported: it delays lock holders, and lockstat only observes");
	}
}

const struct cli_group capture_options = {
	"Sizes and symbols",
	(const struct cli_option[]){
		{ ROWS_OPTION },
		{ OPTION_MAX_STACK, "max-stack", "N", "frames to keep of a stack (8)" },
		{ OPTION_VMLINUX, "vmlinux", "FILE", "take names from this kernel image" },
		{ OPTION_KALLSYMS, "kallsyms", "FILE", "take names from this copy of kallsyms" },
		{ OPTION_STACK_SKIP, "stack-skip", "N", "no effect; accepted as in perf" },
		{ 'b', "use-bpf", NULL, "no effect; accepted as in perf" },
		{ 'J', "inject-delay", "TIME@LOCK", NULL },
		{},
	},
	apply_capture,
};

void options_apply(void *target, int id, const char *argument)
{
	apply_view(target, id, argument);
	apply_scope(target, id, argument);
	apply_filter(target, id, argument);
	apply_columns(target, id, argument);
	apply_format(target, id, argument);
	apply_capture(target, id, argument);
}

const struct cli_group single_wait_options = {
	"Format",
	(const struct cli_option[]){
		{ JSON_OPTION },
		{ OUTPUT_OPTION },
		{ OPTION_MAX_STACK, "max-stack", "N", "frames to show of a stack (8)" },
		{},
	},
	options_apply,
};

void options_init(struct options *options)
{
	*options = (struct options){
		.view.sort_field = FIELD_WAIT_TOTAL,
		.view.format = &format_table,
	};
	parse_fields(&options->view, "contended,wait_total,wait_max,avg_wait");
}

u32 options_with_user_stacks(const struct options *options, u32 keys)
{
	if (!options->request.user_stacks)
		return keys;
	return keys | (keys & KEY_STACK ? KEY_USER_STACK : 0) |
	       (keys & KEY_OWNER_STACK ? KEY_OWNER_USER_STACK : 0);
}

static void settle_user_types(struct options *options)
{
	struct capture_request *request = &options->request;
	u32 *types = &request->filter.types;

	request->user_types = *types & USER_TYPES;
	if (!options->user_locks || request->user_types)
		return;
	request->user_types = USER_LOCK_TYPES;
	if (*types)
		*types |= USER_LOCK_TYPES;
}

static u32 settle_keys(const struct options *options)
{
	u32 keys = options->view.keys;

	if (options->owners)
		keys |= KEY_OWNER;
	else if (options->threads)
		keys |= KEY_THREAD;
	if (!options->verbose && !options->request.user_stacks)
		return keys ?: KEY_CALLER;

	if (!(keys & OWNER_KEYS))
		return keys | KEY_CALLER | KEY_STACK;
	return keys | KEY_OWNER_STACK | (keys & KEY_CALLER ? KEY_STACK : 0);
}

void options_settle_fields(struct options *options)
{
	struct view *view = &options->view;
	bool has_owner_field = false;

	if (options->has_sort_field)
		show_field(view, view->sort_field);
	for (size_t i = 0; i < view->nr_fields; i++) {
		const struct field *field = &fields[view->fields[i]];

		if (!keys_have_field(view->keys, view->fields[i]))
			usage_error(
				"%s is a figure of a lock's holder, and this view has none; add -o",
				field->name);
		has_owner_field |= field->needs_owner;
	}
	if (options->has_sort_field)
		return;
	view->sort_field = keys_weight(view->keys);
	/* CSV keeps perf's columns unless more are asked for. A table has the blame anyway. */
	show_field(view, has_owner_field ? FIELD_BLAME : FIELD_WAIT_TOTAL);
}

void options_finish(struct options *options, char **command)
{
	struct capture_request *request = &options->request;
	struct view *view = &options->view;

	settle_user_types(options);
	view->keys = options_with_user_stacks(options, settle_keys(options));
	view->max_stack = request_max_stack(request);
	if (!options->input)
		options_settle_fields(options);

	request->keys = view->keys;
	request->scope.command = command;
	scope_check(&request->scope);
	if (request->symbol_files.vmlinux && request->symbol_files.kallsyms)
		usage_error("--vmlinux and --kallsyms both name the symbols; give one of them");
}

struct selection options_selection(const struct options *options)
{
	return (struct selection){ options->input, options->since, .until = options->until };
}

void options_prepare_output(const struct options *options, struct output *output)
{
	output_prepare(output, options->output);
	output_spare(output, options->input);
	output_spare(output, options->request.symbol_files.vmlinux);
	output_spare(output, options->request.symbol_files.kallsyms);
}

void options_prepare_run(const struct options *options, const struct output *output,
			 struct run *run)
{
	run_prepare(run, &options->request.scope,
		    options->view.format->for_programs && output_is_stdout(output));
	run->quiet = options->view.quiet;
}
