/* SPDX-License-Identifier: GPL-2.0 */
/* The pieces of the screen's sentences. All are interned. */
#ifndef WHY_PHRASES_H
#define WHY_PHRASES_H

#include "util/list.h"
#include "why/findings.h"

/* How much room the screen has. */
struct style {
	size_t name_columns; /* for a path or another name */
	size_t functions; /* innermost ones to give of some code */
	bool is_whole; /* that many of any code, however little it matters */
};

/* To three digits: "1.20 s", "312 ms". */
const char *say_time(u64 ns);
/* "62%", "0.4%" or "under 0.1%". */
const char *say_share(u64 part, u64 whole);
/* "1 task", "3 tasks". */
const char *say_count(u64 count, const char *noun);
/* "a, b and c", with a last element for @more, unless that is 0. It empties @list. */
const char *say_list(struct word_list *list, u64 more, const char *noun);

const char *say_name(const struct style *style, const char *name);
/* "name of object"; either may be NULL. */
const char *say_lock(const struct style *style, const char *name, const char *object);
const char *say_comm(const char *comm);
const char *say_party(const struct party *party);
/* " in f < g < write()" with at most @innermost such as f and g, or nothing. */
const char *say_code(const struct style *style, const struct code *code, size_t innermost);
/* ", from g < h < write()", which leaves out the innermost; or nothing. */
const char *say_callers(const struct style *style, const struct code *code);

#endif /* WHY_PHRASES_H */
