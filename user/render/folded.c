// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: a path between semicolons, a space, and its wait time or blame in nanoseconds. */
#include <stdlib.h>

#include "render/paths.h"
#include "util/text.h"

static void print_path(FILE *out, const struct path *path)
{
	for (size_t i = 0; i < path->depth; i++) {
		char *name = text_for_csv(path->steps[i].name, ";");

		fprintf(out, "%s%s", i ? ";" : "", name);
		free(name);
	}
	fprintf(out, " %llu\n", path->wait_ns);
}

static void render_folded(FILE *out, const struct result *result, const struct view *view)
{
	struct paths paths;

	paths_from_result(&paths, result, view);
	for (size_t i = 0; i < paths.count; i++)
		print_path(out, &paths.at[i]);
	paths_free(&paths);
}

const struct format format_folded = { "--folded", .for_programs = true, .render = render_folded };
