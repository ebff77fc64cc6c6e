// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "util/text.h"
#include "util/transient.h"

struct character {
	size_t length;
	int width; /* negative if it is not printable */
};

struct escape_rules {
	const char *anywhere;
	const char *first;
	bool keep_controls;
};

/* These count as printable, but reorder the text around them. */
static bool is_direction_mark(wchar_t c)
{
	return c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

static struct character next_character(const char *text)
{
	struct character character = { 1, -1 };
	static locale_t utf8;
	mbstate_t state = {};
	locale_t previous;
	size_t length;
	wchar_t wide;

	if (isascii(*text))
		return (struct character){ 1, *text >= ' ' && *text <= '~' ? 1 : -1 };

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	previous = uselocale(utf8);
	length = mbrtowc(&wide, text, strnlen(text, 4), &state);
	if (length <= 4 && !is_direction_mark(wide))
		character = (struct character){ length, wcwidth(wide) };
	uselocale(previous);
	return character;
}

static char *escape(const char *text, struct escape_rules rules)
{
	char *escaped = zalloc(strlen(text) * strlen("\\xNN") + 1), *end = escaped;

	for (const char *at = text; *at;) {
		struct character character = next_character(at);
		bool keep = character.width >= 0 || (rules.keep_controls && (u8)*at < ' ');

		if (strchr(rules.anywhere, *at) || (at == text && strchr(rules.first, *at)))
			keep = false;
		for (; character.length; character.length--, at++) {
			if (keep)
				*end++ = *at;
			else
				end += sprintf(end, "\\x%02x", (u8)*at);
		}
	}
	return escaped;
}

char *text_for_terminal(const char *text)
{
	return escape(text, (struct escape_rules){ "", "", false });
}

char *text_for_csv(const char *text, const char *separator)
{
	char *special = format_string("\"%s", separator);
	char *escaped = escape(text, (struct escape_rules){ special, "=+-@ ", false });

	free(special);
	return escaped;
}

char *text_for_csv_number(const char *text, const char *separator)
{
	return escape(text, (struct escape_rules){ separator, "", false });
}

char *text_for_json(const char *text)
{
	return escape(text, (struct escape_rules){ "", "", true });
}

char *text_unescape(const char *text)
{
	char *plain = zalloc(strlen(text) + 1), *end = plain;

	while (*text) {
		if (!strncmp(text, "\\x", 2) && isxdigit((u8)text[2]) && isxdigit((u8)text[3])) {
			*end++ = strtoul((char[]){ text[2], text[3], 0 }, NULL, 16);
			text += 4;
		} else {
			*end++ = *text++;
		}
	}
	return plain;
}

size_t text_width(const char *escaped)
{
	size_t width = 0;

	while (*escaped) {
		struct character character = next_character(escaped);

		width += character.width;
		escaped += character.length;
	}
	return width;
}

void text_truncate(char *escaped, size_t width)
{
	while (*escaped) {
		struct character character = next_character(escaped);

		if ((size_t)character.width > width)
			break;
		width -= character.width;
		escaped += character.length;
	}
	*escaped = '\0';
}

char *text_from_time(u64 ns)
{
	static const struct {
		u64 ns;
		const char *name;
	} units[] = {
		{ 3600 * NSEC_PER_SEC, "h " }, { 60 * NSEC_PER_SEC, "m " }, { NSEC_PER_SEC, "s " },
		{ NSEC_PER_MSEC, "ms" },       { NSEC_PER_USEC, "us" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (ns >= units[i].ns)
			return format_string("%.2f %s", (double)ns / units[i].ns, units[i].name);
	}
	return format_string("%llu ns", ns);
}

const char *unpadded_time(u64 ns)
{
	char *padded = text_from_time(ns);
	int length = strlen(padded);
	const char *text = transient_format("%.*s", length - (padded[length - 1] == ' '), padded);

	free(padded);
	return text;
}
