// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "formats/lines.h"
#include "formats/scan.h"

#define CHUNK_BYTES (128 << 10)
/* Within a text, its quotes would be escaped. */
#define RESULT_START "{\"format\":"
#define CONTINUATIONS " \t\r\n}"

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
	lines->buffer[lines->end] = '\0';
	return size;
}

/* Returns the length up to the next line that is no continuation, or up to the end. */
static size_t find_line_end(struct lines *lines, size_t *nr_newlines)
{
	size_t length = 0;

	do {
		const char *start = lines->buffer + lines->next, *newline;
		size_t known = lines->end - lines->next;

		/* A newline counts only once the byte after it is known. */
		while (length + 1 < known) {
			newline = memchr(start + length, '\n', known - 1 - length);
			length = newline ? (size_t)(newline + 1 - start) : known - 1;
			if (!newline)
				break;
			++*nr_newlines;
			if (!newline[1] || !strchr(CONTINUATIONS, newline[1]))
				return length;
		}
	} while (read_more(lines));
	return lines->end - lines->next;
}

bool lines_next(struct lines *lines)
{
	bool is_whole = lines->next == lines->line_end;
	size_t nr_newlines = 0;
	const char *another;

	if (lines->text)
		lines->text[lines->size] = lines->covered;
	lines->text = NULL;
	if (is_whole) {
		size_t length;

		if (lines->next == lines->end && !read_more(lines)) {
			lines->line_end = lines->next;
			return false;
		}
		length = find_line_end(lines, &nr_newlines);
		lines->line_end = lines->next + length;
	}
	lines->text = lines->buffer + lines->next;
	lines->size = lines->line_end - lines->next;
	another = memmem(lines->text + 1, lines->size - 1, RESULT_START, strlen(RESULT_START));
	if (another)
		lines->size = another - lines->text;
	if (another || !is_whole)
		nr_newlines = count_bytes(lines->text, lines->text + lines->size, '\n');
	lines->number = lines->nr_lines + 1;
	lines->nr_lines += nr_newlines;
	lines->next += lines->size;

	lines->covered = lines->text[lines->size];
	lines->text[lines->size] = '\0';
	return true;
}

void lines_skip_to_tail(struct lines *lines, long bytes)
{
	lines->is_tail = !fseek(lines->file, -bytes, SEEK_END);
	if (lines->is_tail)
		lines_next(lines);
}

u64 lines_peek(const struct lines *lines, const char *name)
{
	const char *at = memmem(lines->text, lines->size, name, strlen(name));
	char *end;
	u64 value;

	if (!at)
		return 0;
	value = strtoull(at + strlen(name), &end, 10);
	return *end == ',' && value <= INT64_MAX ? value : 0;
}

off_t lines_offset(const struct lines *lines)
{
	return ftello(lines->file) - (off_t)(lines->end - lines->next);
}

void lines_close(struct lines *lines)
{
	fclose(lines->file);
	free(lines->buffer);
}
