// SPDX-License-Identifier: GPL-2.0
/* A damaged line of a history costs only itself, and what tools do to a file costs nothing. */
#include "formats/history.h"
#include "tests/history.h"

#define FROM_THE_SECOND "--since 2024-03-01T03:00:10Z"
#define FROM_THE_THIRD "--since 2024-03-01T03:00:20Z"

/* They have 1, 2, 4 and 8 waits. */
static const char *good(int number)
{
	return LINE(THREE + 10 * (number - 1), number, waits(routes, 1 << (number - 1), 0.001));
}

static const char *changed(const char *from, const char *to)
{
	return replaced(good(2), from, to);
}

static void write_around(const char *second, size_t size)
{
	write_file(FIRST_DAY, good(1));
	append(FIRST_DAY, second, size);
	append(FIRST_DAY, good(3), strlen(good(3)));
	append(FIRST_DAY, good(4), strlen(good(4)));
}

struct fault {
	const char *line, *remark;
};

static struct fault fault_at(size_t index)
{
	const struct fault faults[] = {
		{ intern_format("%.150s\n", good(2)), "it is cut short" },
		{ intern_format("%.40s\n", good(2)), "it is cut short" },
		{ intern_format("%.300s", good(2)), "it is cut short" },
		{ "garbage \xff\x1b[2J\n", "it is not JSON" },
		{ good(2) + 200, "it is not" },
		{ "{}\n", "it is JSON, but not a result" },
		{ changed("\"format\":2", "\"format\":99"), "it has format 99, newer" },
		{ changed("\"time_ns\":", "\"time_ns\":99"), "it is damaged: \"time_ns\"" },
		{ changed("\"time_ns\":", "\"time_ns\":-"), "it is damaged: \"time_ns\"" },
		{ changed("\"duration_ns\":", "\"duration_ns\":20000000"),
		  "it is damaged: it begins" },
		{ changed("\"contended\":2", "\"contended\":3"), "it is damaged: in row 1" },
		{ changed("\"buckets\":[", "\"buckets\":[7"), "it is damaged: in row 1" },
		{ changed("\"tid\":202", "\"tid\":[202"), "it is" },
		{ changed("\"mutex\"", "\"mutant\""), "it is damaged: in row 1, \"type\"" },
		{ changed("total_ns\":2000000", "total_ns\":9223372036853775807"),
		  "it is damaged: its figures" },
		{ changed("\"rows\"", "\"waited_ns\":9223372036853775807,\"rows\""),
		  "it is damaged: its figures" },
		{ changed("\"folded\":{", "\"folded\":{\"mutex\":[1]"),
		  "it is damaged: \"mutex\"" },
		{ changed("\"rows\"", intern_format("%s\"rows\"", stall_of(THREE, 1, ""))),
		  "it is damaged: \"waits\"" },
		{ changed("\"rows\":[", intern_format("%s%s\"rows\":[7,", stuck_on(routes, 1, 2),
						      stall_of(THREE, 1, link_of(routes, 2, "f")))),
		  "it is damaged: in row 1" },
		{ changed("\"rows\"", intern_format("%s\"rows\"", stuck_on(routes, ~0U, 0.1))),
		  "it is damaged: it has more waits open" },
		{ changed("\"rows\"", replaced(intern_format("%s\"rows\"", stuck_on(routes, 1, 2)),
					       "\"locks\":1", "\"locks\":4294967295")),
		  "it is damaged: it has more waits open" },
		{},
	};

	return faults[index];
}

TEST_F(history, each_kind_of_damage_costs_its_line_and_a_remark)
{
	struct fault fault;

	for (size_t i = 0; (fault = fault_at(i)).line; i++) {
		const char *remark =
			intern_format("1 damaged line is left out; see line 2 of %s: %s", FIRST_DAY,
				      fault.remark);

		write_around(fault.line, strlen(fault.line));
		EXPECT_EQ(13, count_in(""));
		EXPECT_HOLDS(said_by("-i h -x , " FROM_THE_SECOND), remark);
		EXPECT_HOLDS(read_file("out"), "\n12, 12000000, ");
	}
}

TEST_F(history, a_lost_line_is_a_gap)
{
	write_around("?\n", 2);
	EXPECT_STREQ("2024-03-01 03:00:00 1.00 ms quiet for 10 s\n"
		     "2024-03-01 03:00:10 -- no record for 10 s: lines are missing or damaged\n"
		     "2024-03-01 03:00:20 12.00 ms quiet for 20 s\n",
		     timeline_of(""));
	EXPECT_HOLDS(said_by("history -i h"), "1 damaged line is left out");
	EXPECT_HOLDS(output_of("history -i h --json"), "\"remarks\":[\"1 damaged line is left out");
	EXPECT_HOLDS(why_of(""), "Note: the span has no record for 10 s between its intervals.");
	EXPECT_HOLDS(why_of(""), "Note: 1 damaged line is left out");
	EXPECT_LACKS(said_by("-i h --since 2024-03-01T03:00:30Z"), "damaged");
	EXPECT_REFUSAL(1, "nothing can be read since 2024-03-01 03:00:12",
		       command("-i h --since 2024-03-01T03:00:12Z --until 2024-03-01T03:00:18Z"));
}

/* What a crash leaves of blocks that never reached the disk. */
TEST_F(history, zeros)
{
	static char zeros[300000];

	write_around(zeros, sizeof(zeros));
	EXPECT_EQ(13, count_in(""));
	EXPECT_EQ(12, count_in(FROM_THE_THIRD));
	EXPECT_HOLDS(said_by("-i h"), "1 damaged line is left out; see line 2 of");
	append(FIRST_DAY, zeros, 4096);
	EXPECT_EQ(13, count_in(""));
	EXPECT_HOLDS(said_by("-i h"), "2 damaged lines are left out");
}

TEST_F(history, each_damaged_line_is_counted_and_found)
{
	const char *lines = intern_format("%s\n\n!\n?\n{\n", good(2));

	write_around(lines, strlen(lines));
	EXPECT_EQ(15, count_in(""));
	EXPECT_HOLDS(said_by("-i h"), "3 damaged lines are left out; see line 5 of");
	EXPECT_HOLDS(said_by("-i h"), "unexpected character in line 5\n");
}

TEST_F(history, a_lost_newline_costs_nothing)
{
	write_around(good(2), strlen(good(2)) - 1);
	EXPECT_EQ(15, count_in(""));
	EXPECT_EQ(12, count_in(FROM_THE_THIRD));
	EXPECT_LACKS(said_by("-i h"), "damaged");
}

TEST_F(history, the_first_or_the_last_line_is_torn)
{
	write_file(FIRST_DAY, intern_format("%s%s%.99s", good(1) + 9, good(2), good(3)));
	EXPECT_EQ(2, count_in("-i " FIRST_DAY));
	EXPECT_HOLDS(why_of("-i " FIRST_DAY), "2 damaged lines are left out");
	write_file(FIRST_DAY, "{\"format\":2,\"ho");
	EXPECT_REFUSAL(1, "h has no interval that can be read; see line 1 of", command("-i h"));
	EXPECT_REFUSAL(1, "h has no interval that can be read", command("-i h --since 2025-01-01"));
}

static void ignore(struct interval *interval, void *context)
{
}

static u64 bytes_left_by_reading(void)
{
	struct excerpt excerpt;

	history_visit(&(struct selection){ .path = "h" }, NULL, ignore, NULL, &excerpt);
	free(excerpt.remarks.words);
	return __sanitizer_get_current_allocated_bytes();
}

TEST_F(history, damage_leaks_nothing)
{
	struct fault fault;
	u64 bytes;

	write_file(FIRST_DAY, good(1));
	for (size_t i = 0; (fault = fault_at(i)).line; i++)
		append(FIRST_DAY, fault.line, strlen(fault.line));
	bytes = bytes_left_by_reading();
	EXPECT_EQ(bytes, bytes_left_by_reading());
}

static const char *with_each(const char *text, char byte, const char *replacement)
{
	const char *at = strchr(text, byte);

	return at ? format_string("%.*s%s%s", (int)(at - text), text, replacement,
				  with_each(at + 1, byte, replacement)) :
		    text;
}

static const char *indented(int number)
{
	return json_object_to_json_string_ext(json_tokener_parse(good(number)),
					      JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
}

TEST_F(history, files_as_tools_leave_them)
{
	const char *plain = intern_format("%s%s%s", good(1), good(2), good(3));
	const char *laid_out = intern_format("%s\n%s\n%s\n", indented(1), indented(2), indented(3));
	const char *const forms[] = {
		with_each(plain, '\n', "\r\n"),
		with_each(plain, '\n', "\n\n  "),
		with_each(plain, '\n', ""),
		intern_format("\xef\xbb\xbf%s", plain),
		laid_out,
		intern_format("\xef\xbb\xbf%s", with_each(laid_out, '\n', "\r\n")),
		replaced(plain, "1709262020000000000", "1.70926202e+18"),
		replaced(plain, "\"rows\"", "\"of_a_later_release\":{\"a\":[1]},\"rows\""),
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		write_file(FIRST_DAY, forms[i]);
		EXPECT_EQ(7, count_in("-i " FIRST_DAY)) TH_LOG("form %zu", i);
		EXPECT_LACKS(said_by("-i h -x , " FROM_THE_SECOND), "damaged");
		EXPECT_HOLDS(read_file("out"), "\n6, 6000000, ");
	}
}

TEST_F(history, an_array_of_lines_is_not_taken_for_its_first)
{
	write_file(FIRST_DAY, intern_format("[\n %s,\n %s]\n", with_each(indented(1), '\n', "\n "),
					    with_each(indented(2), '\n', "\n ")));
	EXPECT_REFUSAL(1, "h has no interval that can be read; see line 1",
		       command("-i h " FROM_THE_SECOND));
}

/* The file is read in pieces, and a line may end anywhere in one. */
TEST_F(history, lines_of_any_length)
{
	for (int length = (128 << 10) - 2; length <= (128 << 10) + 2; length++) {
		int padding = length - strlen(good(1)) - strlen(good(2));
		const char *line = changed("\"rows\"", intern_format("%*s\"rows\"", padding, ""));

		write_around(line, strlen(line));
		EXPECT_EQ(15, count_in(""));
	}
}

TEST_F(history, two_machines_in_one_directory_are_remarked)
{
	RECORD(0, 1);
	RECORD(10, 1, .host = "db2");
	EXPECT_REFUSAL(0, "the intervals are of both db1 and db2", command("history -i h"));
}

TEST_HARNESS_MAIN
