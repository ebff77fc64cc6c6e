/* SPDX-License-Identifier: GPL-2.0 */
/* Why a result has an other row, and what would do away with it. */
#ifndef RENDER_FOLDING_H
#define RENDER_FOLDING_H

#include "model/result.h"

/* Says so on standard error, if an arranged @result has one. */
void render_folding(const struct result *result);

/* These are transient. The first is as in "16384 rows by lock and whole stack". */
const char *folding_table_text(const struct lockstat_table_config *table);
/* For a table of @rows that had no room for @more_keys, and for which -M can be @most_rows. */
const char *folding_cure(u32 rows, u64 more_keys, u32 most_rows);
/* At worst each folded wait had a key of its own, and by owner one for each of its holders. */
u64 folding_most_keys(const struct lockstat_table_config *table, const struct row *other);

#endif /* RENDER_FOLDING_H */
