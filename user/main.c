// SPDX-License-Identifier: GPL-2.0
/* lockstat-read. docs/internals.rst tells what is in which folder. */
#include "cmd/commands.h"
#include "symbols/cgroups.h"

int main(int argc, char **argv)
{
	int status = commands_run(argc, argv);

	cgroups_dismiss_walker();
	return status;
}
