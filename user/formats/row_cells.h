/* SPDX-License-Identifier: GPL-2.0 */
/* A row's keys and figures as cells. */
#ifndef FORMATS_ROW_CELLS_H
#define FORMATS_ROW_CELLS_H

#include "formats/sheet.h"
#include "model/keys.h"

/* For the headings of a sheet of rows. */
extern const struct row blank_row;

void line_add_field(struct line *line, const struct field *field, u64 value);
/* The same from a row's figures, with what is unknown or only a lower bound marked as such. */
void line_add_figure(struct line *line, const struct stats *stats, enum field_id field);
/* For CSV, whose figures stay numbers: a column that tells whether the spin is a lower bound. */
void line_add_spin_bound(struct line *line, const char *heading, const struct stats *stats);
/* For the end of a table's line: a few words, if the owner is not known to have held the lock. */
void line_add_basis(struct line *line, const struct row *row);
/* For a table of these rows: a lock brings the column of KEY_OBJECT if any of them has one. */
u32 keys_with_objects(u32 keys, const struct row *rows, size_t count);
void line_add_keys(struct line *line, const struct row *row, u32 keys);
/* The same without addresses and task ids, for a row that has only its stable names. */
void line_add_names(struct line *line, const struct row *row, u32 keys);
/* The member "keys", which says what the cells of a row are. */
void json_add_keys(struct json_object *object, u32 keys);

/* For a history: an array of the symbols alone, and that in place of each stack of a @line. */
struct json_object *stack_symbols(const struct stack *stack);
void line_shorten_stacks(struct line *line);

#endif /* FORMATS_ROW_CELLS_H */
