// SPDX-License-Identifier: GPL-2.0
/* The remark on (other) names the table that was full, and each cure that it gives works. */
#include "lib/harness.h"
#include "lib/known.h"
#include "lib/mount.h"

#define FEW_LOCKS 100
/* More than any table of the standing capture has rows. */
#define MANY_LOCKS 20000

static struct reader *flooded(int locks, const char *options)
{
	struct reader *reader = reader_begin("--json -p %d -Y semaphore %s", getpid(), options);

	REQUIRE(!known_time_out_distinct(locks));
	return reader_end(reader);
}

static void expect_cure(const struct reader *folded, int locks, const char *view)
{
	const char *cure = strstr(folded->err, "-M ");
	json_object *result;
	char *options;

	REQUIRE(text_matches(folded->err, "-M [0-9]+ would hold them all$"));
	REQUIRE(asprintf(&options, "%s -M %d", view, atoi(cure + strlen("-M "))) > 0);
	result = reader_json(flooded(locks, options));
	REQUIRE(!rows_count(result, "other=true") && rows_waits(result, "") == locks);
}

TEST(a_private_capture_and_its_file)
{
	struct reader *reader;

	load_modules("");
	reader = flooded(FEW_LOCKS, "--by lock,thread -M 16");
	EXPECT_TRUE(text_matches(reader->err, "full, at 16 rows by lock and thread: "));
	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
	text_write("/tmp/saved", "%s", reader->out);
	expect_cure(reader, FEW_LOCKS, "--by lock,thread");

	reader = reader_run("-t -i /tmp/saved");
	EXPECT_TRUE(text_matches(reader->err, "by lock and thread: .*capture again"));
	expect_cure(reader, FEW_LOCKS, "-t");
}

TEST(the_standing_capture)
{
	struct reader *reader;

	load_modules("");
	ASSERT_EQ(0, reader_run("start")->status || reader_run("reset")->status);
	ASSERT_EQ(0, known_time_out_distinct(MANY_LOCKS));
	EXPECT_TRUE(text_matches(reader_run("-E 1 -L " KNOWN_TIMEOUT_LOCK)->err,
				 "by lock and whole stack.*may not match the filter.*add -d"));
	reader = reader_run("-l -E 1 -Y semaphore");
	EXPECT_TRUE(text_matches(reader->err, "rows by lock: .*cannot grow, so add -d SECONDS"));
	expect_cure(reader, MANY_LOCKS, "-l");
}

TEST_HARNESS_MAIN
