// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "symbols/mount_table.h"

/* It follows the root of a mount whose directory or file has lost its name. */
#define DELETED_MARK "//deleted"
#define MAX_SITES 256

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

const char *path_below(const char *directory, const char *path)
{
	size_t length = strlen(directory);

	if (strncmp(path, directory, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

/* In place. The kernel writes a backslash and three octal digits for any byte that would confuse. */
static char *unescape_path(char *path)
{
	char *to = path;

	for (const char *from = path; *from; to++) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to = (char)((from[1] & 7) << 6 | (from[2] & 7) << 3 | (from[3] & 7));
			from += 4;
		} else {
			*to = *from++;
		}
	}
	while (to > path && to[-1] == '/')
		to--;
	*to = '\0';
	return path;
}

static void take_options(struct mount *mount, char *options)
{
	for (char *value; (value = strsep(&options, ","));) {
		const char *name = strsep(&value, "=");

		if (value && !strcmp(name, "upperdir") && !strcmp(mount->type, "overlay"))
			mount->upper = unescape_path(value);
		else if (value && !strcmp(name, "subvol"))
			mount->is_whole |= !strcmp(unescape_path(value), mount->root);
	}
}

/* NFS gives every mount the root "/", whichever directory of the superblock it shows. */
static bool tells_root(const struct mount *mount, bool knows_cgroup_roots)
{
	if (!strcmp(mount->type, "nfs") || !strcmp(mount->type, "nfs4") ||
	    (starts_with(mount->type, "cgroup") && !knows_cgroup_roots))
		return false;
	return !strstr(mount->root, DELETED_MARK);
}

/* ID PARENT MAJOR:MINOR ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS, where SOURCE may be "". */
static bool parse_line(char *line, bool knows_cgroup_roots, struct mount *mount)
{
	char *rest = strstr(line, " - "), *root, *point;
	unsigned int major, minor;
	int length = 0;

	*mount = (struct mount){};
	if (!rest)
		return false;
	*rest = '\0';
	rest += strlen(" - ");
	if (sscanf(line, "%u %u %u:%u %n", &mount->id, &mount->parent, &major, &minor, &length) < 4)
		return false;
	line += length;
	root = strsep(&line, " ");
	point = strsep(&line, " ");
	if (!line || *point != '/')
		return false;

	mount->device = makedev(major, minor);
	mount->root = unescape_path(root);
	mount->point = unescape_path(point);
	mount->is_whole = !*mount->root;
	mount->type = strsep(&rest, " ");
	strsep(&rest, " ");
	if (!strcmp(mount->type, "cgroup"))
		mount->controllers = rest;
	else
		take_options(mount, rest);
	if (!tells_root(mount, knows_cgroup_roots))
		mount->root = NULL;
	return true;
}

void mount_table_parse(struct mount_table *table, char *text, bool knows_cgroup_roots)
{
	struct mount mount;

	*table = (struct mount_table){ .text = text, .bytes = strlen(text) };
	for_each_line(line, text) {
		if (parse_line(line, knows_cgroup_roots, &mount))
			APPEND(table->mounts, table->count, mount);
	}
	table->bytes += table->count * sizeof(mount);
}

void mount_table_free(struct mount_table *table)
{
	free(table->mounts);
	free(table->text);
	*table = (struct mount_table){};
}

/* A walk starts in the root itself, and so does not enter what was mounted over that. */
static bool covers_part_of(const struct mount *cover, u32 id)
{
	return cover->parent == id && cover->id != id && *cover->point;
}

/* Whether a walk from the root gets to it: neither it nor any that it is on lies under another. */
static bool is_reachable(const struct mount_table *table, const struct mount *mount)
{
	/* A table that changed while it was read may have a loop. */
	for (size_t steps = 0; steps <= table->count; steps++) {
		const struct mount *parent = NULL;

		for (const struct mount *other = table->mounts;
		     other < table->mounts + table->count; other++) {
			const char *rest;

			if (other->id == mount->parent && other != mount)
				parent = other;
			if (!covers_part_of(other, mount->parent))
				continue;
			rest = path_below(other->point, mount->point);
			if (rest && (*rest || other > mount))
				return false;
		}
		if (!parent || !*mount->point)
			return !parent;
		mount = parent;
	}
	return false;
}

static char *copy_for(struct mount_sites *sites, const char *text)
{
	sites->bytes += sizeof(char *) + strlen(text);
	return must(strdup(text));
}

static void add_site(struct mount_sites *sites, const struct mount_table *table,
		     const struct mount *mount)
{
	struct mount_site site = {
		.root = mount->root ? copy_for(sites, mount->root) : NULL,
		.point = copy_for(sites, mount->point),
		.is_whole = mount->is_whole,
	};

	for (size_t i = 0; i < table->count; i++) {
		if (covers_part_of(&table->mounts[i], mount->id))
			APPEND(site.covers, site.nr_covers,
			       copy_for(sites, table->mounts[i].point));
	}
	APPEND(sites->all, sites->count, site);
}

/* A bind mount comes after its source, which is the one that people know. */
static int best_first(const void *left, const void *right)
{
	const struct mount *a = *(const struct mount *const *)left;
	const struct mount *b = *(const struct mount *const *)right;

	if (a->is_whole != b->is_whole)
		return b->is_whole - a->is_whole;
	if (!a->is_whole && strlen(a->root ?: "") != strlen(b->root ?: ""))
		return compare_u64(strlen(a->root ?: ""), strlen(b->root ?: ""));
	return (a > b) - (a < b);
}

struct mount_sites mount_table_sites(const struct mount_table *table, dev_t device)
{
	const struct mount **chosen = NULL;
	struct mount_sites sites = {};
	size_t count = 0;

	for (size_t i = 0; i < table->count; i++) {
		if (table->mounts[i].device == device)
			APPEND(chosen, count, &table->mounts[i]);
	}
	if (count)
		qsort(chosen, count, sizeof(const struct mount *), best_first);
	/* Each takes several passes over the table. */
	for (size_t i = 0; i < count && i < MAX_SITES; i++) {
		if (is_reachable(table, chosen[i]))
			add_site(&sites, table, chosen[i]);
	}
	free(chosen);
	return sites;
}

void mount_sites_free(struct mount_sites *sites)
{
	for (struct mount_site *site = sites->all; sites->count; site++, sites->count--) {
		while (site->nr_covers)
			free(site->covers[--site->nr_covers]);
		free(site->covers);
		free(site->root);
		free(site->point);
	}
	free(sites->all);
	*sites = (struct mount_sites){};
}

static char *path_in(const struct mount_site *site, const char *rest)
{
	char *path = format_string("%s%s", site->point, *site->point || *rest ? rest : "/");

	for (size_t i = 0; i < site->nr_covers; i++) {
		if (path_below(site->covers[i], path)) {
			free(path);
			return NULL;
		}
	}
	return path;
}

char *mount_sites_path(const struct mount_sites *sites, const char *path, bool is_deleted)
{
	char *found = NULL;

	if (path && !strcmp(path, "/"))
		path = "";
	for (size_t i = 0; !found && i < sites->count; i++) {
		const struct mount_site *site = &sites->all[i];
		const char *rest = !path ? "" : site->root ? path_below(site->root, path) : NULL;

		/* The root of this mount has that name still, so it is another file. */
		if (rest && !(is_deleted && !*rest))
			found = path_in(site, rest);
	}
	return found;
}

/* Some start of @upper leads to its filesystem, and the rest is the start of @path. */
static const char *below_upper(const char *upper, const char *path)
{
	const char *rest = NULL;

	for (upper = strchr(upper, '/'); upper && !rest; upper = strchr(upper + 1, '/'))
		rest = path_below(upper, path);
	return rest;
}

char *mount_table_overlaid(const struct mount_table *table, const char *path)
{
	const struct mount *overlay = NULL;
	const char *inside = NULL;
	struct mount_sites sites;
	bool is_ambiguous = false;
	char *found;

	for (size_t i = 0; i < table->count; i++) {
		const struct mount *mount = &table->mounts[i];
		const char *rest = mount->upper ? below_upper(mount->upper, path) : NULL;

		if (!rest)
			continue;
		is_ambiguous |= overlay && overlay->device != mount->device;
		overlay = mount;
		inside = rest;
	}
	if (!overlay || is_ambiguous)
		return NULL;
	sites = mount_table_sites(table, overlay->device);
	found = mount_sites_path(&sites, inside, false);
	mount_sites_free(&sites);
	return found;
}
