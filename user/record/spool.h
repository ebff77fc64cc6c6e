/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The way from the recorder to its disk. A write to a frozen filesystem cannot even be killed, so a
 * process of its own does the writing. The pipe to it is the bounded memory: what is in there gets
 * written in the end, even if the recorder has been killed meanwhile. No call here waits for the disk.
 */
#ifndef RECORD_SPOOL_H
#define RECORD_SPOOL_H

#include <poll.h>
#include <sys/types.h>

#include "record/folder.h"

struct spool {
	const char *path;
	int pipe;
	pid_t writer;
	char *unsent; /* the message that the pipe had no room for, or NULL */
	size_t sent; /* of that */
};

/* @claim is from folder_claim(). The pipe takes about @bytes, as far as the kernel allows. */
void spool_open(struct spool *spool, const char *path, int claim, struct caps caps, u64 bytes);
/* Sends what it can of the last message. Returns whether that is gone, so that another can follow. */
bool spool_has_room(struct spool *spool);
/* For poll(): it is ready when that is worth another try. */
struct pollfd spool_pollfd(const struct spool *spool);
/* There must be room. @line has its newline, and is of an interval that began at @begin_ns. */
void spool_line(struct spool *spool, u64 begin_ns, const char *line);
/* For standard error, which may be on that disk too. An empty one only has the caps enforced. */
void spool_note(struct spool *spool, const char *text);
/* Lets the pipe take the last lines, beyond its bound. */
void spool_widen(struct spool *spool);
/* Waits a little for the writer. Returns whether all has been written. */
bool spool_close(struct spool *spool);

#endif /* RECORD_SPOOL_H */
