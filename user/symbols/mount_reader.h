/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What /proc tells of mounts. Reading a table, and even closing one, takes namespace_sem and calls
 * into each filesystem, so a deputy does it.
 */
#ifndef SYMBOLS_MOUNT_READER_H
#define SYMBOLS_MOUNT_READER_H

#include "util/deputy.h"

#define MOUNTS_OF_SELF 0

/* These allocate, or give NULL. */
char *mount_reader_table(struct deputy *reader, pid_t pid);
/* The same for all with one mount namespace and root. NULL also if we may not enter that root. */
char *mount_reader_identity(struct deputy *reader, pid_t pid);

#endif /* SYMBOLS_MOUNT_READER_H */
