// SPDX-License-Identifier: GPL-2.0
/* lockstat-read. docs/internals.rst tells what is in which folder. */
#include "cmd/commands.h"

int main(int argc, char **argv)
{
	return commands_run(argc, argv);
}
