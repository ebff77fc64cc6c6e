/* SPDX-License-Identifier: GPL-2.0 */
/* A file that --json wrote, as a source of reports. Whatever is wrong with it is fatal. */
#ifndef SAVED_SAVED_H
#define SAVED_SAVED_H

#include <json.h>

#include "report/report.h"

#define SAVED_MAX_MIB 128
#define SAVED_MAX_DEPTH 16
/* json-c takes about a kilobyte for an object, however short its text. */
#define SAVED_MAX_OBJECTS 4000000

/* Fills a new report from @path, or standard input for "-". The intervals of -I are added up. */
void saved_read(const char *path, struct report *report);
/* What messages call @path. */
const char *saved_name(const char *path);

/* Fills a new report from one result of the file @name. */
void saved_decode(struct json_object *result, const char *name, struct report *report);

#endif /* SAVED_SAVED_H */
