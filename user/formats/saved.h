/* SPDX-License-Identifier: GPL-2.0 */
/* A file that --json wrote, as a source of results. Whatever is wrong with it is fatal. */
#ifndef FORMATS_SAVED_H
#define FORMATS_SAVED_H

#include "formats/scan.h"
#include "model/result.h"

#define SAVED_MAX_MIB 128
#define SAVED_MAX_DEPTH 16
#define SAVED_MAX_OBJECTS 4000000
/* In one row, or outside the rows of a result. The longest row that we write has about 600. */
#define SAVED_MAX_VALUES 4096

/* Fills a new result from @path, or standard input for "-". The intervals of -I are added up. */
void saved_read(const char *path, struct result *result);
/* What messages call @path. */
const char *saved_name(const char *path);

/* Fills a new result from the @head that @scanner has just given, and from its rows. */
void saved_decode(struct json_object *head, struct scanner *scanner, struct result *result);

#endif /* FORMATS_SAVED_H */
