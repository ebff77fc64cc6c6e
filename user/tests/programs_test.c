// SPDX-License-Identifier: GPL-2.0
/* User locks and user stacks in saved results, and in what is shown of those. */
#include "formats/saved.h"
#include "model/program.h"
#include "model/stable.h"
#include "tests/command.h"

#define BY_CALLER (KEY_LOCK | KEY_CALLER | KEY_STACK | KEY_USER_STACK)

/* The frames are in a program with lines, in a stripped one, and in no file. */
static struct stack user_stack(const char *symbol)
{
	const struct frame frames[] = {
		{ 0x1234, symbol, location_of("/opt/a b/shop", "../src/\"till\".cc", 77) },
		{ 0x2345, "[libx.so.1]+0x2345", location_of("/lib/libx.so.1", NULL, 0) },
		{ 0x7f0000001000, "0x7f0000001000", location_of("", NULL, 0) },
	};

	return (struct stack){ intern_bytes(frames, sizeof(frames)), ARRAY_SIZE(frames) };
}

static struct row user_row(enum lockstat_type type, const char *lock, const char *caller)
{
	struct row row = row_named("t");

	row.type = type;
	row.address = 0x1000 * type;
	row.symbol = lock;
	row.caller = caller;
	row.stack = row.owner_stack = (struct stack){};
	row.user_stack = user_stack(caller);
	row.owner_user_stack = user_stack("release+0x9");
	return row;
}

/* A kernel lock and one user lock of each type. The counts are powers of two. */
static void save_every_type(const char *path, u32 keys)
{
	struct result result = new_result(keys, 1);
	struct row kernel = row_named("in_kernel+0x1");

	result.types |= USER_TYPES;
	kernel.user_stack = user_stack("reads+0x2");
	add_row(&result, 1, 1, kernel);
	for (int i = 0; i < 7; i++)
		add_row(&result, 2 << i, 1,
			user_row(LOCKSTAT_FIRST_USER_TYPE + i, "guard", "take+0x3"));
	result_sort(&result, FIELD_WAIT_TOTAL);
	save(path, &result);
}

TEST_F(files, user_types_and_stacks_survive_a_round_trip)
{
	const char *text;

	save_every_type("all", EVERY_KEY | USER_STACK_KEYS);
	text = read_file("all");
	EXPECT_HOLDS(text, "\"format\":2,");
	EXPECT_HOLDS(text, "\"user_stack\":[{\"address\":\"0x1234\",\"symbol\":\"take+0x3\",");
	EXPECT_HOLDS(
		text,
		"\"object\":\"/opt/a b/shop\",\"file\":\"../src/\\\"till\\\".cc\",\"line\":77}");
	EXPECT_HOLDS(text, "\"symbol\":\"[libx.so.1]+0x2345\",\"object\":\"/lib/libx.so.1\"}");
	EXPECT_HOLDS(text,
		     "\"owner_user_stack\":[{\"address\":\"0x1234\",\"symbol\":\"release+0x9\"");
	EXPECT_STREQ(text, output_of("-i all --json -u " EVERY_VIEW));
}

TEST_F(files, user_types_are_chosen_by_name)
{
	static const char *const cases[][2] = {
		{ "pthread-mutex", "2, pthread-mutex\n" },
		{ "pthread-rwlock,rwsem", "4, pthread-rwlock\n1, rwsem:W\n" },
		{ "malloc,posix-sem", "16, posix-sem\n8, malloc\n" },
		{ "file-lock,futex,condvar", "128, condvar\n64, futex\n32, file-lock\n" },
		{ "user",
		  "64, futex\n32, file-lock\n16, posix-sem\n8, malloc\n4, pthread-rwlock\n2, pthread-mutex\n" },
	};

	save_every_type("all", BY_CALLER);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(cases[i][1],
			     output_of(intern_format(
				     "-i all -qx, --by type -F contended -k contended -Y %s",
				     cases[i][0])));
}

TEST_F(files, a_table_shows_each_frames_program_and_line)
{
	save_every_type("all", BY_CALLER);
	EXPECT_HOLDS(output_of("-i all -u -Y malloc"),
		     "\t\t\t0x1234  take+0x3 (shop) at ../src/\"till\".cc:77\n"
		     "\t\t\t0x2345  [libx.so.1]+0x2345 (libx.so.1)\n"
		     "\t\t\t0x7f0000001000  0x7f0000001000\n");
}

TEST_F(files, what_a_file_or_a_command_lacks_is_refused)
{
	EXPECT_REFUSAL(EXIT_USAGE, "old has no such user locks", command("-i old -U"));
	EXPECT_REFUSAL(EXIT_USAGE, "old has no such user locks", command("-i old -Y malloc"));
	EXPECT_REFUSAL(EXIT_USAGE, "user stack (-u)", command("-i old --user-stacks"));
	EXPECT_REFUSAL(EXIT_USAGE, "a history has no user", command("waiters -i old -U"));
	EXPECT_REFUSAL(EXIT_USAGE, "--user-locks takes no", command("--user-locks=1"));
	EXPECT_REFUSAL(EXIT_USAGE, "'--user'", command("--user"));
	EXPECT_REFUSAL(EXIT_USAGE, "pthread-mutex", command("-Y pthread"));
}

TEST_F(files, no_name_breaks_a_folded_line)
{
	static const char *const cases[][2] = {
		{ "a;b+0x1", "a\\x3bb" },
		{ "a\nb 5+0x1", "a\\x0ab 5" },
		{ "shop::Till::open(char const*, int)+0x1", "shop::Till::open(char const*, int)" },
		{ "operator+(A, A) [clone .cold]+0x1", "operator+(A, A)" },
		{ "main.(*Till).Open+0x1", "main.(*Till).Open" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct result result = new_result(BY_CALLER, 1);

		result.types |= USER_TYPES;
		add_row(&result, 1, 9, user_row(LOCKSTAT_TYPE_FILE_LOCK, "/a; b\n", cases[i][0]));
		result.rows->user_stack.depth = 2;
		unlink("one");
		save("one", &result);
		EXPECT_STREQ(intern_format("[libx.so.1];%s;/a\\x3b b\\x0a (file-lock) 9\n",
					   cases[i][1]),
			     output_of("-i one -u --folded"));
	}
}

TEST_F(files, a_kernel_stack_is_drawn_on_its_user_stack)
{
	save_every_type("all", BY_CALLER);
	EXPECT_HOLDS(output_of("-i all -u --folded -Y rwsem"),
		     ";[libx.so.1];reads;outer;in_kernel;");
}

TEST_HARNESS_MAIN
