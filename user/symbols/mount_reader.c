// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include "symbols/mount_reader.h"
#include "util/proc.h"

static char *proc_path(pid_t pid, const char *name)
{
	return pid == MOUNTS_OF_SELF ? format_string("/proc/self/%s", name) :
				       format_string("/proc/%d/%s", pid, name);
}

static bool read_link(pid_t pid, const char *name, char target[PATH_MAX])
{
	char *path = proc_path(pid, name);
	ssize_t length = readlink(path, target, PATH_MAX - 1);

	free(path);
	target[length > 0 ? length : 0] = '\0';
	return length > 0;
}

static void tell_identity(const struct errand *errand)
{
	char namespace[PATH_MAX], root[PATH_MAX], *text;

	if (!read_link(errand->number, "ns/mnt", namespace) ||
	    !read_link(errand->number, "root", root))
		return;
	text = format_string("%s%s", namespace, root);
	deputy_tell(text);
	free(text);
}

static void tell_table(const struct errand *errand)
{
	char *path = proc_path(errand->number, "mountinfo");
	char *text = read_whole(path);

	deputy_tell(text ?: "");
	free(text);
	free(path);
}

static void take_copy(const char *text, void *copy)
{
	*(char **)copy = format_string("%s", text);
}

static char *ask(struct deputy *reader, const struct errand *errand)
{
	char *text = NULL;

	deputy_send(reader, errand, take_copy, &text);
	return text;
}

char *mount_reader_table(struct deputy *reader, pid_t pid)
{
	return ask(reader, &(struct errand){ .run = tell_table, .number = pid });
}

char *mount_reader_identity(struct deputy *reader, pid_t pid)
{
	return ask(reader, &(struct errand){ .run = tell_identity, .number = pid });
}
