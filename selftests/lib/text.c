// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <regex.h>
#include <sys/stat.h>

#include "text.h"

static void log_lines(const char *title, const char *text)
{
	char *rest = strdup(text);

	fprintf(stderr, "# %s:\n", title);
	while (rest)
		fprintf(stderr, "#   |%s\n", strsep(&rest, "\n"));
}

bool text_matches(const char *text, const char *format, ...)
{
	char *pattern = FORMATTED(format);
	regex_t regex;

	REQUIRE(!regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB));
	if (!regexec(&regex, text, 0, NULL, 0))
		return true;
	log_lines("no match of", pattern);
	log_lines("in", text);
	return false;
}

int text_count(const char *text, char character)
{
	int count = 0;

	for (; *text; text++)
		count += *text == character;
	return count;
}

off_t text_size(int fd)
{
	struct stat status;

	REQUIRE(!fstat(fd, &status));
	return status.st_size;
}

char *text_read(int fd)
{
	FILE *file = fdopen(fd, "r");
	char *text = NULL;
	size_t size;

	REQUIRE(file);
	rewind(file);
	if (getdelim(&text, &size, '\0', file) < 0)
		text = strdup("");
	fclose(file);
	return text;
}

void text_write(const char *path, const char *format, ...)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	char *text = FORMATTED(format);

	REQUIRE(fd >= 0 && write(fd, text, strlen(text)) == strlen(text));
	close(fd);
}
