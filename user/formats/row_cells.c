// SPDX-License-Identifier: GPL-2.0
#include "formats/row_cells.h"
#include "model/stable.h"

#define KEY_GAP "   "

const struct row blank_row = { .other = true };

void line_add_field(struct line *line, const struct field *field, u64 value)
{
	ADD_CELL(line, field->heading, field->json_name, field->is_time ? CELL_TIME : CELL_COUNT,
		 .count = value, .width = field->is_time ? 12 : 10);
}

/* For programs these stay 0, which no wait or hold is. */
static bool has_no_sample(const struct stats *stats, enum field_id field)
{
	return !fields[field].is_sum && !stats_field(stats, field) &&
	       (!stats->count || field == FIELD_HOLD_MAX);
}

void line_add_figure(struct line *line, const struct stats *stats, enum field_id field)
{
	size_t index = line->count;
	struct cell *cell;

	line_add_field(line, &fields[field], stats_field(stats, field));
	if (line->count == index)
		return;
	cell = &line->cells[index];
	cell->at_least = stats_field_is_lower_bound(stats, field);
	cell->unknown = has_no_sample(stats, field) ? line->medium == MEDIUM_TABLE :
						      !stats_field_is_known(stats, field);
	if (cell->at_least && line->medium == MEDIUM_JSON)
		ADD_CELL(line, .name = "spin_is_lower_bound", JSON(json_object_new_boolean(true)));
}

void line_add_spin_bound(struct line *line, const char *heading, const struct stats *stats)
{
	ADD_CELL(line, heading,
		 TEXT(stats_field_is_lower_bound(stats, FIELD_SPIN_TOTAL) ? "lower" : "exact"),
		 .unknown = !stats_field_is_known(stats, FIELD_SPIN_TOTAL));
}

void line_add_basis(struct line *line, const struct row *row)
{
	const struct blame *blame = &row->stats.blame;
	enum lockstat_basis basis = blame_main_basis(blame);
	double percent = 100.0 * blame_part_ns(blame, basis) / (blame->ns ?: 1);
	const char *text = basis_caveat(basis);

	if (!text || row->other || row->owner.id == LOCKSTAT_TASK_UNKNOWN)
		return;
	if (percent < 99.5)
		text = line_own(line, format_string("%s (%.0f%%)", text, percent));
	ADD_CELL(line, "", TEXT(text), .gap = KEY_GAP);
}

static struct cell part_value(const struct row *row, const struct part *part, u32 keys,
			      enum medium medium)
{
	switch (part->type) {
	case PART_NUMBER:
		return (struct cell){ COUNT(PART(u32, row, part)), .width = 4 };
	case PART_TASK_ID:
		return (struct cell){ INTEGER(PART(int, row, part)), .width = 10 };
	case PART_UNKNOWN_TASK:
		return (struct cell){ .type = CELL_JSON };
	case PART_ADDRESS:
		return (struct cell){
			ADDRESS(PART(u64, row, part), medium == MEDIUM_TABLE ? 16 : 0), .width = 16
		};
	case PART_LOCK_TYPE:
		return (struct cell){ TEXT(row_type_name(row, keys)), .width = 10 };
	case PART_WORD:
		/* JSON has the cgroup beside a state that every reader knows. */
		if (part->words == owner_states && row->owner_throttler && medium != MEDIUM_JSON)
			return (struct cell){ TEXT(THROTTLED_LABEL) };
		return (struct cell){ TEXT(word_at(part->words, PART(u8, row, part))) };
	case PART_STACK:
		return (struct cell){ .type = CELL_STACK, .stack = &PART(struct stack, row, part) };
	default:
		return (struct cell){ TEXT(PART(char *, row, part)) };
	}
}

static bool has_column(const struct part *part, u32 keys, bool with_details)
{
	return (!part->is_detail || with_details) && keys & (part->column_keys ?: part->keys);
}

static void add_part(struct line *line, const struct row *row, const struct part *part, u32 keys,
		     bool names_only)
{
	struct cell cell = part_value(row, part, keys, line->medium);

	if (names_only && (part->type == PART_ADDRESS || part->type == PART_TASK_ID))
		return;
	if (part->type == PART_OPTIONAL_TEXT && !cell.text && line->medium == MEDIUM_JSON)
		return;
	if (part->type == PART_UNKNOWN_TASK) {
		if (PART(int, row, part) != LOCKSTAT_TASK_UNKNOWN || line->medium != MEDIUM_JSON)
			return;
		cell.json = json_object_new_boolean(true);
	}
	if (part->column_keys && !cell.text && line->medium == MEDIUM_TABLE &&
	    !(keys & (KEY_LOCK | KEY_NAME)))
		cell.text = NO_OBJECT_LABEL;
	if (names_only && cell.type == CELL_STACK)
		cell.type = CELL_FUNCTIONS;
	cell.name = part->name;
	cell.gap = KEY_GAP;
	cell.escapes_heading = names_only;
	if (has_column(part, keys, line->medium == MEDIUM_CSV && !names_only))
		cell.heading = part->heading;
	/* perf heads thread ids "pid", which will not do beside process ids. */
	if (part->type == PART_TASK_ID && !(keys & KEY_PROCESS) && part->keys == KEY_THREAD)
		cell.heading = "pid";
	line_add(line, cell);
}

/* As in perf, a table of locks has the kind in brackets after the name. */
static void join_kind_to_name(struct line *line, const struct row *row, u32 keys)
{
	const char *name;

	if (row->other)
		return;
	name = *row->symbol || keys & KEY_LOCK ? row->symbol : UNNAMED_LABEL;
	line->cells[line->count - 1].text =
		line_own(line, format_string("%s (%s)", name, type_kind_name(row->type)));
}

/* The label goes in the first column of names, or else in the last one. */
static void label_as_other(struct line *line, size_t first)
{
	size_t label = first;

	while (label + 1 < line->count && line->cells[label].width)
		label++;
	for (size_t i = first; i < line->count; i++) {
		line->cells[i].type = CELL_TEXT;
		line->cells[i].text = i == label ? OTHER_LABEL : "";
		line->cells[i].unknown = false;
	}
}

static void add_keys(struct line *line, const struct row *row, u32 keys, bool names_only)
{
	bool joins_kind = line->medium == MEDIUM_TABLE && !names_only && !keys_have_type(keys);
	size_t first = line->count;

	if (row->other && line->medium == MEDIUM_JSON) {
		ADD_CELL(line, .name = "other", JSON(json_object_new_boolean(true)));
		return;
	}
	for_each_part(part, keys) {
		if (part->type == PART_LOCK_TYPE && joins_kind)
			join_kind_to_name(line, row, keys);
		else if (part->type != PART_STACK || line->medium == MEDIUM_JSON)
			add_part(line, row, part, keys, names_only);
	}
	if (row->other)
		label_as_other(line, first);
	for_each_part(part, keys) {
		if (part->type == PART_STACK && line->medium == MEDIUM_CSV)
			add_part(line, row, part, keys, names_only);
	}
}

u32 keys_with_objects(u32 keys, const struct row *rows, size_t count)
{
	for (size_t i = 0; keys & KEY_LOCK && i < count; i++) {
		if (row_has_own_object(&rows[i]))
			return keys | KEY_OBJECT;
	}
	return keys;
}

void line_add_keys(struct line *line, const struct row *row, u32 keys)
{
	add_keys(line, row, keys, false);
}

void line_add_names(struct line *line, const struct row *row, u32 keys)
{
	add_keys(line, row, keys, true);
}

void json_add_keys(struct json_object *object, u32 keys)
{
	struct json_object *names = json_add_array(object, "keys");

	for_each_key(key, keys & ~STACK_KEYS)
		json_append(names, json_text(key->name));
}

struct json_object *stack_symbols(const struct stack *stack)
{
	struct json_object *array = must(json_object_new_array());

	for (size_t i = 0; i < stack->depth; i++)
		json_append(array, json_text(stack->frames[i].symbol));
	return array;
}

void line_shorten_stacks(struct line *line)
{
	for (struct cell *cell = line->cells; cell < line->cells + line->count; cell++) {
		if (cell->type == CELL_STACK)
			*cell = (struct cell){ .name = cell->name,
					       JSON(stack_symbols(cell->stack)) };
	}
}
