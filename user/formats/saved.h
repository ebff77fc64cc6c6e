/* SPDX-License-Identifier: GPL-2.0 */
/* A file that --json wrote, as a source of results. Whatever is wrong with it is fatal. */
#ifndef FORMATS_SAVED_H
#define FORMATS_SAVED_H

#include <json.h>

#include "formats/history.h"
#include "formats/scan.h"

#define SAVED_MAX_OBJECTS 4000000

/* Fills a new result. The intervals of -I, or of a history, are added up. */
void saved_read(struct selection selection, struct result *result);
/*
 * The same with all that a history adds, and NULL. But of a file of "why", if it @takes_findings,
 * it returns the object, for the caller to put.
 */
struct json_object *saved_read_any(struct selection selection, struct interval *sum,
				   bool takes_findings);

#endif /* FORMATS_SAVED_H */
