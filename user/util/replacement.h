/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that takes the place of another, or a name that is still free. It comes into being at its
 * first byte, under a temporary name that any exit removes. It gets the mode and owner of the file
 * that it replaces. There is one at a time, and failures set errno.
 */
#ifndef UTIL_REPLACEMENT_H
#define UTIL_REPLACEMENT_H

#include <stdio.h>

#include "util/util.h"

struct replacement;

/* NULL if no file can be made beside @target. @is_private applies if the name is free. */
struct replacement *replacement_new(const char *target, bool is_private);
/* Closing it syncs the file and frees @replacement. */
FILE *replacement_stream(struct replacement *replacement);
bool replacement_has_data(const struct replacement *replacement);
/* The errno of the last write that failed, or 0. */
int replacement_error(const struct replacement *replacement);
/* Gives it its name, unless it has that already. Writing can go on. */
int replacement_publish(struct replacement *replacement);

/* Whether another user may have left @path in a place like /tmp, to be given what we write. */
bool file_is_planted(const char *path);
/* Of the part of @path up to and with its last slash. */
int directory_length(const char *path);

#endif /* UTIL_REPLACEMENT_H */
