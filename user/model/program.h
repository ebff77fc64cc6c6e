/* SPDX-License-Identifier: GPL-2.0 */
/* The frames of user stacks. */
#ifndef MODEL_PROGRAM_H
#define MODEL_PROGRAM_H

#include "model/row.h"

/* Interned. @file is NULL if it is not known. */
const struct source_place *location_of(const char *object, const char *file, u32 line);
/* Whether the file at @path is the library of C or of C++, or the loader. */
bool is_system_library(const char *path);
/* The innermost frame of a user stack that is in none of those; NULL if there is none. */
const struct frame *program_frame(const struct stack *user_stack);

#endif /* MODEL_PROGRAM_H */
