/* SPDX-License-Identifier: GPL-2.0 */
/* The option groups that subcommands share. The target of each is a struct options. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "capture/request.h"
#include "cli/cli.h"
#include "formats/history.h"
#include "render/render.h"
#include "util/output.h"
#include "util/run.h"

struct options {
	struct capture_request request;
	struct view view;
	const char *output;
	const char *input; /* -i */
	const char *since, *until;
	u32 implied_keys; /* those of the view that no option asked for */
	bool has_sort_field; /* -k */
	bool verbose;
	bool threads; /* -t, which means nothing beside -o */
	bool owners;
	bool user_locks; /* -U */
};

/* The ids of the options that have no letter. */
enum {
	OPTION_BY = CLI_LONG_ONLY,
	OPTION_CHILDREN,
	OPTION_COMM,
	OPTION_JSON,
	OPTION_KALLSYMS,
	OPTION_LOCK_CGROUP,
	OPTION_MAX_STACK,
	OPTION_MIN_WAIT,
	OPTION_OUTPUT,
	OPTION_SINCE,
	OPTION_STACK_SKIP,
	OPTION_TID,
	OPTION_UNTIL,
	OPTION_VMLINUX,
	FIRST_OWN_OPTION, /* for those that only one group has */
};

/* Options that subcommands also put in groups of their own. */
#define ENTRIES_OPTION 'E', "entries", "N", "show at most N rows"
#define INTERVAL_OPTION 'I', "interval", "SECONDS", "print each interval's own figures"
#define JSON_OPTION OPTION_JSON, "json", NULL, "JSON"
#define OUTPUT_OPTION OPTION_OUTPUT, "output", "FILE", "write to FILE and not to standard output"
#define QUIET_OPTION 'q', "quiet", NULL, "no header and no remarks"
#define ROWS_OPTION 'M', "map-nr-entries", "ROWS", "rows to keep before folding (16384)"
#define USER_LOCKS_OPTION \
	'U', "user-locks", NULL, "also pthread locks, malloc, futexes and file locks"
#define USER_STACKS_OPTION 'u', "user-stacks", NULL, "stacks, with the programs' own frames"
#define VERBOSE_OPTION 'v', "verbose", NULL, "split rows by stack, and show the stacks"

extern const struct cli_group view_options;
extern const struct cli_group program_options; /* -U and -u */
extern const struct cli_group scope_options;
extern const struct cli_group sampling_scope_options; /* no -G, --comm or --children */
extern const struct cli_group filter_options;
extern const struct cli_group saved_filter_options; /* all but --min-wait */
extern const struct cli_group column_options;
extern const struct cli_group format_options;
extern const struct cli_group capture_options;
/* --since and --until. Without -i, they stand for -i with the usual history. */
extern const struct cli_group span_options;
/* For subcommands that show single waits: --json, --output and --max-stack. */
extern const struct cli_group single_wait_options;

void options_init(struct options *options);
/* Applies an option of any of those groups, or -I or -i, to the struct options @target. */
void options_apply(void *target, int id, const char *argument);
/* Choosing two formats is a usage error. */
void options_set_format(struct options *options, const struct format *format);
/* After cli_parse(): fills in defaults, and checks what depends on several options. */
void options_finish(struct options *options, char **command);
/* With -u, adds the user stack that goes with each stack among @keys. */
u32 options_with_user_stacks(const struct options *options, u32 keys);
/* The part of that which needs the view's keys, and so with -i must wait for the file. */
void options_settle_fields(struct options *options);
struct selection options_selection(const struct options *options);
/* Does output_prepare() for --output, and spares the files that other options name. */
void options_prepare_output(const struct options *options, struct output *output);
/* Does run_prepare() for the scope, keeping the command's output out of a machine's format. */
void options_prepare_run(const struct options *options, const struct output *output,
			 struct run *run);

#endif /* CLI_OPTIONS_H */
