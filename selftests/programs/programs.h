/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of user locks and user stacks share. */
#ifndef SELFTESTS_PROGRAMS_H
#define SELFTESTS_PROGRAMS_H

#include "lib/accuracy.h"
#include "lib/mount.h"
#include "lib/shop.h"

#define BOTH_SIDES "-U -u --json --by lock,caller,thread,owner"
#define USER_LOCK "type=@(pthread-*|malloc|posix-sem|file-lock|futex|condvar)"
#define LEDGER_FILE "/mnt/ledger.lock"

static inline void set_up_programs(void)
{
	module_load("lockstat", "");
	mount_privately("tmpfs", "/mnt", "tmpfs", NULL);
	setenv("TMPDIR", "/mnt", 1);
}

/* What a shell command prints, or 0. */
static inline int __printf(1, 2) number_from(const char *format, ...)
{
	FILE *command = popen(FORMATTED(format), "r");
	int number;

	if (fscanf(command, "%d", &number) != 1)
		number = 0;
	pclose(command);
	return number;
}

#define list_waiters() reader_json(reader_run("waiters -U -u --json"))

/* The functions of the stack at @path, innermost first and without offsets, as "a < b < c". */
static inline const char *functions_at(json_object *row, const char *path)
{
	json_object *frames = json_at(row, path);
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (size_t i = 0; i < json_object_array_length(frames); i++) {
		const char *symbol = json_text(json_object_array_get_idx(frames, i), "symbol");

		fprintf(out, "%s%.*s", i ? " < " : "", (int)strcspn(symbol, "+"), symbol);
	}
	fclose(out);
	return text;
}

/* @row has the keys of BOTH_SIDES, and @duel was clocked. */
static inline void expect_duel(struct __test_metadata *_metadata, json_object *row,
			       const struct duel *duel)
{
	EXPECT_EQ(duel->waits, json_number(row, "contended"));
	EXPECT_GE(json_number(row, "wait_total_ns"), duel->ns * 90 / 100);
	EXPECT_LE(json_number(row, "wait_total_ns"), duel->ns * 101 / 100);
	EXPECT_GE(json_number(row, "blame_ns"), duel->ns * 90 / 100);
	EXPECT_SAYS(json_text(row, "caller"), "^update_ledger\\+0x");
	EXPECT_SAYS(functions_at(row, "user_stack"),
		    "^update_ledger < shop::Till::sell\\(int\\) < run_cashier < ");
	EXPECT_SAYS(functions_at(row, "owner_user_stack"), "^audit_ledger < run_auditor < ");
	EXPECT_SAYS(json_text(row, "user_stack/1/file"), "/duel\\.c$");
	EXPECT_EQ(duel->line, json_number(row, "user_stack/1/line"));
}

#endif
