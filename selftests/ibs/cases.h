/* SPDX-License-Identifier: GPL-2.0 */
/* IBS samples with known meanings, for both the reader's unit tests and the selftests. */
#ifndef SELFTESTS_IBS_CASES_H
#define SELFTESTS_IBS_CASES_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <json-c/json.h>

#define NR_PUBLISHED 12
#define CASE_MAX_REGISTERS 9

struct ibs_case {
	const char *name;
	bool is_fetch;
	unsigned int signature; /* family << 8 | model; 0 for a CPU without errata */
	unsigned int caps;
	unsigned int nr_registers;
	unsigned long long registers[CASE_MAX_REGISTERS];
	const char *expected; /* words such as "load=1 phys_addr=-", where "-" is null */
};

static inline void parse_published(char *names, char *values, struct ibs_case *published)
{
	char *expected;
	size_t size;
	FILE *words = open_memstream(&expected, &size);

	*published = (struct ibs_case){ "published", .is_fetch = *values == 'f' };
	while (names && *names) {
		const char *name = strsep(&names, "\t\n"), *value = strsep(&values, "\t\n");

		if (!strncmp(name, "ibs", 3) && *value != '-')
			published->registers[published->nr_registers++] = strtoull(value, NULL, 16);
		/* These two tell where the sample stood in the mail, and are in no register. */
		if (strcmp(name, "n") && strcmp(name, "cpu"))
			fprintf(words, "%s=%s ", name, value);
	}
	fclose(words);
	published->expected = expected;
}

/* Returns how many it read of the NR_PUBLISHED in published.tsv. */
static inline int read_published(const char *path, struct ibs_case *cases)
{
	char line[1024], *names = NULL;
	FILE *file = fopen(path, "r");
	int count = 0;

	while (file && count < NR_PUBLISHED && fgets(line, sizeof(line), file)) {
		if (*line == '#')
			continue;
		if (names)
			parse_published(strdupa(names), line, &cases[count++]);
		else
			names = strdupa(line);
	}
	if (file)
		fclose(file);
	return count;
}

/* Logs and counts the words of @expected that a JSON object contradicts. */
static inline int count_mismatches(const char *name, const char *expected, json_object *object)
{
	char *rest = strdupa(expected), *value;
	int count = 0;

	while ((value = strtok_r(rest, " ", &rest))) {
		const char *key = strsep(&value, "="), *found = "(missing)";
		json_object *member;

		if (json_object_object_get_ex(object, key, &member))
			found = json_object_get_string(member) ?: "-";
		if (strcmp(value, found)) {
			fprintf(stderr, "# %s: %s is %s, not %s\n", name, key, found, value);
			count++;
		}
	}
	return count;
}

#endif
