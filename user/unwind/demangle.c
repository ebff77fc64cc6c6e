// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "unwind/demangle.h"
#include "util/util.h"

/* The libstdc++ of GCC 8 takes a hundred bytes of stack for each byte of a symbol. */
#define MAX_NAME 4096

/* Of libstdc++, whose header is not for C. */
char *cxa_demangle(const char *name, char *buffer, size_t *size,
		   int *status) __asm__("__cxa_demangle");

char *demangled(const char *symbol)
{
	char *name = format_string("%.*s", (int)min_u64(strcspn(symbol, "@"), MAX_NAME), symbol);
	/* It would take a variable called "i" for the type int. */
	char *plain = strncmp(name, "_Z", 2) ? NULL : cxa_demangle(name, NULL, NULL, NULL);

	if (!plain)
		return name;
	free(name);
	plain[strnlen(plain, MAX_NAME)] = '\0';
	return plain;
}
