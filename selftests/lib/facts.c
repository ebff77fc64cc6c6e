// SPDX-License-Identifier: GPL-2.0
#include "facts.h"
#include "require.h"

#define FACTS "guest/facts"
#define BLANKS " \t\n"

/* The word in @column of the line that begins with @name, or NULL. */
static char *cell(const char *name, int column)
{
	FILE *file = fopen(FACTS, "re");
	char line[256], *rest, *word = NULL;

	REQUIRE(file);
	while (!word && fgets(line, sizeof(line), file)) {
		word = strtok_r(line, BLANKS, &rest);
		if (word && strcmp(word, name))
			word = NULL;
	}
	fclose(file);
	while (word && column--)
		word = strtok_r(NULL, BLANKS, &rest);
	return word ? strdup(word) : NULL;
}

const char *fact(const char *name)
{
	const char *kernel = getenv("LOCKSTAT_KERNEL") ?: "", *heading, *value = NULL;

	for (int column = 1; !value && (heading = cell("kernel", column)); column++)
		if (!strcmp(heading, kernel))
			value = cell(name, column);
	if (!value) {
		fprintf(stderr, "# " FACTS " has no %s for LOCKSTAT_KERNEL=%s\n", name, kernel);
		abort();
	}
	return value;
}

bool kernel_has(const char *name)
{
	const char *value = fact(name);

	REQUIRE(!strcmp(value, "yes") || !strcmp(value, "no"));
	return !strcmp(value, "yes");
}

static bool shows_hypervisor(void)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	char word[64];
	bool found = false;

	REQUIRE(file);
	while (!found && fscanf(file, "%63s", word) == 1)
		found = !strcmp(word, "hypervisor");
	fclose(file);
	return found;
}

bool spinlocks_queue(void)
{
	return kernel_has("queues_as_guest") || !shows_hypervisor();
}
