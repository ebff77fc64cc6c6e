// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "model/usage.h"
#include "util/output.h"
#include "util/parse.h"

#define MAX_OPTIONS 96
#define HELP_COLUMN 30

struct entry {
	const struct cli_option *option;
	const struct cli_binding *binding;
};

/* getopt_long() returns a letter, or for a long option CLI_LONG_ONLY plus its index here. */
struct parser {
	struct entry entries[MAX_OPTIONS];
	struct option long_options[MAX_OPTIONS + 1];
	char letters[sizeof("+:") + 2 * MAX_OPTIONS];
	size_t count;
};

static const char *with_choices(const char *text)
{
	const char *const lists[][2] = {
		{ "{keys}", key_names() },
		{ "{types}", type_kind_names() },
		{ "{fields}", field_names(fields, NR_FIELDS) },
		{ "{figures}", field_names(usage_fields, NR_USAGE_FIGURES) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		const char *mark = strstr(text, lists[i][0]);

		if (mark)
			return intern_format("%.*s%s%s", (int)(mark - text), text, lists[i][1],
					     mark + strlen(lists[i][0]));
	}
	return text;
}

static void print_group(FILE *out, const struct cli_group *group)
{
	fprintf(out, "\n%s:\n", with_choices(group->title));
	for (const struct cli_option *option = group->options; option->id; option++) {
		int width;

		if (!option->help)
			continue;
		if (option->id < CLI_LONG_ONLY)
			width = fprintf(out, "  -%c, ", option->id);
		else
			width = fprintf(out, "      ");
		width += fprintf(out, "--%s %s", option->name, option->argument ?: "");
		fprintf(out, "%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "",
			with_choices(option->help));
	}
}

static void apply_general(void *target, int id, const char *argument);

static const struct cli_group general_group = {
	"General",
	(const struct cli_option[]){
		{ 'h', "help", NULL, "show this help; 'man " PROGRAM "' has more" },
		{ 'V', "version", NULL, "show the version" },
		{},
	},
	apply_general,
};

static void print_help(FILE *out, const struct cli *cli)
{
	fprintf(out, "usage: %s %s\n\n%s\n", PROGRAM, cli->usage, cli->description);
	for (const struct cli_binding *binding = cli->bindings; binding->group; binding++)
		print_group(out, binding->group);
	print_group(out, &general_group);
}

static void apply_general(void *target, int id, const char *argument)
{
	struct output output;

	(void)argument;
	output_prepare(&output, NULL);
	if (id == 'h')
		print_help(output_begin(&output), target);
	else
		fputs(PROGRAM " " LOCKSTAT_VERSION "\n", output_begin(&output));
	output_commit(&output);
	exit(EXIT_SUCCESS);
}

static void add_options(struct parser *parser, const struct cli_binding *binding)
{
	for (const struct cli_option *option = binding->group->options; option->id; option++) {
		size_t index = parser->count++;

		if (index == MAX_OPTIONS)
			abort();
		parser->entries[index] = (struct entry){ option, binding };
		parser->long_options[index] = (struct option){
			.name = option->name,
			.has_arg = option->argument ? required_argument : no_argument,
			.val = CLI_LONG_ONLY + index,
		};
		if (option->id < CLI_LONG_ONLY)
			sprintf(strchr(parser->letters, '\0'), "%c%s", option->id,
				option->argument ? ":" : "");
	}
}

static const struct entry *find_entry(const struct parser *parser, int value)
{
	for (size_t i = 0; i < parser->count; i++) {
		if (value == parser->long_options[i].val ||
		    (value < CLI_LONG_ONLY && value == parser->entries[i].option->id))
			return &parser->entries[i];
	}
	return NULL;
}

static __noreturn void refuse_option(const struct parser *parser, const char *word)
{
	const struct entry *misused = find_entry(parser, optopt);

	if (misused && misused->option->argument)
		usage_error("%s needs its %s", word, misused->option->argument);
	if (misused)
		usage_error("--%s takes no value", misused->option->name);
	if (optopt)
		usage_error("unknown option '-%c'; see --help", optopt);
	usage_error("unknown or ambiguous option '%s'; see --help", word);
}

/* As "-p $(pidof nginx)" leaves them: the second number would be taken for a command. */
static void check_spaced_list(const struct cli_option *last, char **rest)
{
	u64 number;

	if (!last || !last->argument || !strcmp(rest[-1], "--") || !read_number(*rest, 10, &number))
		return;
	if (strstr(last->argument, "ID,...") || !strcmp(last->argument, "CPUS"))
		usage_error("--%s takes commas between its numbers, and '%s' follows a space; %s",
			    last->name, *rest, "'pgrep -d,' gives such a list");
}

char **cli_parse(const struct cli *cli, int argc, char **argv)
{
	const struct cli_binding general = { &general_group, (void *)cli }, *binding;
	struct parser parser = { .letters = "+:" };
	const struct cli_option *last = NULL;
	int value;

	for (binding = cli->bindings; binding->group; binding++)
		add_options(&parser, binding);
	add_options(&parser, &general);

	optind = 0;
	while ((value = getopt_long(argc, argv, parser.letters, parser.long_options, NULL)) != -1) {
		const struct entry *entry = find_entry(&parser, value);

		if (!entry)
			refuse_option(&parser, argv[optind - 1]);
		entry->binding->group->apply(entry->binding->target, entry->option->id, optarg);
		last = entry->option;
	}
	if (optind < argc)
		check_spaced_list(last, argv + optind);
	if (optind < argc && !cli->takes_operands)
		usage_error("%s takes no argument such as '%s'; see --help", argv[0], argv[optind]);
	return optind < argc ? argv + optind : NULL;
}
