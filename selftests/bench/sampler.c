// SPDX-License-Identifier: GPL-2.0
/* sampler COMMAND...: run it under a sampled capture, then print how many waits were sampled. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "request.h"

#define PLACE (LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK)

static unsigned long long waits_in(int device, const struct lockstat_records *rows)
{
	const char *base = mmap(NULL, rows->length, PROT_READ, MAP_SHARED, device, 0);
	unsigned long long waits = 0;

	if (base == MAP_FAILED)
		err(1, "the sample");
	for (size_t i = 0; i < rows->count; i++)
		waits += ((const struct lockstat_row *)(base + i * rows->stride))->stats.count;
	return waits;
}

int main(int argc, char **argv)
{
	struct lockstat_control control = { .size = sizeof(control) };
	struct lockstat_snapshot snapshot = { .size = sizeof(snapshot), .table = 1 };
	struct lockstat_config config = {
		.size = sizeof(config),
		.flags = LOCKSTAT_CONFIG_SAMPLED,
		.tables = { { PLACE, 1024 }, { PLACE | LOCKSTAT_KEY_OWNER, 1024 } },
		.stack_depth = 8,
	};
	int device = open(LOCKSTAT_DEVICE, O_RDONLY), status;
	pid_t child;

	if (argc < 2)
		errx(2, "usage: sampler COMMAND...");
	if (device < 0)
		err(1, LOCKSTAT_DEVICE);
	request(device, LOCKSTAT_IOC_CONFIGURE, &config);
	request(device, LOCKSTAT_IOC_START, &control);
	if (posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ) ||
	    waitpid(child, &status, 0) < 0 || status)
		errx(1, "%s failed", argv[1]);
	request(device, LOCKSTAT_IOC_SNAPSHOT, &snapshot);
	printf("%llu\n", waits_in(device, &snapshot.rows));
	return 0;
}
