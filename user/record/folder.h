/* SPDX-License-Identifier: GPL-2.0 */
/* Appending to a history's directory, and keeping it within its caps. Any call may block for good. */
#ifndef RECORD_FOLDER_H
#define RECORD_FOLDER_H

#include "formats/day_files.h"

/* So that the cap on size is kept by deleting a small part of the history, and never all of it. */
#define FILES_PER_CAP 8

struct caps {
	u64 bytes;
	u64 age_ns;
};

struct folder {
	const char *path;
	struct caps caps;
	int fd; /* of @file, or -1 */
	struct day_file file;
	u64 trusted_boot_ns; /* the time of day at which the machine started; see trusted_now_ns() */
	u64 confirmed_ns; /* when the clock last agreed with that, since the start */
};

/* Makes the directory if need be, and claims it for as long as the returned file is open. */
int folder_claim(const char *path);

void folder_init(struct folder *folder, const char *path, struct caps caps);
/* @line has its newline. Returns 0, or an errno and leaves nothing of it. */
int folder_append(struct folder *folder, u64 day, const char *line, size_t size);
/* Makes what was appended outlast a crash, and lets another writer have the file. */
void folder_sync(const struct folder *folder);
/* Deletes the files that are too old, and the oldest until @more_bytes fit. */
void folder_prune(struct folder *folder, size_t more_bytes);

#endif /* RECORD_FOLDER_H */
