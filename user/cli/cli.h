/* SPDX-License-Identifier: GPL-2.0 */
/* A subcommand's options are a list of groups, from which both the parser and --help are made. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "util/util.h"

/* Ids from here on are for options with no letter. They need only differ within a group. */
#define CLI_LONG_ONLY 256

/* In a help text or a title, {keys}, {types}, {fields} or {figures} stands for that list. */
struct cli_option {
	int id; /* its letter, if it has one */
	const char *name;
	const char *argument; /* as --help calls it; NULL if it takes none */
	const char *help; /* NULL to leave it out of --help */
};

struct cli_group {
	const char *title;
	const struct cli_option *options; /* up to one whose id is 0 */
	void (*apply)(void *target, int id, const char *argument);
};

struct cli_binding {
	const struct cli_group *group;
	void *target;
};

struct cli {
	const char *usage; /* what follows the program's name */
	const char *description;
	const struct cli_binding *bindings; /* up to one with no group */
	bool takes_operands;
};

/*
 * Applies the options in @argv, which begins with the subcommand's name, and answers --help and
 * --version. Options end at the first other word. Returns the words from there on, or NULL.
 */
char **cli_parse(const struct cli *cli, int argc, char **argv);

#endif /* CLI_CLI_H */
