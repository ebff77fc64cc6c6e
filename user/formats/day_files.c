// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "formats/day_files.h"

#define STEM "lockstat-%Y-%m-%d"
#define SECONDS_PER_DAY (NSEC_PER_DAY / NSEC_PER_SEC)

static char *name_of(struct day_file file)
{
	time_t midnight = file.day * SECONDS_PER_DAY;
	char stem[sizeof("lockstat-10000-01-01")];

	strftime(stem, sizeof(stem), STEM, gmtime(&midnight));
	return file.part ? format_string("%s.%llu.json", stem, file.part) :
			   format_string("%s.json", stem);
}

char *day_file_path(const char *directory, struct day_file file)
{
	char *name = name_of(file), *path = format_string("%s/%s", directory, name);

	free(name);
	return path;
}

static bool is_packers_suffix(const char *text)
{
	static const char *const suffixes[] = { ".gz", ".xz", ".zst", ".bz2", ".lz4" };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (!strcmp(text, suffixes[i]))
			return true;
	}
	return false;
}

/* A name counts only if it is spelt as ours would be, since the recorder deletes such files. */
static void consider(struct day_files *files, const char *name)
{
	struct tm date = {};
	const char *rest = strptime(name, STEM, &date);
	struct day_file file;
	char *own;

	if (!rest || *rest != '.' || timegm(&date) < 0)
		return;
	file = (struct day_file){ timegm(&date) / SECONDS_PER_DAY, strtoull(rest + 1, NULL, 10) };
	own = name_of(file);
	if (!strcmp(name, own))
		APPEND(files->all, files->count, file);
	else if (!strncmp(name, own, strlen(own)) && is_packers_suffix(name + strlen(own)))
		files->nr_packed++;
	free(own);
}

static int oldest_first(const void *left, const void *right)
{
	const struct day_file *a = left, *b = right;

	return compare_u64(a->day, b->day) ?: compare_u64(a->part, b->part);
}

int day_files_list(struct day_files *files, const char *directory)
{
	DIR *entries = opendir(directory);
	const struct dirent *entry;

	*files = (struct day_files){};
	if (!entries)
		return errno;
	while ((entry = readdir(entries)))
		consider(files, entry->d_name);
	closedir(entries);
	if (files->count)
		qsort(files->all, files->count, sizeof(*files->all), oldest_first);
	return 0;
}
