// SPDX-License-Identifier: GPL-2.0
/*
 * snapshot ROWS: overfill a private by-lock table of that size, then print the rows in a snapshot
 * of it, the nanoseconds that the snapshot took, and the bytes that the capture held before.
 */

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "request.h"

#define DISTINCT "/sys/kernel/debug/lockstat_bench/distinct"

static void wait_on_distinct_locks(unsigned int count)
{
	int fd = open(DISTINCT, O_WRONLY);

	if (fd < 0 || dprintf(fd, "%u\n", count) < 0)
		err(1, DISTINCT);
	close(fd);
}

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char **argv)
{
	struct lockstat_config config = { .size = sizeof(config) };
	struct lockstat_control control = { .size = sizeof(control) };
	struct lockstat_status status = { .size = sizeof(status) };
	struct lockstat_snapshot snapshot = { .size = sizeof(snapshot) };
	long long start;
	int device;

	if (argc != 2)
		errx(2, "usage: snapshot ROWS");
	config.tables[0].keys = LOCKSTAT_KEY_LOCK;
	config.tables[0].max_rows = strtoul(argv[1], NULL, 10);

	device = open(LOCKSTAT_DEVICE, O_RDWR);
	if (device < 0)
		err(1, LOCKSTAT_DEVICE);
	request(device, LOCKSTAT_IOC_CONFIGURE, &config);
	request(device, LOCKSTAT_IOC_START, &control);
	wait_on_distinct_locks(2 * config.tables[0].max_rows);
	request(device, LOCKSTAT_IOC_STOP, &control);
	request(device, LOCKSTAT_IOC_STATUS, &status);

	start = now_ns();
	request(device, LOCKSTAT_IOC_SNAPSHOT, &snapshot);
	printf("%u %lld %llu\n", snapshot.rows.count, now_ns() - start, status.memory_bytes);
	return 0;
}
