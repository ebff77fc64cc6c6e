/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names come from whoever created the thread or cgroup, and are any bytes. These functions return
 * an allocated copy that is valid UTF-8, with \xNN for each byte that the destination could take
 * for something other than text.
 */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include "util/util.h"

char *text_for_terminal(const char *text);
/* Also escapes quotes, the separator's characters, and what would start a formula. */
char *text_for_csv(const char *text, const char *separator);
/* Escapes only the separator's characters: in a number, a minus sign starts no formula. */
char *text_for_csv_number(const char *text, const char *separator);
/* Leaves the ASCII control characters, for a writer that has its own notation for them. */
char *text_for_json(const char *text);
char *text_unescape(const char *text);

/* How many columns an escaped text takes. */
size_t text_width(const char *escaped);
/* Cuts it to at most @width columns. */
void text_truncate(char *escaped, size_t width);

/* As perf shows a time: "731.43 ms", "1.32 s " or "379 ns". */
char *text_from_time(u64 ns);
/* The same for a sentence, with no space after the unit. It is transient. */
const char *unpadded_time(u64 ns);

#endif /* UTIL_TEXT_H */
