// SPDX-License-Identifier: GPL-2.0
#include <sys/resource.h>

#include "formats/saved.h"
#include "tests/command.h"

#define BY_LOCK "-l -q -x , -F contended,wait_total -E 1"
#define TOP_LOCK "979, 20288149457, ff129b080105ec70, mmap_lock, rwsem\n"

TEST_F(files, format_1_reads_in_each_view_that_it_holds)
{
	EXPECT_STREQ(TOP_LOCK, output_of("-i old " BY_LOCK));
	EXPECT_STREQ("83886080, 17379636800, rwsem:W, __vm_munmap+0x92\n",
		     output_of("-i old -q -x , -F p99 -E 1"));
	EXPECT_STREQ("4, rwlock:W\n",
		     output_of("-i old -q -x , --by type -F contended -k contended -Y rwlock:W"));
	EXPECT_STREQ("4, rwlock:R, do_wait+0x92\n",
		     output_of("-i old -qx, -F contended -k contended -L tasklist_lock -S wait4"));
}

TEST_F(files, every_member_survives_a_round_trip)
{
	struct result result = new_result(EVERY_KEY, 2);

	add_row(&result, 3, 5000, row_named("a\"\n\xff"));
	add_packed_waits(&result.rows->stats, 1, 1ULL << 45);
	result.rows->stats.blame = (struct blame){ 900, 200, 300, .hold_max_ns = 400 };
	result.rows->stats.spin = (struct spin){ 70, .is_measured = true, .is_incomplete = true };
	add_row(&result, 5, 7, (struct row){ .other = true, .stats.spin.is_incomplete = true });
	result.blames_first_holder = true;
	result.open_waits = 2;
	result.losses[LOCKSTAT_LOSS_NO_END] = 9;
	result.coverage[LOCKSTAT_TYPE_SPINLOCK] = LOCKSTAT_HIDDEN_BY_HYPERVISOR;
	save("all", &result);
	EXPECT_STREQ(read_file("all"), output_of("-i all --json " EVERY_VIEW));
	EXPECT_HOLDS(OUTCOME_OF(command("-i all")).message, "spinlock waits are unavailable");
}

TEST_F(files, default_view_is_the_files_own_if_it_has_no_callers)
{
	write_file("locks", output_of("-i old -l --json"));
	EXPECT_STREQ(output_of("-i old -l"), output_of("-i locks"));
	EXPECT_REFUSAL(EXIT_USAGE, "not by thread", command("-i locks -t"));
	EXPECT_REFUSAL(EXIT_USAGE, "stack (-v)", command("-i locks -S mmap"));
	EXPECT_REFUSAL(EXIT_USAGE, "not by type", command("-i locks -Y rwsem:W"));
	EXPECT_REFUSAL(EXIT_USAGE, "--min-wait", command("-i locks --min-wait 1ms"));
	EXPECT_REFUSAL(EXIT_USAGE, "no command, scope", command("-i locks -d 1"));
}

TEST_F(files, rows_cut_off_by_entries_are_remarked)
{
	write_file("cut", output_of("-i old --by type --json -E 1"));
	EXPECT_REFUSAL(0, "saved with -E, and lacks 4 rows", command("-i cut"));
}

TEST_F(files, standard_input)
{
	dup2(open("old", O_RDONLY), STDIN_FILENO);
	EXPECT_STREQ(TOP_LOCK, output_of("-i - " BY_LOCK));
}

TEST_F(files, reformatting_changes_nothing)
{
	const char *pretty = json_object_to_json_string_ext(json_tokener_parse(self->format_1),
							    JSON_C_TO_STRING_PRETTY);
	const char *expected = output_of("-i old --by lock,caller -v --json");
	const char *rows = strstr(self->format_1, "\"rows\"");
	char *crlf = zalloc(2 * strlen(pretty) + 1), *end = crlf;

	for (const char *at = pretty; *at; at++)
		end += sprintf(end, "%s%c", *at == '\n' ? "\r" : "", *at);

	const char *const forms[] = {
		pretty,
		crlf,
		format_string("\xef\xbb\xbf%s\r\n\r\n", crlf),
		replaced(self->format_1, "17379636800", "1.73796368e+10"),
		replaced(self->format_1, "mmap_lock", "mmap\\u005flock"),
		format_string("{%.*s,%.*s}", (int)strlen(rows) - 2, rows,
			      (int)(rows - self->format_1) - 2, self->format_1 + 1),
		replaced(self->format_1, "{", "{\"l]a\\\"t,e:r\":\"}\\\\\","),
		replaced(self->format_1, "17379636800", "17379636799.99999999999999999999"),
		replaced(self->format_1, "17379636800", "17379636800000000000000e-12"),
		replaced(self->format_1, "{", "{\"later\":18446744073709551615,"),
		replaced(self->format_1, "{", "{\"later\":[{\"member\":null}],"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		write_file("form", forms[i]);
		EXPECT_STREQ(expected, output_of("-i form --by lock,caller -v --json"));
	}
}

TEST_F(files, intervals_are_added_up)
{
	struct result result = new_result(KEY_CALLER, 1);

	result.losses[LOCKSTAT_LOSS_NO_SLOT] = 1;
	for (result.interval = 1; result.interval <= 3; result.interval++) {
		save("intervals", &result);
		add_row(&result, 10, 100, row_named("f+0x1"));
	}
	EXPECT_STREQ("30, 3000, 100, 100, rwsem:W, f+0x1\n", output_of("-i intervals -q -x ,"));
	EXPECT_HOLDS(output_of("-i intervals --json"), "\"duration_ns\":3000000000,");
	EXPECT_HOLDS(output_of("-i intervals --json"), "\"no_slot\":3,");
	write_file("twice", format_string("%1$s%1$s", read_file("intervals")));
	EXPECT_REFUSAL(1, "several results", command("-i twice"));
}

TEST_F(files, only_an_interval_has_its_time_to_the_nanosecond)
{
	struct result result = new_result(KEY_TYPE, 1), loaded;

	result.origin.time_ns = 1772330400123456789;
	save("whole", &result);
	EXPECT_HOLDS(read_file("whole"), "\"time\":\"2026-03-01T02:00:00Z\"");
	EXPECT_EQ(NULL, json_in(read_file("whole"), "/time_ns"));
	saved_read((struct selection){ .path = "whole" }, &loaded);
	EXPECT_EQ(1772330400000000000, loaded.origin.time_ns);

	result.interval = 1;
	save("part", &result);
	EXPECT_HOLDS(read_file("part"), "\"time\":\"2026-03-01T02:00:00Z\"");
	saved_read((struct selection){ .path = "part" }, &loaded);
	EXPECT_EQ(1772330400123456789, loaded.origin.time_ns);
}

TEST_F(files, intervals_add_up_to_no_more_than_can_be_read_again)
{
	struct result result = new_result(KEY_CALLER, 0);

	result.interval = 1;
	result.duration_ns = INT64_MAX;
	save("long", &result);
	EXPECT_HOLDS(output_of("-i long --json"), "\"duration_ns\":9223372036854775807,");
	result.interval = 2;
	result.duration_ns = 1;
	save("long", &result);
	EXPECT_REFUSAL(1, "add up to more", command("-i long --json"));
}

TEST_F(files, long_numbers_in_names_stay_as_they_are)
{
	write_file("digits", replaced(self->format_1, "mmap_lock", "\\\"18446744073709551615"));
	EXPECT_HOLDS(output_of("-i digits -l --json"), "\"\\\"18446744073709551615\"");
}

TEST_F(files, truncation_anywhere_is_named)
{
	for (int length = strlen(self->format_1) - 2; length > 0; length -= 251) {
		write_file("part", format_string("%.*s", length, self->format_1));
		EXPECT_REFUSAL(1, "part is truncated", command("-i part"));
	}
}

TEST_F(files, other_files_are_refused_with_the_cause)
{
	const char *old = self->format_1;
	const char *const cases[][2] = {
		{ "", "is empty" },
		{ "contended, total wait\n", "is not JSON" },
		{ format_string("%strailing", old), "in line 2" },
		{ format_string("%s%s", old, old), "several results" },
		{ "[1, 2]", "not a result" },
		{ "null\n", "not a result" },
		{ "{\"format\": 1}", "no \"rows\"" },
		{ "{\"format\": 3}", "format 3, newer" },
		{ "[[[[[[[[[[[[[[[[[[[[", "deeper than the limit of 16" },
		{ replaced(old, "\"contended\":763", "\"contended\":-1"), "row 1, \"contended\"" },
		{ replaced(old, "\"contended\":763", "\"contended\":1.5"), "whole number" },
		{ replaced(old, "\"contended\":763", "\"contended\":\"763\""), "whole number" },
		{ replaced(old, "17379636800", "99999999999999999999"), "\"wait_total_ns\"" },
		{ replaced(old, "17379636800", "9223372036854775808"), "\"wait_total_ns\"" },
		{ replaced(old, "17379636800", "18446744073709551615"), "\"wait_total_ns\"" },
		{ replaced(old, "17379636800", "-9223372036854775809"), "\"wait_total_ns\"" },
		{ replaced(old, "17379636800", "9223372036854775807"), "add up to more" },
		{ replaced(old, "\"no_end\":0", "\"no_end\":9223372036854775807"), "add up" },
		{ replaced(old, "\"count\":1}", "\"count\":2}"), "row 1, \"histogram\"" },
		{ replaced(old, "\"rows\":[", "\"rows\":[7,"), "in row 1" },
		{ replaced(old, "\"rows\":[", "\"rows\":[null,"), "in row 1" },
		{ replaced(old, "\"rows\":[", "\"rows\":[,"), "is not JSON" },
		{ replaced(old, "\"format\":1,", "\"format\":1 2,"), "is not JSON" },
		{ replaced(old, "\"format\":1,", "\"format\",1,"), "is not JSON" },
		{ replaced(old, "{", "{\"time\":\"noon\","), "\"time\" must be" },
		{ replaced(old, "{", "{\"remarks\":[1],"), "\"remarks\" must be" },
		{ replaced(old, "0xff129b", "0xgg129b"), "hexadecimal" },
		{ replaced(old, "rwsem:W", "latch"), "lock type" },
		{ replaced(old, "mmap_lock", "mmap\\u0000"), "null character" },
		{ replaced(old, "[\"lock\",\"caller\"]", "[null]"), "\"keys\"" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		write_file("bad", cases[i][0]);
		EXPECT_REFUSAL(1, cases[i][1], command("-i bad"));
	}
	EXPECT_REFUSAL(1, "No such file", command("-i missing"));
	EXPECT_REFUSAL(1, ". has no interval, in any file such as", command("-i ."));
}

TEST_F(files, size_is_limited)
{
	ASSERT_EQ(0, truncate("old", ((off_t)SAVED_MAX_MIB << 20) + 1));
	EXPECT_REFUSAL(1, "limit of 128 MiB", command("-i old"));
	EXPECT_REFUSAL(1, "limit of 128 MiB", command("-i /dev/zero"));
	write_file("many", memset(zalloc(SAVED_MAX_OBJECTS + 2), '{', SAVED_MAX_OBJECTS + 1));
	EXPECT_REFUSAL(1, "limit of 4000000 JSON objects", command("-i many"));
}

static void command_without_room(const char *line)
{
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 64, 64 });
	command(line);
}

TEST_F(files, failed_write_keeps_the_previous_file)
{
	static const char *const lines[] = {
		"-i old --json --output kept",	 "-i old --flamegraph --output kept",
		"-i old --folded --output kept", "metrics -i old --output kept",
		"diff old ./old --output kept",
	};

	write_file("kept", "previous");
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		EXPECT_REFUSAL(1, "cannot write kept", command_without_room(lines[i]));
		EXPECT_STREQ("previous", read_file("kept"));
	}
	EXPECT_REFUSAL(1, "is not JSON", command("-i kept --output old"));
	EXPECT_STREQ(self->format_1, read_file("old"));
}

static void command_reading_old(const char *line)
{
	dup2(open("old", O_RDONLY), STDIN_FILENO);
	command(line);
}

TEST_F(files, output_never_replaces_an_input)
{
	static const char *const lines[] = {
		"-i old -l --output old",      "-i old --output ./link",
		"-i link --json --output old", "-i - --output old",
		"diff old copy --output old",  "diff copy old --output link",
		"metrics -i old --output old", "--kallsyms old --output old",
		"--vmlinux old --output old",
	};

	write_file("copy", self->format_1);
	ASSERT_EQ(0, symlink("old", "link"));
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		EXPECT_REFUSAL(EXIT_USAGE, "both the input and the output",
			       command_reading_old(lines[i]));
		ASSERT_STREQ(self->format_1, read_file("old"));
	}
}

TEST_HARNESS_MAIN
