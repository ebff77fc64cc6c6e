// SPDX-License-Identifier: GPL-2.0
/*
 * Wherever a test program is started, it works in selftests/, the folder above its own. It finds
 * the modules, the reader and its helpers from there. Absolute paths would not do: tests mount
 * over /tmp and /mnt, where the checkout may be, and become users who may be unable to reach it.
 */
#include <libgen.h>

#include "require.h"

static void __attribute__((constructor)) enter_selftests(void)
{
	char *program = realpath("/proc/self/exe", NULL);

	REQUIRE(program && !chdir(dirname(dirname(program))));
	free(program);
}
