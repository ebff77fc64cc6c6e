/* SPDX-License-Identifier: GPL-2.0 */
/* Renderers turn a result into text. They know nothing of where it came from. */
#ifndef RENDER_RENDER_H
#define RENDER_RENDER_H

#include <stdio.h>

#include "formats/sheet.h"
#include "model/result.h"

struct view;

struct format {
	const char *option; /* that chooses it */
	enum medium medium; /* of its sheets, if it is one that shows any sheet */
	bool for_programs; /* nothing else may share its stream */
	void (*render)(FILE *out, const struct result *result, const struct view *view);
};

extern const struct format format_table;
extern const struct format format_csv;
extern const struct format format_json;
extern const struct format format_folded;
extern const struct format format_flamegraph;

/* How to show a result. */
struct view {
	u32 keys;
	enum field_id sort_field;
	enum field_id fields[NR_FIELDS];
	size_t nr_fields;
	size_t max_rows; /* 0 for all; the other row counts */
	size_t max_stack;
	bool quiet;
	bool histogram;
	const struct format *format;
	const char *separator;
};

struct interval_heading {
	u64 number; /* from 1; 0 if the run has no intervals */
	u64 start_ns, end_ns; /* since the start of the run */
	u64 time_ns; /* the end again, since 1970 */
};

/* Regroups and sorts @result, which is then ready for a format. */
void view_arrange(const struct view *view, struct result *result);
bool view_has_field(const struct view *view, enum field_id field);
/* How many of @nr_rows rows are shown. */
size_t view_nr_rows(const struct view *view, size_t nr_rows);

/* As a table or CSV, whichever @view has. */
void render_sheet(FILE *out, const struct sheet *sheet, const struct view *view);
/* The same for one interval. */
void render_interval(FILE *out, const struct sheet *sheet, const struct view *view,
		     const struct interval_heading *interval);

/* Says on standard error what the rows of an arranged result leave out. */
void render_notes(const struct result *result);
/* Only the part of that which the result holds as text. */
void render_remarks(const struct result *result);
/* Says what @view cannot show, in a result from an older file or from the standing capture. */
void render_field_notes(const struct result *result, const struct view *view);
/* Says over how long the standing capture has summed its rows; if it still does, adds any @advice. */
void render_standing_span(const struct result *result, const char *advice);
/* If it has no rows, says where and for how long there were none. */
void render_why_empty(const struct result *result);

#endif /* RENDER_RENDER_H */
