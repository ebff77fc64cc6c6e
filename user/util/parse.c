// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <lockstat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/parse.h"

#define MAX_TIME_DAYS 36500

const char *with_option(const char *text, const char *option, const char *value)
{
	return *value ? intern_format("%s%s%s %s", text, *text ? " " : "", option, value) : text;
}

bool read_number(const char *text, int base, u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, base);
	return isxdigit((u8)*text) && !*end && !errno;
}

u64 parse_number(const char *option, const char *text, u64 min, u64 max)
{
	u64 value;

	if (!read_number(text, 10, &value) || value < min || value > max)
		usage_error("%s takes a number from %llu to %llu, not '%s'", option, min, max,
			    text);
	return value;
}

static const struct {
	const char *name;
	u64 ns;
} units[] = {
	{ "ns", 1 },	       { "us", NSEC_PER_USEC },	   { "ms", NSEC_PER_MSEC },
	{ "s", NSEC_PER_SEC }, { "m", 60 * NSEC_PER_SEC }, { "h", 3600 * NSEC_PER_SEC },
};

static u64 time_unit(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!strcmp(name, units[i].name))
			return units[i].ns;
	}
	return 0;
}

const char *time_as_typed(u64 ns)
{
	size_t i = ARRAY_SIZE(units) - 1;

	while (ns % units[i].ns)
		i--;
	return intern_format("%llu%s", ns / units[i].ns, units[i].name);
}

u64 parse_time(const char *option, const char *text, u64 bare_unit_ns)
{
	char *end;
	double value = strtod(text, &end);
	u64 unit = *end ? time_unit(end) : bare_unit_ns;

	if (end == text || end != text + strspn(text, "0123456789.") || !unit)
		usage_error("%s takes a time such as 2.5s or 100us (ns, us, ms, s, m, h), not '%s'",
			    option, text);
	if (value * unit > NSEC_PER_SEC * 86400 * MAX_TIME_DAYS)
		usage_error("%s takes at most %d days, not '%s'", option, MAX_TIME_DAYS, text);
	return llround(value * unit);
}

u64 parse_size(const char *option, const char *text, u64 min, u64 max)
{
	static const char prefixes[] = "KMGT";
	char *end;
	double value = strtod(text, &end);
	bool is_number = end > text && end == text + strspn(text, "0123456789.");
	const char *prefix = *end ? strchr(prefixes, toupper((u8)*end)) : NULL;

	if (prefix) {
		value = ldexp(value, 10 * (prefix - prefixes + 1));
		end += 1 + (end[1] == 'i');
	}
	if (!is_number || (*end && strcmp(end, "B") != 0) || value < min || value > max)
		usage_error("%s takes a size such as 500M, from %lluK to %lluM, not '%s'", option,
			    min >> 10, max >> 20, text);
	return value;
}

static void check_room(const char *option, size_t count)
{
	if (count >= LOCKSTAT_MAX_LIST)
		usage_error("%s takes at most %d elements", option, LOCKSTAT_MAX_LIST);
}

void parse_words(const char *option, const char *text, struct word_list *list)
{
	const char *word = text;

	do {
		int length;

		word += strspn(word, " \t");
		length = strcspn(word, ",");
		if (!length)
			usage_error("%s has an empty element in '%s'", option, text);
		check_room(option, list->count);
		APPEND(list->words, list->count, intern_format("%.*s", length, word));
		word += length;
	} while (*word++);
}

static void add_id(const char *option, u32 id, struct id_list *list)
{
	check_room(option, list->count);
	APPEND(list->ids, list->count, id);
}

void parse_task_ids(const char *option, const char *text, struct id_list *list)
{
	struct word_list ids = {};

	parse_words(option, text, &ids);
	for (size_t i = 0; i < ids.count; i++) {
		if (strpbrk(ids.words[i], "\n "))
			usage_error("%s takes ids between commas, as from 'pgrep -d,', not '%s'",
				    option, text);
		add_id(option, parse_number(option, ids.words[i], 1, INT_MAX), list);
	}
	free(ids.words);
}

static void parse_cpu_range(const char *option, const char *text, struct id_list *list)
{
	char *from = must(strdup(text)), *to = strchr(from, '-');
	u64 first, last;

	if (to)
		*to++ = '\0';
	if (!read_number(from, 10, &first) || !read_number(to ?: from, 10, &last) || first > last)
		usage_error("%s takes CPUs such as 0,2-5, not '%s'", option, text);
	if (last >= LOCKSTAT_MAX_LIST)
		usage_error("%s: there is no CPU %llu", option, last);
	while (first <= last)
		add_id(option, first++, list);
	free(from);
}

void parse_cpus(const char *option, const char *text, struct id_list *list)
{
	struct word_list ranges = {};

	parse_words(option, text, &ranges);
	for (size_t i = 0; i < ranges.count; i++)
		parse_cpu_range(option, ranges.words[i], list);
	free(ranges.words);
}
