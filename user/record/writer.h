/* SPDX-License-Identifier: GPL-2.0 */
/* The process at the far end of a spool. */
#ifndef RECORD_WRITER_H
#define RECORD_WRITER_H

#include "record/folder.h"

/* A message is one line: this and a note, or the number of a day and a line for its file. */
#define WRITER_NOTE '#'

/* Returns the exit status, once @pipe has ended. */
int writer_run(int pipe, const char *path, struct caps caps);

#endif /* RECORD_WRITER_H */
