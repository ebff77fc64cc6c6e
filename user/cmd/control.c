// SPDX-License-Identifier: GPL-2.0
/* reset, stop and start, which control the standing capture. */
#include <stdlib.h>

#include "cli/cli.h"
#include "cmd/commands.h"
#include "device/device.h"

static int control(int argc, char **argv, unsigned long request, const char *description)
{
	const struct cli_binding no_options = {};
	const struct cli cli = { argv[0], description, &no_options, false };
	struct device device;

	cli_parse(&cli, argc, argv);
	device_open(&device);
	device_control(&device, request, LOCKSTAT_CAPTURE_STANDING);
	device_close(&device);
	return EXIT_SUCCESS;
}

int cmd_reset(int argc, char **argv)
{
	return control(argc, argv, LOCKSTAT_IOC_RESET,
		       "Zeroes the standing capture's rows, duration and losses.");
}

int cmd_stop(int argc, char **argv)
{
	return control(argc, argv, LOCKSTAT_IOC_STOP,
		       "Detaches the standing capture from the kernel's locks. It keeps its rows.");
}

int cmd_start(int argc, char **argv)
{
	return control(argc, argv, LOCKSTAT_IOC_START,
		       "Attaches the standing capture, which adds to the rows that it has.");
}
