// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "why/page.h"
#include "why/phrases.h"

#define COMM_COLUMNS 32

const char *say_time(u64 ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = (double)ns;
	size_t unit = 0;

	if (!ns)
		return "0 s";
	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	return intern_format("%.*f %s", unit ? (value < 9.995) + (value < 99.95) : 0, value,
			     units[unit]);
}

const char *say_share(u64 part, u64 whole)
{
	double percent = part ? 100.0 * (double)part / (double)max_u64(part, whole) : 0;

	if (part && percent < 0.1)
		return "under 0.1%";
	return intern_format("%.*f%%", part && percent < 0.95, percent);
}

const char *say_count(u64 count, const char *noun)
{
	return intern_format("%llu %s%s", count, noun, plural(count));
}

const char *say_list(struct word_list *list, u64 more, const char *noun)
{
	const char *text = "";

	if (more)
		APPEND(list->words, list->count, say_count(more, noun));
	for (size_t i = 0; i < list->count; i++) {
		const char *joint = i + 1 < list->count ? ", " : " and ";

		text = intern_format("%s%s%s", text, i ? joint : "", list->words[i]);
	}
	free(list->words);
	*list = (struct word_list){};
	return text;
}

const char *say_name(const struct style *style, const char *name)
{
	return elided(name ?: "?", style->name_columns);
}

const char *say_lock(const struct style *style, const char *name, const char *object)
{
	if (name)
		name = intern_format("%s%s", is_taker_name(name) ? "the " : "",
				     say_name(style, name));
	else
		name = "a lock with no name";
	return object ? intern_format("%s of %s", name, say_name(style, object)) : name;
}

const char *say_comm(const char *comm)
{
	return elided(comm ?: "?", COMM_COLUMNS);
}

const char *say_party(const struct party *party)
{
	const char *comm = say_comm(party->comm);

	if (party->id)
		return intern_format("%s[%llu]", comm, party->id);
	if (party->count < 2)
		return comm;
	if (party->pid)
		return intern_format("%s (%llu threads of pid %llu)", comm, party->count,
				     party->pid);
	return intern_format("%s (%llu tasks)", comm, party->count);
}

/* Those from number @first to before @end, the one that takes the lock, and the outermost. */
static const char *say_functions(const struct style *style, const struct code *code, size_t first,
				 size_t end)
{
	const char *text = "", *under = code->under;

	for (size_t i = first; i < code->functions.count; i++) {
		const char *function = code->functions.all[i];
		bool is_last = i + 1 == code->functions.count;

		if (function == under)
			under = NULL;
		else if (i >= end && !is_last)
			continue;
		/* A long stack has lost its middle. */
		if (is_last && under)
			text = intern_format("%s < %s", text, say_name(style, under));
		text = intern_format("%s < %s", text, say_name(style, function));
	}
	return *text ? text + strlen(" < ") : text;
}

const char *say_code(const struct style *style, const struct code *code, size_t innermost)
{
	size_t end = style->is_whole ? style->functions : min_u64(innermost, style->functions);
	const char *text = say_functions(style, code, 0, end);

	if (code->program)
		text = intern_format("%s%s%s", text, *text ? " < " : "",
				     say_name(style, code->program));
	return *text ? intern_format(" in %s", text) : "";
}

const char *say_callers(const struct style *style, const struct code *code)
{
	const char *text = say_functions(style, code, 1, 1 + style->functions);

	return *text ? intern_format(", from %s", text) : "";
}
