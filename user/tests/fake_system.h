/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts the working directory in the place of the system's directories below, by standing in for
 * the C library's functions. stat() has been one only since glibc 2.33.
 */
#ifndef TESTS_FAKE_SYSTEM_H
#define TESTS_FAKE_SYSTEM_H

#include <dirent.h>
#include <dlfcn.h>
#include <sys/stat.h>

#include "tests/helpers.h"

#define REAL(function, symbol) ((typeof(function) *)dlsym(RTLD_NEXT, symbol))

static const char *faked(const char *path)
{
	static const char *const roots[] = { "/sys/bus/event_source/devices", "/sys/module",
					     "/usr/lib/debug" };

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		if (!strncmp(path, roots[i], strlen(roots[i])))
			return intern_format(".%s", path + strlen(roots[i]));
	}
	return strcmp(path, "/proc/kallsyms") ? path : "kallsyms";
}

FILE *fopen(const char *path, const char *mode)
{
	return REAL(fopen, "fopen64")(faked(path), mode);
}

int open(const char *path, int flags, ...)
{
	return openat(AT_FDCWD, faked(path), flags, 0600);
}

int stat(const char *path, struct stat *status)
{
	return fstatat(AT_FDCWD, faked(path), status, 0);
}

DIR *opendir(const char *path)
{
	return REAL(opendir, "opendir")(faked(path));
}

static inline void make_pmu(const char *pmu, int type, const char *event)
{
	if (system(intern_format("mkdir -p %s/events %s/format", pmu, pmu)))
		abort();
	write_file(intern_format("%s/type", pmu), intern_format("%d\n", type));
	write_file(intern_format("%s/format/event", pmu), "config:0-63\n");
	write_file(intern_format("%s/events/%s", pmu, event), "event=0x02\n");
}

#endif /* TESTS_FAKE_SYSTEM_H */
