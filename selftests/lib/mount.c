// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <sys/mount.h>

#include "mount.h"
#include "require.h"

void mount_privately(const char *source, const char *target, const char *type, const char *options)
{
	REQUIRE(!unshare(CLONE_NEWNS));
	REQUIRE(!mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	REQUIRE(!mount(source, target, type, type ? 0 : MS_BIND, options));
}
