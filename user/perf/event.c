// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perf/event.h"
#include "util/parse.h"
#include "util/proc.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"
#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define MAX_MAINLINE_PARANOID 2

const char *pmu_attribute(const char *pmu, const char *name)
{
	return first_line(intern_format(PMU_DIRECTORY "/%s/%s", pmu, name));
}

bool pmu_find(const char *pmu, struct perf_event_attr *attr)
{
	const char *text = pmu_attribute(pmu, "type");
	u64 type;

	if (!text || !read_number(text, 10, &type))
		return false;
	*attr = (struct perf_event_attr){ .type = type, .size = sizeof(*attr) };
	return true;
}

static u64 *config_word(struct perf_event_attr *attr, const char *format)
{
	if (!strncmp(format, "config:", strlen("config:")))
		return &attr->config;
	if (!strncmp(format, "config1:", strlen("config1:")))
		return &attr->config1;
	if (!strncmp(format, "config2:", strlen("config2:")))
		return &attr->config2;
	return NULL;
}

/* A term's format, such as "config:0-7,32-35", lists the bits that take its value, lowest first. */
static bool set_term(const char *pmu, const char *term, u64 value, struct perf_event_attr *attr)
{
	const char *format = pmu_attribute(pmu, intern_format("format/%s", term));
	u64 *word = format ? config_word(attr, format) : NULL;
	char *rest;

	if (!word)
		return false;
	rest = strchr(format, ':');
	do {
		u64 first = strtoul(rest + 1, &rest, 10);
		u64 last = *rest == '-' ? strtoul(rest + 1, &rest, 10) : first;

		for (u64 bit = first; bit <= last && bit < 64; bit++, value >>= 1)
			*word |= (value & 1) << bit;
	} while (*rest == ',');
	return !value;
}

bool pmu_find_event(const char *pmu, const char *event, struct perf_event_attr *attr)
{
	const char *text = pmu_attribute(pmu, intern_format("events/%s", event));

	if (!text || !pmu_find(pmu, attr))
		return false;
	for (char *rest = strdupa(text); rest;) {
		char *value = strsep(&rest, ","), *term = strsep(&value, "=");

		if (!set_term(pmu, term, value ? strtoull(value, NULL, 0) : 1, attr))
			return false;
	}
	return true;
}

/* Events per thread and CPU soon pass the usual 1024 files. */
static bool raise_file_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur == limit.rlim_max)
		return false;
	limit.rlim_cur = limit.rlim_max;
	return !setrlimit(RLIMIT_NOFILE, &limit);
}

int event_open(const struct perf_event_attr *attr, pid_t task, int cpu, int leader)
{
	struct perf_event_attr sized = *attr;
	int fd;

	sized.size = sizeof(sized);
	do {
		fd = syscall(SYS_perf_event_open, &sized, task, cpu, leader, PERF_FLAG_FD_CLOEXEC);
	} while (fd < 0 && errno == EMFILE && raise_file_limit());
	return fd < 0 ? -errno : fd;
}

int event_open_group(const struct perf_event_attr *attrs, size_t count, pid_t task, int cpu,
		     int *fds)
{
	for (size_t i = 0; i < count; i++) {
		int fd = event_open(&attrs[i], task, cpu, i ? fds[0] : -1);

		if (fd < 0) {
			while (i--)
				close(fds[i]);
			return fd;
		}
		fds[i] = fd;
	}
	return 0;
}

/* Debian and Ubuntu have levels of their own, whose check knows nothing of CAP_PERFMON. */
static const char *why_denied(void)
{
	const char *text = first_line(PARANOID);
	u64 level;

	if (text && read_number(text, 10, &level) && level > MAX_MAINLINE_PARANOID)
		return intern_format(
			"permission denied; run as root: with kernel.perf_event_paranoid at %llu, it can take CAP_SYS_ADMIN",
			level);
	return "permission denied; run as root or with CAP_PERFMON, or see kernel.perf_event_paranoid";
}

const char *event_strerror(int error)
{
	switch (-error) {
	case EACCES:
	case EPERM:
		return why_denied();
	case ENOENT:
		return "the kernel has no such event";
	case ENODEV:
		return "the CPU is offline, or lacks the event";
	default:
		return strerror(-error);
	}
}

void online_cpus(struct id_list *cpus)
{
	const char *text = first_line(ONLINE_CPUS);

	if (!text)
		die("cannot read %s: %s", ONLINE_CPUS, strerror(errno));
	*cpus = (struct id_list){};
	parse_cpus(ONLINE_CPUS, text, cpus);
}
