/* SPDX-License-Identifier: GPL-2.0 */
/* The text of a mountinfo file, and the paths that its mounts give to the files of a device. */
#ifndef SYMBOLS_MOUNT_TABLE_H
#define SYMBOLS_MOUNT_TABLE_H

#include <sys/types.h>

#include "util/util.h"

/* In @root and @point the topmost directory is "", so that a path can follow either. */
struct mount {
	u32 id;
	u32 parent;
	dev_t device;
	const char *root; /* what it shows of its filesystem; NULL if that is not known */
	const char *point;
	const char *type;
	const char *upper; /* an overlay's upper directory, as whoever mounted it wrote that */
	const char *controllers; /* of cgroup v1: all the options, those and its name among them */
	bool is_whole; /* a filesystem or a subvolume, and no part of one */
};

struct mount_table {
	struct mount *mounts;
	size_t count;
	char *text;
	size_t bytes;
};

/* One mount that can be reached. */
struct mount_site {
	char *root;
	char *point;
	bool is_whole;
	char **covers; /* the points of the mounts on it */
	size_t nr_covers;
};

/* All that a table has on one device, the best first. It can outlast the table. */
struct mount_sites {
	struct mount_site *all;
	size_t count;
	size_t bytes;
};

/* What follows @directory in @path, which is empty or begins with a slash; or NULL. */
const char *path_below(const char *directory, const char *path);

/*
 * Takes over the allocated @text. A line that makes no sense is left out. The kernel gives the
 * root of a cgroup mount from that of the reader's cgroup namespace, hence @knows_cgroup_roots.
 */
void mount_table_parse(struct mount_table *table, char *text, bool knows_cgroup_roots);
void mount_table_free(struct mount_table *table);
/* Where an overlay shows the file, if @path leads into its upper directory; allocated, or NULL. */
char *mount_table_overlaid(const struct mount_table *table, const char *path);

struct mount_sites mount_table_sites(const struct mount_table *table, dev_t device);
void mount_sites_free(struct mount_sites *sites);
/*
 * Where the file is that has @path in its filesystem, or with NULL the filesystem. Allocated, or
 * NULL if no mount shows it.
 */
char *mount_sites_path(const struct mount_sites *sites, const char *path, bool is_deleted);

#endif /* SYMBOLS_MOUNT_TABLE_H */
