/* SPDX-License-Identifier: GPL-2.0 */
/* The standing capture's totals by the names of its locks, which no folding lowers. */
#ifndef CAPTURE_BY_NAME_H
#define CAPTURE_BY_NAME_H

#include "model/result.h"

/*
 * Fills a new result by KEY_NAME, not yet regrouped, whose rows have only counts and total times.
 * Its other rows are the waits whose names found no room. Returns false, and leaves it empty, if
 * the module is one that keeps no such totals.
 */
bool capture_read_by_name(struct result *result);

#endif /* CAPTURE_BY_NAME_H */
