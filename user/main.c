// SPDX-License-Identifier: GPL-2.0
/*
 * lockstat-read. Data flows one way: kernel/ reads the module, and with names/ fills the model of
 * result/, which render/ prints. cmd/ has the subcommands, and cli/ the options that they share.
 */
#include "cmd/commands.h"

int main(int argc, char **argv)
{
	return commands_run(argc, argv);
}
