/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The text of a saved file, handed to json-c in small pieces: its objects take up to a kilobyte
 * for two bytes of text. Whatever is wrong with the text is fatal, unless it just ends too soon.
 */
#ifndef FORMATS_SCAN_H
#define FORMATS_SCAN_H

#include <json.h>

#include "util/util.h"

#define SAVED_MAX_MIB 128

struct scanner {
	const char *name; /* of the file */
	const char *text, *end; /* terminated */
	const char *at; /* after the latest result */
	const char *next_row; /* of the latest result; NULL after the last */
	struct json_object *head, *row; /* the latest of each, which it owns */
	size_t lines_before; /* the text, in the file */
};

/* @text is terminated, and may be changed: no integer that is parsed from it has been clamped. */
struct scanner scan_begin(const char *name, char *text, size_t size);
/* Moves to the next result, if there is one. */
bool scan_has_more(struct scanner *scanner);
/* Its members, with "rows" left empty; NULL if the text ends within it. */
struct json_object *scan_result(struct scanner *scanner);
/* Returns false after the result's last row. */
bool scan_row(struct scanner *scanner, struct json_object **row);
void scan_end(struct scanner *scanner);

size_t count_bytes(const char *from, const char *end, char byte);

#endif /* FORMATS_SCAN_H */
