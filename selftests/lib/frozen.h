/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Processes that write to one file, on an ext4 of their own that can be frozen under them. It is
 * thawed however the test ends. A call that goes wrong fails the test.
 */
#ifndef SELFTESTS_FROZEN_H
#define SELFTESTS_FROZEN_H

#include <sys/types.h>

#include "known.h"

#define FROZEN_WRITERS 3
#define FROZEN_WRITER_NAME "frozen-writer"
/* Of their waits */
#define FROZEN_TYPE (known_names(KNOWN_PERCPU_READ).type)

/* Zero it to begin with. */
struct frozen {
	pid_t writers[FROZEN_WRITERS];
	pid_t keeper;
	int root;
};

/* Why this kernel cannot do it, or NULL if it can. */
const char *frozen_obstacle(void);
/* Only makes the filesystem, at DISK_ROOT. */
void frozen_mount(struct frozen *frozen);
/* That, and starts the writers, who contend for the file's lock. */
void frozen_start(struct frozen *frozen);
/* Returns once they are all stuck. */
void frozen_freeze(const struct frozen *frozen);
void frozen_thaw(struct frozen *frozen);
/* Thaws, and ends the writers. It does nothing to a zeroed @frozen. */
void frozen_end(struct frozen *frozen);

#endif
