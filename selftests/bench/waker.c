// SPDX-License-Identifier: GPL-2.0
/* waker COMMAND...: run it under a capture by owner that asks for the waker, and nothing else. */
#include <fcntl.h>
#include <unistd.h>

#include "request.h"

int main(int argc, char **argv)
{
	struct lockstat_control control = { .size = sizeof(control) };
	struct lockstat_config config = {
		.size = sizeof(config),
		.flags = LOCKSTAT_CONFIG_WAKERS,
		.tables = { { LOCKSTAT_KEY_OWNER, 1024 } },
	};
	/* The command inherits it, and so keeps the capture running. */
	int device = open(LOCKSTAT_DEVICE, O_RDONLY);

	if (argc < 2)
		errx(2, "usage: waker COMMAND...");
	if (device < 0)
		err(1, LOCKSTAT_DEVICE);
	request(device, LOCKSTAT_IOC_CONFIGURE, &config);
	request(device, LOCKSTAT_IOC_START, &control);
	execvp(argv[1], argv + 1);
	err(1, "%s", argv[1]);
}
