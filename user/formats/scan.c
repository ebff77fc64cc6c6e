// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "formats/scan.h"
#include "util/transient.h"

#define SAVED_MAX_DEPTH 16
/* In one row, or outside the rows of a result. We write up to about 600, or with why 6500. */
#define SAVED_MAX_VALUES 8192

#define WHITE_SPACE " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define DIGITS "0123456789"
#define INT64_MAX_DIGITS "9223372036854775807"
#define JSON_C_BYTES_PER_VALUE 1024
/* Enough of something else to tell whether it is JSON at all. */
#define FOREIGN_BYTES 256

/* A name or a value. */
struct piece {
	const char *start;
	const char *stop; /* at the ':', ',' or bracket after it, or at the end of the text */
	size_t nr_values; /* at least as many as it holds */
};

size_t count_bytes(const char *from, const char *end, char byte)
{
	size_t count = 0;

	while (from < end)
		count += *from++ == byte;
	return count;
}

static const char *skip_space(const char *at)
{
	return at + strspn(at, WHITE_SPACE);
}

static size_t line_at(const struct scanner *scanner, const char *at)
{
	return scanner->lines_before + 1 + count_bytes(scanner->text, at, '\n');
}

static __noreturn void refuse(const struct scanner *scanner, const char *at,
			      enum json_tokener_error error)
{
	if (error == json_tokener_error_depth)
		die("%s is nested deeper than the limit of %d levels", scanner->name,
		    SAVED_MAX_DEPTH);
	die("%s is not JSON in UTF-8, as --json writes it: %s in line %zu", scanner->name,
	    json_tokener_error_desc(error), line_at(scanner, at));
}

static struct piece piece_at(const struct scanner *scanner, const char *start)
{
	struct piece piece = { .start = skip_space(start), .nr_values = 1 };
	bool in_string = false;
	const char *at;
	size_t depth = 0;

	for (at = piece.start; at < scanner->end; at++) {
		bool opens = *at == '{' || *at == '[', closes = *at == '}' || *at == ']';

		if (in_string && *at == '\\' && at + 1 < scanner->end) {
			at++;
		} else if (*at == '"') {
			in_string = !in_string;
		} else if (!in_string) {
			if (!depth && (closes || *at == ',' || *at == ':'))
				break;
			depth += opens - closes;
			piece.nr_values += opens || *at == ',';
		}
	}
	piece.stop = at;
	return piece;
}

/* json-c leaves out what it cannot allocate, and reports success. So see that it can. */
static void ensure_room(size_t nr_values, size_t length)
{
	void *volatile room = malloc((nr_values + 1) * JSON_C_BYTES_PER_VALUE + 3 * length);

	free(must(room));
}

/* Moves @at past what it parsed, which lies @level containers deep. */
static enum json_tokener_error tokenize(const char **at, size_t length, int level,
					struct json_object **value)
{
	struct json_tokener *tokener = must(json_tokener_new_ex(SAVED_MAX_DEPTH - level));
	enum json_tokener_error error;

	*value = json_tokener_parse_ex(tokener, *at, length);
	*at += tokener->char_offset;
	error = json_tokener_get_error(tokener);
	json_tokener_free(tokener);
	return error;
}

static void check_size(const struct scanner *scanner, const char *at, size_t nr_values)
{
	if (nr_values > SAVED_MAX_VALUES)
		die("%s is not a result: in line %zu, a row or the rest has more than %d values",
		    scanner->name, line_at(scanner, at), SAVED_MAX_VALUES);
}

static struct json_object *parse(const struct scanner *scanner, struct piece piece, int level)
{
	/* With the byte after it, without which a number might go on. */
	size_t length = piece.stop + 1 - piece.start;
	const char *at = piece.start;
	enum json_tokener_error error;
	struct json_object *value;

	check_size(scanner, at, piece.nr_values);
	ensure_room(piece.nr_values, length);
	error = tokenize(&at, length, level, &value);
	if (error == json_tokener_continue || (!error && skip_space(at) != piece.stop))
		error = json_tokener_error_parse_unexpected;
	if (error) {
		json_object_put(value);
		refuse(scanner, at, error);
	}
	return value;
}

static __noreturn void refuse_foreign(const struct scanner *scanner)
{
	const char *at = scanner->at;
	struct json_object *value;
	enum json_tokener_error error;

	ensure_room(FOREIGN_BYTES, FOREIGN_BYTES);
	error = tokenize(&at, min_u64(scanner->end - at, FOREIGN_BYTES), 0, &value);
	json_object_put(value);
	if (error && error != json_tokener_continue)
		refuse(scanner, at, error);
	die("%s is not a result of '" PROGRAM " --json': line %zu begins no JSON object",
	    scanner->name, line_at(scanner, scanner->at));
}

static bool exceeds_int64(const char *digits, size_t count)
{
	for (; *digits == '0'; digits++)
		count--;
	if (count != strlen(INT64_MAX_DIGITS))
		return count > strlen(INT64_MAX_DIGITS);
	return memcmp(digits, INT64_MAX_DIGITS, count) > 0;
}

/*
 * json-c would give INT64_MAX for any larger integer, and before 0.14 nothing tells the two apart.
 * With "e2" for its last two digits it is a double of at least 2^63, which is seen to be too large.
 */
static void make_huge_integers_real(char *text, const char *end)
{
	bool in_string = false;

	for (char *at = text; at < end; at++) {
		if (in_string && *at == '\\') {
			at++;
		} else if (*at == '"') {
			in_string = !in_string;
		} else if (!in_string && *at >= '0' && *at <= '9') {
			size_t count = strspn(at, DIGITS), length = strspn(at, DIGITS ".eE+-");

			if (count == length && exceeds_int64(at, count))
				memcpy(at + count - 2, (char[]){ 'e', '2' }, 2);
			at += length - 1;
		}
	}
}

struct scanner scan_begin(const char *name, char *text, size_t size)
{
	size_t mark = strlen(BYTE_ORDER_MARK);

	make_huge_integers_real(text, text + size);
	return (struct scanner){ name, text, text + size,
				 .at = strncmp(text, BYTE_ORDER_MARK, mark) ? text : text + mark };
}

bool scan_has_more(struct scanner *scanner)
{
	scanner->at = skip_space(scanner->at);
	return scanner->at < scanner->end;
}

/* Returns how many values it has parsed. */
static size_t add_member(struct scanner *scanner, struct json_object *result, struct piece name,
			 struct piece value)
{
	struct json_object *string = parse(scanner, name, 1), *member;
	bool is_text = json_object_is_type(string, json_type_string);
	const char *text = is_text ? transient(json_object_get_string(string)) : NULL;

	json_object_put(string);
	if (!text)
		refuse(scanner, name.start, json_tokener_error_parse_object_key_name);
	if (!strcmp(text, "rows") && *value.start == '[') {
		scanner->next_row = value.start + 1;
		member = must(json_object_new_array());
		value.nr_values = 1;
	} else {
		member = parse(scanner, value, 1);
	}
	must(json_object_object_add(result, text, member) ? NULL : result);
	return value.nr_values;
}

struct json_object *scan_result(struct scanner *scanner)
{
	struct json_object *result;
	const char *at = scanner->at;
	size_t nr_values = 0;

	if (*at != '{')
		refuse_foreign(scanner);
	scan_end(scanner);
	result = must(json_object_new_object());
	scanner->head = result;
	scanner->next_row = NULL;
	do {
		struct piece name = piece_at(scanner, at + 1), value = name;

		if (*name.stop == ':')
			value = piece_at(scanner, name.stop + 1);
		at = value.stop;
		if (at == scanner->end)
			return NULL;
		if (*name.start == '}')
			break;
		if (*name.stop != ':' || (*at != ',' && *at != '}'))
			refuse(scanner, at, json_tokener_error_parse_unexpected);
		nr_values += add_member(scanner, result, name, value);
		check_size(scanner, at, nr_values);
	} while (*at == ',');
	scanner->at = at + 1;
	return result;
}

bool scan_row(struct scanner *scanner, struct json_object **row)
{
	struct piece piece;

	if (!scanner->next_row)
		return false;
	piece = piece_at(scanner, scanner->next_row);
	if (*piece.stop != ',' && *piece.stop != ']')
		refuse(scanner, piece.stop, json_tokener_error_parse_array);
	if (*piece.stop == ']' && !strchr(",}", *skip_space(piece.stop + 1)))
		refuse(scanner, piece.stop, json_tokener_error_parse_object_value_sep);
	scanner->next_row = *piece.stop == ',' ? piece.stop + 1 : NULL;
	if (*piece.start == ']')
		return false;
	*row = parse(scanner, piece, 2);
	json_object_put(scanner->row);
	scanner->row = *row;
	return true;
}

void scan_end(struct scanner *scanner)
{
	json_object_put(scanner->head);
	json_object_put(scanner->row);
	scanner->head = NULL;
	scanner->row = NULL;
}
