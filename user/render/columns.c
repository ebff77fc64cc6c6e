// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "render/columns.h"
#include "util/text.h"

#define DEFINE_COLUMN(name, heading, width, is_number, ...) \
	static char *name##_text(const struct row *row)     \
	{                                                   \
		return format_string(__VA_ARGS__);          \
	}                                                   \
	static const struct column name = { heading, width, is_number, name##_text }

DEFINE_COLUMN(address, "address", 16, true, "%llx", row->address);
DEFINE_COLUMN(padded_address, "address", 16, true, "%016llx", row->address);
DEFINE_COLUMN(symbol, "symbol", 0, false, "%s", row->symbol);
DEFINE_COLUMN(symbol_and_kind, "symbol", 0, false, "%s (%s)", row->symbol,
	      type_kind_name(row->type));
DEFINE_COLUMN(kind, "type", 10, false, "%s", type_kind_name(row->type));
DEFINE_COLUMN(type, "type", 10, false, "%s", type_name(row->type));
DEFINE_COLUMN(caller, "caller", 0, false, "%s", row->caller);
DEFINE_COLUMN(tid, "tid", 10, true, "%d", row->thread.id);
DEFINE_COLUMN(tid_as_pid, "pid", 10, true, "%d", row->thread.id);
DEFINE_COLUMN(comm, "comm", 0, false, "%s", row->thread.comm);
DEFINE_COLUMN(pid, "pid", 10, true, "%d", row->process.id);
DEFINE_COLUMN(process, "process", 0, false, "%s", row->process.comm);
DEFINE_COLUMN(owner_tid, "pid", 10, true, "%d", row->owner.id);
DEFINE_COLUMN(owner, "owner", 0, false, "%s", row->owner.comm);
DEFINE_COLUMN(state, "state", 0, false, "%s", owner_state_name(row->owner_state));
DEFINE_COLUMN(origin, "origin", 0, false, "%s", owner_origin_name(row->owner_origin));
DEFINE_COLUMN(cgroup, "cgroup", 0, false, "%s", row->cgroup);
DEFINE_COLUMN(cpu, "cpu", 4, true, "%u", row->cpu);

static void add(struct columns *columns, const struct column *first, const struct column *second)
{
	columns->at[columns->count++] = first;
	if (second)
		columns->at[columns->count++] = second;
}

static void add_lock(struct columns *columns, bool with_kind, enum column_style style)
{
	if (style == COLUMNS_FOR_TABLE) {
		add(columns, &padded_address, with_kind ? &symbol_and_kind : &symbol);
		return;
	}
	add(columns, &address, &symbol);
	if (with_kind)
		add(columns, &kind, NULL);
}

static void keep_names(struct columns *columns)
{
	size_t kept = 0;

	for (size_t i = 0; i < columns->count; i++) {
		if (!columns->at[i]->is_number || columns->at[i] == &cpu)
			columns->at[kept++] = columns->at[i];
	}
	columns->count = kept;
}

void columns_choose(struct columns *columns, u32 keys, enum column_style style)
{
	*columns = (struct columns){};
	if (keys & KEY_LOCK)
		add_lock(columns, !keys_have_type(keys), style);
	if (keys_have_type(keys))
		add(columns, &type, keys & KEY_CALLER ? &caller : NULL);
	/* perf heads thread ids "pid", which will not do beside process ids. */
	if (keys & KEY_THREAD)
		add(columns, keys & KEY_PROCESS ? &tid : &tid_as_pid, &comm);
	if (keys & KEY_PROCESS)
		add(columns, &pid, &process);
	if (keys & KEY_OWNER)
		add(columns, &owner_tid, &owner);
	if (keys & KEY_OWNER_STACK)
		add(columns, &state, style == COLUMNS_FOR_CSV ? &origin : NULL);
	if (keys & KEY_CGROUP)
		add(columns, &cgroup, NULL);
	if (keys & KEY_CPU)
		add(columns, &cpu, NULL);
	if (style == COLUMNS_OF_NAMES)
		keep_names(columns);

	for (size_t i = 0; i < columns->count; i++)
		columns->widths[i] =
			max_u64(columns->at[i]->width, text_width(columns->at[i]->heading));
	while (columns->label + 1 < columns->count && columns->at[columns->label]->width)
		columns->label++;
}

char *columns_text(const struct columns *columns, size_t index, const struct row *row)
{
	if (row->other)
		return format_string("%s", index == columns->label ? OTHER_LABEL : "");
	return columns->at[index]->text(row);
}

static char *cell_text(const struct columns *columns, size_t index, const struct row *row)
{
	char *text = row ? columns_text(columns, index, row) : NULL;
	char *escaped = text_for_terminal(text ?: columns->at[index]->heading);

	free(text);
	return escaped;
}

void columns_fit(struct columns *columns, const struct row *row)
{
	for (size_t i = 0; i < columns->count; i++) {
		char *text = cell_text(columns, i, row);

		columns->widths[i] = max_u64(columns->widths[i], text_width(text));
		free(text);
	}
}

void columns_print(FILE *out, const struct columns *columns, const struct row *row)
{
	for (size_t i = 0; i < columns->count; i++) {
		char *text = cell_text(columns, i, row);
		int padding = columns->widths[i] - min_u64(columns->widths[i], text_width(text));

		fputs(i ? "   " : "  ", out);
		if (columns->at[i]->width)
			fprintf(out, "%*s%s", padding, "", text);
		else
			fprintf(out, "%s%*s", text, i + 1 == columns->count ? 0 : padding, "");
		free(text);
	}
}

char *columns_line(const struct columns *columns, const struct row *row)
{
	size_t size;
	char *text;
	FILE *memory = must(open_memstream(&text, &size));

	columns_print(memory, columns, row);
	return must(fclose(memory) ? NULL : text);
}
