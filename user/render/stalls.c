// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "render/stalls.h"
#include "render/waiters.h"
#include "util/moment.h"

static int earliest_first(const void *a, const void *b)
{
	return compare_u64(stall_began_ns(a), stall_began_ns(b));
}

static void print_heading(FILE *out, const struct stall *stall)
{
	fprintf(out, "# %s %s: %llu task%s stuck like this, since %s\n",
		moment_text(stall->seen_ns, 0), moment_zone(stall->seen_ns), stall->tasks,
		plural(stall->tasks), moment_text(stall_began_ns(stall), 0));
}

static struct result summary_of(const struct stall *stall, const struct result *sum)
{
	struct result summary = { sum->host, sum->kernel, sum->source, .types = KERNEL_TYPES };

	summary.origin.time_ns = stall->seen_ns;
	memcpy(summary.coverage, sum->coverage, sizeof(summary.coverage));
	return summary;
}

void render_stalls(FILE *out, struct interval *sum, const struct view *view, bool with_stacks)
{
	struct stall *all = sum->stalls.all;

	if (sum->stalls.count)
		qsort(all, sum->stalls.count, sizeof(*all), earliest_first);
	for (size_t i = 0; i < sum->stalls.count; i++) {
		const struct result summary = summary_of(&all[i], &sum->result);
		struct waiters waiters;

		stall_link(&all[i], &waiters);
		waiters_limit_stacks(&waiters, view->max_stack);
		if (view->format == &format_json) {
			render_waiters_json(out, &waiters, &summary, with_stacks);
		} else {
			fputs(i ? "\n" : "", out);
			print_heading(out, &all[i]);
			render_waiters(out, &waiters, with_stacks);
		}
		waiters_free(&waiters);
	}
}
