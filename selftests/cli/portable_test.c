// SPDX-License-Identifier: GPL-2.0
/* What was saved on either architecture opens on this one. The figures come from the files' text. */
#include <fcntl.h>

#include "lib/harness.h"

#define FIXTURES "../user/tests/"
#define FIRST_COUNT 5

/* clang-format off */
FIXTURE(saved) { };
FIXTURE_VARIANT(saved) { const char *result, *history, *entry; };
FIXTURE_VARIANT_ADD(saved, on_x86) {
	FIXTURES "format-1.json", FIXTURES "history-2.json", "do_syscall_64" };
FIXTURE_VARIANT_ADD(saved, on_arm64) {
	FIXTURES "format-1-arm64.json", FIXTURES "history-2-arm64.json", "invoke_syscall" };
FIXTURE_SETUP(saved) { }
FIXTURE_TEARDOWN(saved) { }
/* clang-format on */

/* A history's line has an array for each type: four times, a bucket's number, and the counts. */
static int64_t sum_folded(json_object *line, const char *field)
{
	json_object *folded = json_object_object_get(line, "folded") ?: json_object_new_object();
	bool is_count = !strcmp(field, "contended");
	int64_t sum = 0;

	json_object_object_foreach(folded, type, figures) {
		size_t end = is_count ? json_object_array_length(figures) : 1;

		(void)type;
		for (size_t i = is_count ? FIRST_COUNT : 0; i < end; i++)
			sum += json_object_get_int64(json_object_array_get_idx(figures, i));
	}
	return sum;
}

/* Over the rows of all the results in the file, one to a line. */
static int64_t sum_in(const char *path, const char *field)
{
	char *rest = text_read(open(path, O_RDONLY | O_CLOEXEC)), *line;
	int64_t sum = 0;

	while ((line = strsep(&rest, "\n")) && *line)
		sum += rows_sum(json_tokener_parse(line), field, "") +
		       sum_folded(json_tokener_parse(line), field);
	REQUIRE(sum);
	return sum;
}

TEST_F(saved, a_result_is_whole)
{
	json_object *file = json_object_from_file(variant->result);
	json_object *read =
		reader_json(reader_run("-i %s --by lock,caller -v --json", variant->result));

	EXPECT_EQ(sum_in(variant->result, "contended"), rows_waits(read, ""));
	EXPECT_EQ(sum_in(variant->result, "wait_total_ns"), rows_sum(read, "wait_total_ns", ""));
	EXPECT_STREQ(json_text(file, "rows/0/address"), json_text(read, "rows/0/address"));
	EXPECT_STREQ(json_text(file, "rows/0/stack"), json_text(read, "rows/0/stack"));
	EXPECT_SAYS(reader_run("-i %s -v", variant->result)->out, "%s", variant->entry);
}

TEST_F(saved, a_history_is_whole)
{
	json_object *read = reader_json(reader_run("-i %s -l --json", variant->history));
	const char *screen = reader_run("why -i %s", variant->history)->out;

	EXPECT_EQ(sum_in(variant->history, "contended"), rows_waits(read, ""));
	EXPECT_EQ(sum_in(variant->history, "wait_total_ns"), rows_sum(read, "wait_total_ns", ""));
	EXPECT_SAYS(screen, "inode.i_rwsem of /tmp/app.log");
	EXPECT_SAYS(screen, " write\\(\\)");
	EXPECT_FALSE(strstr(screen, variant->entry));
	EXPECT_SAYS(reader_run("history -i %s", variant->history)->out, "inode.i_rwsem");
}

/* Only x86 makes these. It has four samples. */
TEST(an_ibs_recording_is_whole)
{
	struct reader *reader = reader_run("ibs report ibs/format-1.ibs");

	EXPECT_EQ(0, reader->status);
	EXPECT_EQ(4, text_count(reader->out, '\n'));
	EXPECT_SAYS(reader->out, "0xffffffff810a3010 do_wait\\+0x10 ");
}

TEST_HARNESS_MAIN
