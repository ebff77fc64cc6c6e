// SPDX-License-Identifier: GPL-2.0
/* A small library to unwind. Each function notes the line of its call, as the compiler counts it. */
#include "tests/specimen.h"

#define NOTED(line, call) ((line) = __LINE__, call)

long guard[5] __asm__(GUARD_SYMBOL);

/* What follows each call keeps that from becoming a jump. */
int method(struct visit *visit) __asm__(METHOD_SYMBOL);
__attribute__((noinline)) int method(struct visit *visit)
{
	return NOTED(visit->method_line, visit->visitor(visit)) + 1;
}

static inline __attribute__((always_inline)) int inner_wrapper(struct visit *visit)
{
	return method(visit) + 2;
}

static inline __attribute__((always_inline)) int outer_wrapper(struct visit *visit)
{
	return inner_wrapper(visit) + 3;
}

/* Only the full symbol table has it. */
static __attribute__((noinline, used)) int hidden(struct visit *visit)
{
	visit->in_enter = __builtin_return_address(0);
	return NOTED(visit->hidden_line, outer_wrapper(visit)) + 4;
}

/* The array makes it the one function whose caller is found through the frame pointer. */
int enter(struct visit *visit)
{
	volatile char array[visit->array_size];

	array[0] = 5;
	visit->frame = __builtin_frame_address(0);
	return NOTED(visit->enter_line, hidden(visit)) + array[0];
}
