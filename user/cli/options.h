/* SPDX-License-Identifier: GPL-2.0 */
/* The option groups that subcommands share. The target of each is a struct options. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/cli.h"
#include "kernel/capture.h"
#include "render/render.h"

struct options {
	struct capture_request request;
	struct view view;
	const char *output;
	const char *input; /* -i */
	u32 implied_keys; /* those of the view that no option asked for */
	bool verbose;
	bool threads; /* -t, which means nothing beside -o */
	bool owners;
};

extern const struct cli_group view_options;
extern const struct cli_group scope_options;
extern const struct cli_group sampling_scope_options; /* all but -G */
extern const struct cli_group filter_options;
extern const struct cli_group column_options;
extern const struct cli_group format_options;
extern const struct cli_group capture_options;
/* For subcommands that show single waits: --json, --output and --max-stack. */
extern const struct cli_group single_wait_options;

void options_init(struct options *options);
/* Choosing two formats is a usage error. */
void options_set_format(struct options *options, const struct format *format);
/* After cli_parse(): fills in defaults, and checks what depends on several options. */
void options_finish(struct options *options, char **command);

#endif /* CLI_OPTIONS_H */
