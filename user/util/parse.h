/* SPDX-License-Identifier: GPL-2.0 */
/* Parsers of option values. A bad value is a usage error that names @option. */
#ifndef UTIL_PARSE_H
#define UTIL_PARSE_H

#include "util/list.h"

/* @text, followed by @option and its @value unless that is empty. */
const char *with_option(const char *text, const char *option, const char *value);

/* Whether all of @text is a number in @base, without sign or space. */
bool read_number(const char *text, int base, u64 *value);

u64 parse_number(const char *option, const char *text, u64 min, u64 max);
/* "1.5ms" and the like, in nanoseconds. A bare number counts in units of @bare_unit_ns. */
u64 parse_time(const char *option, const char *text, u64 bare_unit_ns);
/* Bytes, or with K, M, G or T as powers of 1024. Both limits are whole KiB. */
u64 parse_size(const char *option, const char *text, u64 min, u64 max);
/* The exact inverse of parse_time(); interned. */
const char *time_as_typed(u64 ns);

/* These add to @list from a text of elements between commas. */
void parse_words(const char *option, const char *text, struct word_list *list);
void parse_task_ids(const char *option, const char *text, struct id_list *list);
void parse_cpus(const char *option, const char *text, struct id_list *list);

#endif /* UTIL_PARSE_H */
