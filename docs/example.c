// SPDX-License-Identifier: GPL-2.0
/* Prints the locks that the standing capture has seen waits for, a line for each stack. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <lockstat.h>

static void print_row(int fd, const struct lockstat_row *row)
{
	struct lockstat_symbol symbol = { .size = sizeof(symbol), .address = row->wait.lock };

	if (ioctl(fd, LOCKSTAT_IOC_SYMBOL, &symbol))
		err(1, "symbol");
	printf("%llu waits, %llu ns, lock %llx %s\n", row->stats.count, row->stats.total_ns,
	       row->wait.lock, row->flags & LOCKSTAT_ROW_OTHER ? "(other)" : symbol.name);
}

int main(void)
{
	struct lockstat_status status = { sizeof(status), LOCKSTAT_CAPTURE_STANDING };
	struct lockstat_snapshot snapshot = { .size = sizeof(snapshot), .capture = status.capture };
	int fd = open(LOCKSTAT_DEVICE, O_RDONLY);
	const char *rows;

	if (fd < 0 || ioctl(fd, LOCKSTAT_IOC_STATUS, &status))
		err(1, LOCKSTAT_DEVICE);

	while (!(status.tables[snapshot.table].keys & LOCKSTAT_KEY_LOCK))
		if (++snapshot.table == LOCKSTAT_MAX_TABLES)
			errx(1, "the standing capture has not been started");

	if (ioctl(fd, LOCKSTAT_IOC_SNAPSHOT, &snapshot))
		err(1, "snapshot");
	if (!snapshot.rows.count)
		return 0;

	rows = mmap(NULL, snapshot.rows.length, PROT_READ, MAP_SHARED, fd, 0);
	if (rows == MAP_FAILED)
		err(1, "mmap");
	for (size_t i = 0; i < snapshot.rows.count; i++)
		print_row(fd, (const struct lockstat_row *)(rows + i * snapshot.rows.stride));
	return 0;
}
