/* SPDX-License-Identifier: GPL-2.0 */
/* When a result was taken and what was asked for, so that two can be told to be comparable. */
#ifndef MODEL_ORIGIN_H
#define MODEL_ORIGIN_H

#include <lockstat.h>

#include "util/scope.h"

#define ORIGIN_STANDING "standing capture"
#define ORIGIN_HISTORY "history"
#define ORIGIN_UNKNOWN "not recorded"

/* The texts are interned, and as they would be typed. What a file did not record is 0 or NULL. */
struct origin {
	u64 time_ns; /* since 1970, at which the figures were read */
	u64 since_ns; /* likewise, the begin of a span that was taken from a file of intervals */
	const char *command; /* empty for none */
	const char *scope;
	const char *filters; /* likewise */
	u32 max_stack;
	struct lockstat_table_config table; /* that counted the rows */
	bool is_saved; /* the result was read from a file */
};

bool origin_is_standing(const struct origin *origin);
bool origin_is_history(const struct origin *origin);
/* Sets the command and the scope, of a private capture. */
void origin_set_scope(struct origin *origin, const struct scope *scope);
/* Adds filters that were applied to a saved result. */
void origin_add_filters(struct origin *origin, const char *filters);
/* In UTC; transient. */
const char *origin_time_text(const struct origin *origin);
/* One of the texts, for people. */
const char *origin_label(const char *text);

#endif /* MODEL_ORIGIN_H */
