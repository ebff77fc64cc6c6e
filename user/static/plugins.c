// SPDX-License-Identifier: GPL-2.0
/* libdw would load the machine's debuginfod client, and with that another version of glibc. */
#include <stddef.h>

void *find_no_plugin(const char *name, int flags) __asm__("__wrap_dlopen");

void *find_no_plugin(const char *name, int flags)
{
	(void)name;
	(void)flags;
	return NULL;
}
