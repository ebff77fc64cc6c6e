// SPDX-License-Identifier: GPL-2.0
/* The lines of a history, through every command that reads them. */
#include <stdlib.h>
#include <string.h>

#include "formats/scan.h"
#include "fuzz/edges.h"
#include "why/page.h"

/* It begins within the seeds. */
#define SPAN "--since 2024-03-01T03:00:10Z --until 2024-03-02"

static const char *const lines[] = {
	"history -i FILE -x ,",
	"history -i FILE --json",
	"history -i FILE --svg",
	("history -i FILE -v " SPAN),
	("why -i FILE -v " SPAN),
	"waiters -i FILE -v",
	"waiters -i FILE -v --json",
	"-i FILE -v --hist",
	"-i FILE -l -L mmap_lock -Y rwsem",
	"-i FILE -o --flamegraph",
	"metrics -i FILE",
	"diff FILE FILE --by name,owner-comm",
};

/* What the reader writes, it reads. */
static void save_and_open(const char *saving, const char *opening, const char *bytes, size_t size)
{
	struct outcome saved = fuzz_command(saving, bytes, size);

	if (!saved.status)
		REQUIRE(!fuzz_command(opening, saved.output, strlen(saved.output)).status);
}

void fuzz_one(const char *bytes, size_t size)
{
	struct outcome screen;

	if (fuzz_command("history -i FILE", bytes, size).status)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		fuzz_command(lines[i], bytes, size);
	screen = fuzz_command("why -i FILE", bytes, size);
	REQUIRE(count_bytes(screen.output, strchr(screen.output, '\0'), '\n') <= PAGE_ROWS);
	save_and_open("why -i FILE --json", "why -i FILE", bytes, size);
	save_and_open("-i FILE --by lock,thread,owner --json", "-i FILE", bytes, size);
}

size_t LLVMFuzzerCustomMutator(u8 *bytes, size_t size, size_t max_size, unsigned int seed)
{
	return mutate_json(bytes, size, max_size, seed);
}
