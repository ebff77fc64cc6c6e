// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "formats/lines.h"
#include "formats/scan.h"

#define CHUNK_BYTES (128 << 10)

/* Returns false at the end of the file. */
static bool read_more(struct lines *lines)
{
	size_t kept = lines->end - lines->next, size;

	if (kept > (size_t)SAVED_MAX_MIB << 20)
		die("%s has a result that is larger than the limit of %d MiB", lines->name,
		    SAVED_MAX_MIB);
	if (kept && lines->next)
		memmove(lines->buffer, lines->buffer + lines->next, kept);
	if (kept + CHUNK_BYTES > lines->room) {
		lines->room = kept + kept / 2 + CHUNK_BYTES;
		lines->buffer = must(realloc(lines->buffer, lines->room + 1));
	}
	size = fread(lines->buffer + kept, 1, CHUNK_BYTES, lines->file);
	if (ferror(lines->file))
		die("cannot read %s: %s", lines->name, strerror(errno));
	lines->next = 0;
	lines->end = kept + size;
	return size;
}

/* Returns the length up to the newline before the next result, or up to the end. */
static size_t find_end(struct lines *lines)
{
	size_t length = 0;

	do {
		const char *start = lines->buffer + lines->next, *newline;
		size_t known = lines->end - lines->next;

		/* A newline counts only once the byte after it is known. */
		for (; length + 1 < known; length++) {
			newline = memchr(start + length, '\n', known - 1 - length);
			length = newline ? (size_t)(newline - start) : known - 1;
			if (!newline)
				break;
			lines->nr_lines++;
			if (newline[1] == '{')
				return length;
		}
	} while (read_more(lines));
	return lines->end - lines->next;
}

bool lines_next(struct lines *lines)
{
	if (lines->next == lines->end && !read_more(lines))
		return false;
	lines->number = lines->nr_lines + 1;
	lines->size = find_end(lines);
	lines->text = lines->buffer + lines->next;
	lines->text[lines->size] = '\0';
	lines->next = min_u64(lines->next + lines->size + 1, lines->end);
	return true;
}

u64 lines_peek(const struct lines *lines, const char *name)
{
	const char *at = memmem(lines->text, lines->size, name, strlen(name));
	char *end;
	u64 value;

	if (!at)
		return 0;
	value = strtoull(at + strlen(name), &end, 10);
	return *end == ',' ? value : 0;
}

void lines_close(struct lines *lines)
{
	fclose(lines->file);
	free(lines->buffer);
}
