// SPDX-License-Identifier: GPL-2.0
/* A saved result, through every command that reads one. */
#include <stdlib.h>
#include <string.h>

#include "formats/scan.h"
#include "fuzz/edges.h"
#include "why/page.h"

#define EVERY_VIEW "--by lock,caller,type,thread,process,owner,cgroup,cpu -v"

/* A file that lacks the keys for one is refused, which is an outcome like any other. */
static const char *const lines[] = {
	"-i FILE -F contended,wait_min,avg_wait,p50,p90,p99 -k p90",
	"-i FILE -v --hist --max-stack 2",
	"-i FILE -l -x , -L mmap_lock,a+0x8,&cache,0xff -Y rwsem",
	"-i FILE --by type -E 2 --json",
	"-i FILE --folded -S a",
	"-i FILE --flamegraph",
	("-i FILE --flamegraph " EVERY_VIEW),
	("-i FILE -x ; " EVERY_VIEW),
	("-i FILE --hist " EVERY_VIEW),
	"-i FILE -o -F blame,hold_max,spin_total",
	"-i FILE -o --flamegraph",
	"-i FILE -x , -k spin_total",
	"-i FILE --by name,comm -L a",
	"-i FILE --by object -x ,",
	"-i FILE --by owner-comm,owner-cgroup -v --json",
	"-i FILE --by object,owner-cgroup --folded",
	"metrics -i FILE",
};

static const char *const diff_views[] = {
	"-k p99",
	"-l -x ,",
	"-v --json",
	EVERY_VIEW,
	"-x , " EVERY_VIEW,
	"--json " EVERY_VIEW,
	"--by name,object,comm,owner-comm",
};

static const char *const diff_fields[] = { "hold_max -o --json", "spin_total", "spin_total -x ," };

/* Against itself every row matches, and against this few do. */
#define OTHER_FILE "fuzz/seeds/saved/every-key"

static void compare(const char *bytes, size_t size)
{
	fuzz_command("diff FILE FILE", bytes, size);
	fuzz_command("diff FILE FILE --by object", bytes, size);
	fuzz_command("diff " OTHER_FILE " FILE", bytes, size);
	for (size_t i = 0; i < ARRAY_SIZE(diff_views); i++)
		fuzz_command(intern_format("diff FILE " OTHER_FILE " %s", diff_views[i]), bytes,
			     size);
	for (size_t i = 0; i < ARRAY_SIZE(diff_fields); i++)
		fuzz_command(intern_format("diff FILE " OTHER_FILE " -k %s", diff_fields[i]), bytes,
			     size);
}

/* It takes its own files and ordinary ones, and what it saves of either gives the same screen. */
static void explain(const char *bytes, size_t size)
{
	struct outcome outcome = fuzz_command("why -i FILE", bytes, size);
	char *screen, *saved;

	if (outcome.status)
		return;
	screen = must(strdup(outcome.output));
	REQUIRE(count_bytes(screen, strchr(screen, '\0'), '\n') <= PAGE_ROWS);
	saved = must(strdup(fuzz_command("why -i FILE --json", bytes, size).output));
	REQUIRE(!strcmp(screen, fuzz_command("why -i FILE", saved, strlen(saved)).output));
	fuzz_command("why -v -i FILE", bytes, size);
	free(saved);
	free(screen);
}

void fuzz_one(const char *bytes, size_t size)
{
	struct outcome saved;

	explain(bytes, size);
	saved = fuzz_command("-i FILE --json", bytes, size);
	if (saved.status)
		return;
	/* What the reader writes, it reads. */
	REQUIRE(!fuzz_command("-i FILE --json", saved.output, strlen(saved.output)).status);

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		fuzz_command(lines[i], bytes, size);
	compare(bytes, size);
}

size_t LLVMFuzzerCustomMutator(u8 *bytes, size_t size, size_t max_size, unsigned int seed)
{
	return mutate_json(bytes, size, max_size, seed);
}
