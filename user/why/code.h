/* SPDX-License-Identifier: GPL-2.0 */
/* From stacks to the few functions that tell a person what a task was about. */
#ifndef WHY_CODE_H
#define WHY_CODE_H

#include "why/clue.h"
#include "why/findings.h"

/*
 * Without offsets, and without the ways into the kernel and into the scheduler. A system call or a
 * fault comes last, as "write()" or "a page fault". Of a user stack, only the program's own.
 */
struct path path_of(const struct stack *stack);

/* The same for a @kernel stack, with the program's function from the @user stack below it. */
struct path path_above(const struct stack *kernel, const struct stack *user);

/* Without a wrapper such as rtnl_unlock(), which any holder would end with. */
struct path path_past_unlock(struct path path);

/* The system call with which it ends, or NULL. */
const char *path_call(struct path path);

/* NULL if it is empty. */
static inline const char *path_start(struct path path)
{
	return path.depth ? path.functions[0] : NULL;
}

/* What most of the paths of @pile share. @taker is NULL, or a function that takes the lock. */
struct code code_of(struct pile pile, const char *taker);
/* The program's function that most of them have, or NULL. */
const char *program_of(struct pile pile);
/* What nearly all of them do. */
struct code common_code_of(struct pile pile);

#endif /* WHY_CODE_H */
