/* SPDX-License-Identifier: GPL-2.0 */
/* Basic types, messages to the user, and allocation that exits when it fails. */
#ifndef UTIL_UTIL_H
#define UTIL_UTIL_H

#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef __u8 u8;
typedef __u32 u32;
typedef __u64 u64;

#define __printf(string, first) __attribute__((format(printf, string, first)))
#define __noreturn __attribute__((noreturn))

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif
#define BIT(n) (1U << (n))

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL
#define NSEC_PER_DAY (24 * 3600 * NSEC_PER_SEC)

#define PROGRAM "lockstat-read"
#define EXIT_USAGE 2
#define EXIT_SIGNAL_BASE 128

/* Each prints one line on standard error, escaped, so arguments may hold any text. */
__printf(1, 2) void note(const char *format, ...);
__printf(1, 2) __noreturn void die(const char *format, ...);
__printf(1, 2) __noreturn void usage_error(const char *format, ...);
/* If set, they call it first. It lets a full-screen view get out of the way. */
extern void (*before_message)(void);
/* Runs @step. If that calls die(), it ends there, and this returns the message to be freed. */
char *attempt(void (*step)(void *context), void *context);

void *must(void *allocated);
void *zalloc(size_t size);
__printf(1, 2) char *format_string(const char *format, ...);
__printf(1, 0) char *format_arguments(const char *format, va_list arguments);

/* In a variadic function: its arguments, formatted into an allocated string. */
#define FORMAT_REST(format)                                 \
	({                                                  \
		va_list rest;                               \
		char *formatted;                            \
		va_start(rest, format);                     \
		formatted = format_arguments(format, rest); \
		va_end(rest);                               \
		formatted;                                  \
	})

/* What the statement prints to the stream @out, as an allocated string. */
#define PRINTED(out, ...)                                                    \
	({                                                                   \
		size_t printed_size;                                         \
		char *printed;                                               \
		FILE *(out) = must(open_memstream(&printed, &printed_size)); \
		__VA_ARGS__;                                                 \
		(char *)must(fclose(out) ? NULL : printed);                  \
	})

/* Makes room for element @count of an array that only this function has allocated. */
void *array_grow(void *array, size_t count, size_t element_size);

#define APPEND(array, count, ...)                                     \
	({                                                            \
		(array) = array_grow(array, count, sizeof(*(array))); \
		(array)[count] = (__VA_ARGS__);                       \
		(count)++;                                            \
	})

/* The element of a tsearch() tree that equals @key. If there is none, adds an allocated copy. */
void *tree_get(void **tree, const void *key, size_t size,
	       int (*compare)(const void *, const void *));
/* Likewise, but it gives NULL if there is none. */
void *tree_find(void *const *tree, const void *key, int (*compare)(const void *, const void *));
/* For sorting and searching structs by their first member. */
int compare_leading_u64(const void *a, const void *b);
int compare_leading_pointer(const void *a, const void *b);
/* Frees a tree, but not its elements. */
void tree_forget(void *tree);

/* The one copy of these contents, which lasts until exit. See also util/transient.h. */
const void *intern_bytes(const void *bytes, size_t size);
const char *intern(const char *string);
__printf(1, 2) const char *intern_format(const char *format, ...);

/* Cuts @text, which may be NULL, into its lines. */
#define for_each_line(line, text) \
	for (char *unread = (text), *(line); ((line) = strsep(&unread, "\n"));)

u64 monotonic_ns(void);
/* Since 1970. */
u64 realtime_ns(void);
/* Since the machine started, suspensions included. */
u64 uptime_ns(void);

static inline u64 min_u64(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 max_u64(u64 a, u64 b)
{
	return a > b ? a : b;
}

static inline int compare_u64(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

#endif /* UTIL_UTIL_H */
