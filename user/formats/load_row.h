/* SPDX-License-Identifier: GPL-2.0 */
/* The members of a saved row, or of anything else that has keys. Whatever is wrong is fatal. */
#ifndef FORMATS_LOAD_ROW_H
#define FORMATS_LOAD_ROW_H

#include "formats/node.h"
#include "model/keys.h"

/* Sets the parts of @row that @keys bring. */
void get_row_keys(const struct node *node, struct row *row, u32 keys);
struct stack get_stack(const struct node *node, const char *name);
/* Without blame or spinning. */
struct stats get_stats(const struct node *node);

#endif /* FORMATS_LOAD_ROW_H */
