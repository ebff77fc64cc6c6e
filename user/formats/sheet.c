// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>

#include "formats/sheet.h"
#include "util/text.h"

void line_add(struct line *line, struct cell cell)
{
	cell.unknown |= (cell.type == CELL_TEXT && !cell.text) ||
			(cell.type == CELL_DECIMAL && !isfinite(cell.decimal));
	if (line->medium == MEDIUM_JSON ? cell.name : cell.heading)
		APPEND(line->cells, line->count, cell);
}

const char *line_own(struct line *line, char *text)
{
	APPEND(line->texts, line->nr_texts, text);
	return text;
}

void line_free(struct line *line)
{
	for (size_t i = 0; i < line->nr_texts; i++)
		free(line->texts[i]);
	free(line->texts);
	free(line->cells);
}

struct line sheet_line(const struct sheet *sheet, const void *record, enum medium medium)
{
	struct line line = { .medium = medium };

	record = record ?: sheet->blank;
	if (record || sheet->count)
		sheet->fill(&line, record ?: sheet->records, sheet->context);
	return line;
}

char *cell_text(const struct cell *cell, enum medium medium)
{
	if (cell->unknown)
		return format_string("-");
	if (cell->type == CELL_TIME && medium == MEDIUM_TABLE)
		return text_from_time(cell->count);
	switch (cell->type) {
	case CELL_TEXT:
		return format_string("%s", cell->text);
	case CELL_INTEGER:
		return format_string("%d", cell->integer);
	case CELL_DECIMAL:
		return format_string("%.*f", cell->digits, cell->decimal);
	case CELL_ADDRESS:
		return format_string("%s%0*llx", medium == MEDIUM_JSON ? "0x" : "", cell->digits,
				     cell->count);
	default:
		return format_string("%llu", cell->count);
	}
}

static struct json_object *stack_to_json(const struct stack *stack)
{
	struct json_object *frames = must(json_object_new_array());

	for (size_t i = 0; i < stack->depth; i++) {
		const struct source_place *location = stack->frames[i].location;
		struct line frame = { .medium = MEDIUM_JSON };

		ADD_CELL(&frame, .name = "address", ADDRESS(stack->frames[i].address, 0));
		ADD_CELL(&frame, .name = "symbol", TEXT(stack->frames[i].symbol));
		if (location)
			ADD_CELL(&frame, .name = "object", TEXT(location->object));
		if (location && location->file) {
			ADD_CELL(&frame, .name = "file", TEXT(location->file));
			ADD_CELL(&frame, .name = "line", COUNT(location->line));
		}
		json_append(frames, line_to_json(&frame));
	}
	return frames;
}

static struct json_object *cell_to_json(const struct cell *cell, struct line *line)
{
	switch (cell->type) {
	case CELL_TEXT:
		return json_text(cell->text);
	case CELL_INTEGER:
		return json_object_new_int(cell->integer);
	case CELL_DECIMAL:
		return json_object_new_double_s(cell->decimal,
						line_own(line, cell_text(cell, MEDIUM_JSON)));
	case CELL_ADDRESS:
		return json_object_new_string(line_own(line, cell_text(cell, MEDIUM_JSON)));
	case CELL_STACK:
	case CELL_FUNCTIONS:
		return stack_to_json(cell->stack);
	case CELL_JSON:
		return cell->json;
	default:
		return json_u64(cell->count);
	}
}

struct json_object *line_to_json(struct line *line)
{
	struct json_object *object = must(json_object_new_object());

	for (size_t i = 0; i < line->count; i++) {
		const struct cell *cell = &line->cells[i];

		if (cell->unknown)
			json_add_null(object, cell->name);
		else
			json_add(object, cell->name, cell_to_json(cell, line));
	}
	line_free(line);
	return object;
}

struct json_object *sheet_json(const struct sheet *sheet, const void *record)
{
	struct line line = sheet_line(sheet, record, MEDIUM_JSON);

	return line_to_json(&line);
}

void sheet_print_json(FILE *out, const struct sheet *sheet, struct json_object *head,
		      const char *name)
{
	json_open_array(out, head, name);
	for (size_t i = 0; i < sheet->count; i++)
		json_print(out, i ? "," : "", sheet_json(sheet, sheet_record(sheet, i)), "");
	json_close_array(out, NULL);
	fputc('\n', out);
}
