// SPDX-License-Identifier: GPL-2.0
/* Why a result has an other row, and what would do away with it. */
#include "render/render.h"

void render_folding(const struct result *result)
{
	const struct row *other = result_other_row(result);

	if (!other)
		return;
	note("the table was full: %s holds %llu wait%s%s, and rows are lower bounds; %s",
	     OTHER_LABEL, other->stats.count, plural(other->stats.count),
	     result->other_unfiltered ? " that may not match the filter" : "",
	     "a capture with a larger -M keeps more");
}
