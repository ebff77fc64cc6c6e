/* SPDX-License-Identifier: GPL-2.0 */
/* For tests that run whole command lines on saved results, in a scratch directory. */
#ifndef TESTS_COMMAND_H
#define TESTS_COMMAND_H

#include <fcntl.h>

#include "cmd/commands.h"
#include "render/render.h"
#include "tests/helpers.h"

FIXTURE(files)
{
	char *scratch;
	const char *format_1; /* the text of a file that the first release wrote */
};

FIXTURE_SETUP(files)
{
	self->format_1 = read_file("tests/format-1.json");
	self->scratch = enter_scratch();
	write_file("old", self->format_1);
}

FIXTURE_TEARDOWN(files)
{
	remove_scratch(self->scratch);
}

static inline const char *replaced(const char *text, const char *from, const char *to)
{
	const char *at = must(strstr(text, from));

	return format_string("%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
}

/* @line has words between spaces. Standard output goes to the file "out". */
static inline void command(const char *line)
{
	char *words = format_string(PROGRAM " %s", line), *argv[32];
	int argc = 0;

	while ((argv[argc] = strtok(argc ? NULL : words, " ")))
		argc++;
	dup2(creat("out", 0600), STDOUT_FILENO);
	exit(commands_run(argc, argv));
}

/* What a command printed, or what it said if it failed. */
static inline const char *output_of(const char *line)
{
	struct outcome outcome = OUTCOME_OF(command(line));

	return outcome.status ? intern(outcome.message) : read_file("out");
}

static inline const char *said_by(const char *line)
{
	struct outcome outcome = OUTCOME_OF(command(line));

	return outcome.status ? "(failed)" : intern(outcome.message);
}

static inline struct result new_result(u32 keys, u64 seconds)
{
	return (struct result){ "host",
				"6.1",
				"tracepoints",
				.origin = { .command = "", .scope = "-a", .filters = "" },
				.keys = keys,
				.types = KERNEL_TYPES,
				.duration_ns = seconds * NSEC_PER_SEC };
}

/* Adds to the file, as -I does. */
static inline void save(const char *path, const struct result *result)
{
	FILE *file = must(fopen(path, "a"));

	format_json.render(file, result, &(struct view){});
	fclose(file);
}

/* Each key has a value, and each name is @name. */
static inline struct row row_named(const char *name)
{
	const struct frame frames[] = { { 0xff10, name, NULL }, { 0xff20, "outer+0x8", NULL } };
	struct stack stack = { intern_bytes(frames, sizeof(frames)), ARRAY_SIZE(frames) };

	return (struct row){
		.type = LOCKSTAT_TYPE_RWSEM_WRITE,
		.cpu = 3,
		.address = 0xff3bf06bc30a9698,
		.symbol = name,
		.caller = name,
		.stack = stack,
		.thread = { 12, name },
		.process = { 11, name },
		.owner = { 13, name },
		.owner_stack = stack,
		.owner_state = LOCKSTAT_OWNER_ASLEEP,
		.owner_origin = LOCKSTAT_ORIGIN_SLEEP,
		.cgroup = name,
	};
}

#define EVERY_KEY (2 * KEY_OWNER_STACK - 1)
#define EVERY_VIEW "--by lock,caller,type,thread,process,owner,cgroup,cpu -v"

#endif /* TESTS_COMMAND_H */
