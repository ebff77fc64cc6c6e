// SPDX-License-Identifier: GPL-2.0
#include "tests/helpers.h"
#include "util/text.h"

TEST(terminal_keeps_text_and_escapes_the_rest)
{
	EXPECT_STREQ("kworker/0:1 é 日本", text_for_terminal("kworker/0:1 é 日本"));
	EXPECT_STREQ("\\x1b[2J\\x0a\\x09\\x7f", text_for_terminal("\033[2J\n\t\177"));
	EXPECT_STREQ("\\xc2\\x9b", text_for_terminal("\xc2\x9b"));
	EXPECT_STREQ("\\xe2\\x80\\xae", text_for_terminal((char[]){ 0xe2, 0x80, 0xae, 0 }));
}

TEST(invalid_utf8_is_escaped_byte_by_byte)
{
	EXPECT_STREQ("\\xffz", text_for_terminal("\xffz"));
	EXPECT_STREQ("cut\\xe6\\x97", text_for_json("cut\xe6\x97"));
	EXPECT_STREQ("\\xc0\\xaf", text_for_json("\xc0\xaf"));
	EXPECT_STREQ("\\xed\\xa0\\x80", text_for_json("\xed\xa0\x80"));
	EXPECT_STREQ("\\xf4\\x90\\x80\\x80", text_for_json("\xf4\x90\x80\x80"));
}

TEST(csv_gains_no_field_and_no_formula)
{
	EXPECT_STREQ("mm\\x2cworker", text_for_csv("mm,worker", ","));
	EXPECT_STREQ("mm,\\x3b", text_for_csv("mm,;", ";"));
	EXPECT_STREQ("\\x22a\\x22\\x0d\\x0a", text_for_csv("\"a\"\r\n", ","));
	EXPECT_STREQ("\\x3d1+1", text_for_csv("=1+1", ","));
	EXPECT_STREQ("\\x40a", text_for_csv("@a", ","));
	EXPECT_STREQ("\\x20=1", text_for_csv(" =1", ","));
}

TEST(every_byte_survives_escaping)
{
	char all[256] = {};

	for (int i = 1; i < 256; i++)
		all[i - 1] = i;
	EXPECT_STREQ(all, text_unescape(text_for_csv(all, ",")));
	EXPECT_STREQ("\\x \\x4", text_unescape("\\x \\x4"));
}

TEST(width_counts_columns)
{
	EXPECT_EQ(6, text_width("aé日本"));
}

TEST(times_look_like_perfs)
{
	EXPECT_STREQ("999 ns", text_from_time(999));
	EXPECT_STREQ("1.00 us", text_from_time(1000));
	EXPECT_STREQ("731.43 ms", text_from_time(731430000));
	EXPECT_STREQ("1.32 s ", text_from_time(1320000000));
	EXPECT_STREQ("1.50 m ", text_from_time(90 * NSEC_PER_SEC));
	EXPECT_STREQ("2.00 h ", text_from_time(7200 * NSEC_PER_SEC));
}

TEST(messages_stay_one_line)
{
	EXPECT_REFUSAL(1, "a\\x0ab", die("%s", "a\nb"));
}

TEST_HARNESS_MAIN
