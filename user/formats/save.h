/* SPDX-License-Identifier: GPL-2.0 */
/* From a result to JSON. formats/load.c is the inverse. */
#ifndef FORMATS_SAVE_H
#define FORMATS_SAVE_H

#include "formats/json.h"
#include "model/result.h"

/* A new object with what a result says of its machine and capture: all but keys and rows. */
struct json_object *json_from_summary(const struct result *result);
/* With its first @nr_rows rows. */
void result_save(FILE *out, const struct result *result, size_t nr_rows);

#endif /* FORMATS_SAVE_H */
