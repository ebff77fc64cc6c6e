/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_TEXT_H
#define SELFTESTS_TEXT_H

#include <stdarg.h>
#include <stdbool.h>

#include "require.h"

#define __printf(string, first) __attribute__((format(printf, string, first)))

/* The text that the enclosing function's variable arguments make. */
#define FORMATTED(format)                                          \
	({                                                         \
		va_list list;                                      \
		char *formatted;                                   \
		va_start(list, format);                            \
		REQUIRE(vasprintf(&formatted, format, list) >= 0); \
		va_end(list);                                      \
		formatted;                                         \
	})

/*
 * Whether @text holds a match of the extended regular expression that the format makes; if not,
 * both are logged. ^ and $ match at each line, \` and \' at the ends of the text.
 */
__printf(2, 3) bool text_matches(const char *text, const char *format, ...);
int text_count(const char *text, char character);

off_t text_size(int fd);
/* All of a file, which is then closed. */
char *text_read(int fd);
__printf(2, 3) void text_write(const char *path, const char *format, ...);

#endif
