// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/day_files.h"
#include "util/parse.h"
#include "util/text.h"
#include "why/closer.h"
#include "why/verdict.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-"
#define DEFAULT_DURATION " -d 5"

static bool is_made_of(const char *text, const char *characters)
{
	return *text && !text[strspn(text, characters)];
}

static bool is_printable(const char *word)
{
	char *escaped = text_for_terminal(word);
	bool is_same = !strcmp(escaped, word);

	free(escaped);
	return is_same;
}

bool closer_fits(const char *line)
{
	return strlen(line) <= MAX_CLOSER_BYTES && is_printable(line);
}

/* Only $'...' has a notation for the bytes that a terminal must not get. */
static void print_quoted(FILE *out, const char *word)
{
	bool as_bytes = !is_printable(word);

	fputs(as_bytes ? "$'" : "'", out);
	for (const u8 *at = (const u8 *)word; *at; at++) {
		if (as_bytes && (*at < ' ' || *at > '~' || *at == '\'' || *at == '\\'))
			fprintf(out, "\\%03o", *at);
		else if (*at == '\'')
			fputs("'\\''", out);
		else
			fputc(*at, out);
	}
	fputc('\'', out);
}

static const char *with_word(const char *line, const char *word)
{
	char *quoted;

	if (is_made_of(word, WORD_CHARACTERS "/,:=@%"))
		return intern_format("%s %s", line, word);
	quoted = PRINTED(out, print_quoted(out, word));
	line = intern_format("%s %s", line, quoted);
	free(quoted);
	return line;
}

static const char *with_value(const char *line, const char *option, const char *value)
{
	return *value ? with_word(with_word(line, option), value) : line;
}

static const char *with_targets(const char *line, const struct scope *scope)
{
	for (size_t i = 0; i < scope->cgroups.count; i++)
		line = with_value(line, "-G", scope->cgroups.words[i]);
	line = with_value(line, "-p", ids_text(&scope->processes));
	if (scope->children)
		line = with_word(line, "--children");
	line = with_value(line, "--tid", ids_text(&scope->threads));
	line = with_value(line, "--comm", words_text(&scope->comms));
	line = with_value(line, "-C", ids_text(&scope->cpus));
	return scope->all_cpus && scope->command ? with_word(line, "-a") : line;
}

static const char *with_length(const char *line, const struct scope *scope)
{
	if (!scope->command && scope->duration_ns % NSEC_PER_SEC)
		return with_value(line, "-d", time_as_typed(scope->duration_ns));
	if (!scope->command)
		return intern_format("%s -d %llu", line, scope->duration_ns / NSEC_PER_SEC);
	line = with_word(line, "--");
	for (char **word = scope->command; *word && strlen(line) <= MAX_CLOSER_BYTES; word++)
		line = with_word(line, *word);
	return line;
}

static const char *with_scope(const char *line, const struct scope *scope)
{
	const char *targets = with_targets(line, scope);
	const char *const choices[] = {
		with_length(targets, scope),
		intern_format("%s" DEFAULT_DURATION, targets),
		intern_format("%s" DEFAULT_DURATION, line),
	};

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		if (closer_fits(choices[i]))
			return choices[i];
	}
	return PROGRAM DEFAULT_DURATION;
}

/* A program's names may have anything in them. */
static bool is_fit_for_filter(const struct finding *lock)
{
	const char *name = lock->is_nameless ? "" : lock->name ?: "";

	return is_made_of(name + (is_taker_name(name) ? strlen(TAKER_PREFIX) : 0),
			  WORD_CHARACTERS "/:[]");
}

static const char *with_lock(const char *line, const struct finding *lock)
{
	const char *caller = lock->waiters.all[0].code.functions.all[0];

	if (type_is_user(lock->type))
		line = with_value(line, "-Y", type_name(lock->type));
	if (type_is_user(lock->type) && !is_fit_for_filter(lock))
		return line;
	if (!lock->is_nameless)
		return with_value(line, "-L", lock->name);
	line = with_value(line, "-Y", type_kind_name(lock->type));
	return caller && is_made_of(caller, WORD_CHARACTERS) ? with_value(line, "-S", caller) :
							       line;
}

static const char *view_of_lock(const struct finding *lock)
{
	const char *view =
		lock->holders.all[0].party.id ? PROGRAM " -o" : PROGRAM " --by owner-comm";

	if (!lock->holders.count || lock->unknown_ns > lock->blame_ns / 2)
		view = PROGRAM;
	return with_lock(with_word(view, type_is_user(lock->type) ? "-u" : "-v"), lock);
}

static bool is_stuck_on_user_lock(const struct findings *findings)
{
	for_each_listed(lock, &findings->stuck) {
		if (type_is_user(lock->type))
			return true;
	}
	return false;
}

static const char *choose(const struct findings *findings, const struct scope *scope)
{
	const struct finding *sleep = findings->sleeps.all, *lock = findings->locks.all;
	u64 sleeper = sleep->stuck_thread;
	enum verdict_id verdict = verdict_of(findings);
	struct scope family = *scope;

	family.children = true;
	if (verdict == VERDICT_STUCK)
		return is_stuck_on_user_lock(findings) ? PROGRAM " waiters -U -u" :
							 PROGRAM " waiters -v";
	if (children_are_notable(findings))
		return with_scope(PROGRAM " why", &family);
	if (verdict == VERDICT_SLEEPS && sleeper)
		return intern_format("cat /proc/%llu/stack", sleeper);
	if (verdict == VERDICT_SLEEPS)
		return with_scope(PROGRAM " why -v", scope);
	if (findings->locks.count && lock_is_notable(findings, lock))
		return with_scope(view_of_lock(lock), scope);
	return with_scope(PROGRAM " --by name,caller", scope);
}

const char *closer_for_scope(const struct findings *findings, const struct scope *scope)
{
	struct scope measured = *scope;

	/* After a Ctrl-C, as long as the user was willing to wait. */
	measured.duration_ns = min_u64(scope->duration_ns,
				       (findings->duration_ns / NSEC_PER_SEC + 1) * NSEC_PER_SEC);
	return choose(findings, &measured);
}

const char *closer_for_file(struct selection selection, bool has_stalls)
{
	const char *line = has_stalls ? PROGRAM " waiters -v" : PROGRAM;
	bool has_span = selection.since || selection.until;

	if (!has_span || strcmp(selection.path, HISTORY_DIRECTORY) != 0)
		line = with_value(line, "-i", selection.path);
	line = with_value(line, "--since", selection.since ?: "");
	line = with_value(line, "--until", selection.until ?: "");
	return strcmp(selection.path, "-") != 0 && closer_fits(line) ? line : NULL;
}
