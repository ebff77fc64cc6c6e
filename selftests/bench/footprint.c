// SPDX-License-Identifier: GPL-2.0
/*
 * footprint TASKS: print the bytes that the module holds, those of its standing capture, and how
 * many more the two hold once there are TASKS more tasks.
 */

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "request.h"

#define STACK_BYTES 256
/* The module grows in the background. An idle guest skips this time. */
#define GROWTH_SECONDS 3

static int device;

static unsigned long long module_bytes(void)
{
	struct lockstat_info info = { .size = sizeof(info) };

	request(device, LOCKSTAT_IOC_INFO, &info);
	return info.memory_bytes;
}

static unsigned long long standing_bytes(void)
{
	struct lockstat_status status = { .size = sizeof(status),
					  .capture = LOCKSTAT_CAPTURE_STANDING };

	request(device, LOCKSTAT_IOC_STATUS, &status);
	return status.memory_bytes;
}

static int sleep_until_exit(void *unused __attribute__((unused)))
{
	return syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
}

/* Bare threads, which take an emulator far less time to make than those of the C library. */
static void add_tasks(unsigned int count)
{
	char *stacks = calloc(count + 1, STACK_BYTES);

	if (!stacks)
		err(1, "stacks");
	/* So that the dynamic linker, which needs a larger stack, has bound this call already. */
	syscall(SYS_getpid);
	for (unsigned int i = 1; i <= count; i++)
		if (clone(sleep_until_exit, stacks + i * STACK_BYTES,
			  CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD,
			  NULL) < 0)
			err(1, "task %u", i);
}

int main(int argc, char **argv)
{
	unsigned long long module, standing;

	if (argc != 2)
		errx(2, "usage: footprint TASKS");
	device = open(LOCKSTAT_DEVICE, O_RDWR);
	if (device < 0)
		err(1, LOCKSTAT_DEVICE);

	sleep(GROWTH_SECONDS);
	module = module_bytes();
	standing = standing_bytes();
	add_tasks(strtoul(argv[1], NULL, 10));
	sleep(GROWTH_SECONDS);
	printf("%llu %llu %llu\n", module, standing,
	       module_bytes() + standing_bytes() - module - standing);
	return 0;
}
