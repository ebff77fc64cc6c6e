// SPDX-License-Identifier: GPL-2.0
#include <ftw.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/cgroup_scope.h"
#include "symbols/cgroups.h"
#include "symbols/mount_table.h"
#include "util/parse.h"
#include "util/proc.h"
#include "util/text.h"

#define MAX_OPEN_DIRECTORIES 16

static bool add_directory(struct cgroup_ids *found, struct hierarchy *hierarchy,
			  const char *directory, const char *given)
{
	u64 id = cgroup_of_directory(hierarchy, directory);

	if (!id)
		return false;
	if (found->count == LOCKSTAT_MAX_CGROUPS)
		usage_error("-G takes at most %d cgroups; name a parent of theirs",
			    LOCKSTAT_MAX_CGROUPS);
	found->paths[found->count] = intern(given);
	found->directories[found->count] = intern(directory);
	found->ids[found->count++] = id;
	return true;
}

static bool add_below_point(struct cgroup_ids *found, struct hierarchy *hierarchy, const char *rest,
			    const char *given)
{
	return add_directory(found, hierarchy, intern_format("%s/%s", hierarchy->point, rest),
			     given);
}

static bool add_path(struct cgroup_ids *found, struct hierarchy *hierarchy, const char *path,
		     const char *given)
{
	const char *rest;

	if (!hierarchy_is_mounted(hierarchy))
		return false;
	rest = path_below(hierarchy->top, path);
	return (rest && add_below_point(found, hierarchy, rest, given)) ||
	       add_below_point(found, hierarchy, path, given);
}

static bool add_as_directory(struct cgroup_ids *found, const char *given)
{
	for_each_hierarchy(hierarchy) {
		if (*given == '/' && add_directory(found, hierarchy, given, given))
			return true;
	}
	return false;
}

static bool is_called_by_all(const struct hierarchy *hierarchy, const char *names, const char *end)
{
	if (names == end)
		return !hierarchy->facts.id;
	for (size_t length; names < end; names += length + 1) {
		length = strcspn(names, ",:");
		if (!hierarchy_is_called(hierarchy, names, length))
			return false;
	}
	return true;
}

/* [ID:]CONTROLLERS:/PATH, as in /proc/PID/cgroup and for libcgroup's tools. */
static bool add_as_line(struct cgroup_ids *found, const char *given)
{
	const char *end = strstr(given, ":/"), *names = given + strspn(given, "0123456789");

	if (!end)
		return false;
	names = names > given && names < end && *names == ':' ? names + 1 : given;
	for_each_hierarchy(hierarchy) {
		if (is_called_by_all(hierarchy, names, end) &&
		    add_path(found, hierarchy, end + 1, given))
			return true;
	}
	return false;
}

/* A batch system or cgcreate makes cgroups only under the controllers that it needs. */
static bool add_from_all_others(struct cgroup_ids *found, const char *given)
{
	bool is_found = false;

	for_each_hierarchy(hierarchy)
		is_found |= add_path(found, hierarchy, given, given);
	return is_found;
}

static bool add_as_written(struct cgroup_ids *found, const char *given)
{
	return add_path(found, hierarchy_in_use(), given, given) || add_as_line(found, given) ||
	       add_as_directory(found, given) || add_from_all_others(found, given);
}

/* As written comes first, because systemd's names hold a literal \x2d. */
static bool add_cgroup(struct cgroup_ids *found, const char *given)
{
	char *unescaped = text_unescape(given);
	bool is_found = add_as_written(found, given) || add_as_written(found, unescaped);

	free(unescaped);
	return is_found;
}

/* Whether the comma between them is the one in such a name as cpu,cpuacct. */
static bool are_one_name(const char *before, const char *after)
{
	const char *last = before + strlen(before);

	while (last > before && !strchr("/:,", last[-1]))
		last--;
	for_each_hierarchy(hierarchy) {
		if (hierarchy_is_called(hierarchy, last, strlen(last)) &&
		    hierarchy_is_called(hierarchy, after, strcspn(after, "/:")))
			return true;
	}
	return false;
}

static __noreturn void refuse(const char *given)
{
	struct hierarchy *in_use = hierarchy_in_use();
	const char *name = in_use->facts.name;

	if (hierarchy_is_mounted(in_use))
		usage_error("-G: there is no cgroup '%s'; give a path under %s", given,
			    in_use->point);
	die("-G needs cgroup %s, which is not mounted; run 'mount -t %s none DIR'",
	    hierarchy_label(in_use), *name ? intern_format("cgroup -o %s", name) : "cgroup2");
}

void cgroups_find(struct cgroup_ids *found, const char *argument)
{
	struct word_list paths = {};

	if (*argument && add_cgroup(found, argument))
		return;
	parse_words("-G", argument, &paths);
	for (size_t i = 0; i < paths.count; i++) {
		const char *path = paths.words[i];

		while (i + 1 < paths.count && are_one_name(path, paths.words[i + 1]))
			path = intern_format("%s,%s", path, paths.words[++i]);
		if (!add_cgroup(found, path))
			refuse(path);
	}
	free(paths.words);
}

bool cgroup_was_removed(const struct cgroup_ids *found, size_t index)
{
	u64 id = found->ids[index];
	struct hierarchy *hierarchy = hierarchy_of_cgroup(id);

	if (cgroup_of_directory(hierarchy, found->directories[index]) == id)
		return false;
	/* One of v1 may have been renamed. */
	return !hierarchy->facts.id || !cgroups_scan_for(id);
}

/* In the deputy. It is global because nftw() passes no argument. */
static const char *file_of_threads;

static int tell_file(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	bool is_list = type == FTW_F && !strcmp(path + walk->base, file_of_threads);
	char *text = is_list ? read_whole(path) : NULL;

	(void)status;
	/* An empty cgroup shows progress too. */
	if (is_list)
		deputy_tell(text && *text ? text : "\n");
	free(text);
	return 0;
}

static void tell_threads(const struct errand *errand)
{
	file_of_threads = errand->number ? "tasks" : "cgroup.threads";
	nftw(errand->path, tell_file, MAX_OPEN_DIRECTORIES, FTW_PHYS | FTW_MOUNT);
}

static void take_threads(const char *text, void *context)
{
	struct id_list *threads = context;
	char *lines = format_string("%s", text);
	u64 tid;

	for_each_line(line, lines) {
		if (read_number(line, 10, &tid))
			APPEND(threads->ids, threads->count, tid);
	}
	free(lines);
}

bool cgroups_list_threads(const struct cgroup_ids *found, struct id_list *threads)
{
	bool is_whole = true;

	for (size_t i = 0; i < found->count; i++)
		is_whole &=
			cgroups_send_walker(tell_threads, LOCKSTAT_CGROUP_HIERARCHY(found->ids[i]),
					    intern_format("%s/.", found->directories[i]),
					    take_threads, threads);
	return is_whole;
}
