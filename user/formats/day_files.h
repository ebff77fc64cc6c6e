/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files of a history's directory. An interval is in that of the day, in UTC, on which it began.
 * A day that is too large for one file goes on in parts.
 */
#ifndef FORMATS_DAY_FILES_H
#define FORMATS_DAY_FILES_H

#include "util/util.h"

#define HISTORY_DIRECTORY "/var/log/lockstat"

struct day_file {
	u64 day; /* since 1970 */
	u64 part; /* from 0 */
};

struct day_files {
	struct day_file *all; /* oldest first */
	size_t count;
	u64 nr_packed; /* left out, as their names go on with such as ".gz" */
};

/* Allocated. */
char *day_file_path(const char *directory, struct day_file file);
/* Fills a new list. Returns 0 or an errno. */
int day_files_list(struct day_files *files, const char *directory);

#endif /* FORMATS_DAY_FILES_H */
