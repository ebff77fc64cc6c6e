// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/origin.h"
#include "util/moment.h"
#include "util/parse.h"
#include "util/transient.h"

/* Each interval repeats the command, which xargs can make megabytes long. */
#define MAX_COMMAND 1024

static const char *command_text(char **command)
{
	const char *text = "";

	for (; command && *command && strlen(text) <= MAX_COMMAND; command++) {
		const char *quote = **command && !strpbrk(*command, " \t\n") ? "" : "'";

		text = transient_format("%s%s%s%s%s", text, *text ? " " : "", quote, *command,
					quote);
	}
	return intern_format("%.*s%s", MAX_COMMAND, text, strlen(text) > MAX_COMMAND ? "..." : "");
}

bool origin_is_standing(const struct origin *origin)
{
	return !strcmp(origin->scope ?: "", ORIGIN_STANDING);
}

bool origin_is_history(const struct origin *origin)
{
	return !strcmp(origin->scope ?: "", ORIGIN_HISTORY);
}

void origin_set_scope(struct origin *origin, const struct scope *scope)
{
	const char *text = "";

	text = with_option(text, "-G", words_text(&scope->cgroups));
	text = with_option(text, "-p", ids_text(&scope->processes));
	if (scope->children && scope->processes.count)
		text = intern_format("%s --children", text);
	text = with_option(text, "--tid", ids_text(&scope->threads));
	text = with_option(text, "--comm", words_text(&scope->comms));
	text = with_option(text, "-C", ids_text(&scope->cpus));
	if (!*text)
		text = scope_is_command(scope) ? "command" : "-a";
	origin->scope = text;
	origin->command = command_text(scope->command);
}

void origin_add_filters(struct origin *origin, const char *filters)
{
	const char *earlier = origin->filters ?: ORIGIN_UNKNOWN;

	if (*filters)
		origin->filters =
			*earlier ? intern_format("%s, then %s", earlier, filters) : filters;
}

const char *origin_time_text(const struct origin *origin)
{
	return origin->time_ns ? moment_rfc3339(origin->time_ns, 0) : NULL;
}

const char *origin_label(const char *text)
{
	if (!text)
		return ORIGIN_UNKNOWN;
	return *text ? text : "none";
}
