// SPDX-License-Identifier: GPL-2.0
/* Tables, CSV and JSON, their columns, and where they are written. */
#include <fcntl.h>
#include <inttypes.h>

#include "lib/harness.h"
#include "lib/mount.h"
#include "lib/scene.h"

#define HEADINGS " contended   total wait     max wait     avg wait"
#define CSV_HEADINGS "# output: contended, total wait, max wait, avg wait"
/* The three times of a table's row, thirteen columns each. */
#define TIMES "( [ 0-9]{9} ns| [ 0-9]{6}\\.[0-9]{2} (us|ms|s )){3}"

FIXTURE(format)
{
	struct scene scene;
	const char *only;
};

FIXTURE_SETUP(format)
{
	scene_start(&self->scene);
	/* The lock with the fewest waits has the longest, so that sort keys disagree. */
	self->scene.alice.hold_us = 10000;
	scene_record(&self->scene);
	self->only = self->scene.only;
}

FIXTURE_TEARDOWN(format)
{
	scene_stop(&self->scene);
}

TEST_F(format, tables_are_laid_out_as_by_perf)
{
	struct scene *scene = &self->scene;

	EXPECT_TRUE(text_matches(reader_run("-k contended %s", self->only)->out,
				 "\\`" HEADINGS "         type   caller\n\n"
				 "         5" TIMES "     rt-mutex   known_take_rt_mutex\\+0x\\w+\n"
				 "         2" TIMES
				 "    semaphore   known_take_semaphore\\+0x\\w+\n\\'"));
	EXPECT_TRUE(text_matches(reader_run("-l -L %#llx", scene->rt_mutex_address)->out,
				 "\\`" HEADINGS "            address   symbol\n\n"
				 "         5" TIMES
				 "   %016llx   known_rt_mutex \\(rt-mutex\\)\n\\'",
				 scene->rt_mutex_address));
	EXPECT_TRUE(text_matches(reader_run("-t")->out,
				 "\\`" HEADINGS "          pid   comm\n\n(.*\n)*.{10}" TIMES
				 "   %10d   bob$",
				 scene->bob.waiter_tid));
	EXPECT_TRUE(text_matches(reader_run("-o")->out,
				 "\\`" HEADINGS
				 "          pid   owner +blame     max hold\n\n(.*\n)*.{10}" TIMES
				 "           -1   Unknown +[0-9.]+ [a-z]+ +-$"));
}

TEST_F(format, csv_has_the_figures_of_json)
{
	json_object *result = reader_json(reader_run("--json -l %s", self->only));
	json_object *row = rows_one(result, "symbol=known_rt_mutex");
	int64_t total = json_number(row, "wait_total_ns");

	EXPECT_TRUE(text_matches(reader_run("-x , -l -k contended %s", self->only)->out,
				 "\\`" CSV_HEADINGS ", address, symbol, type\n"
				 "5, %" PRId64 ", %" PRId64 ", %" PRId64
				 ", %llx, known_rt_mutex, rt-mutex\n2, .*, semaphore\n\\'",
				 total, json_number(row, "wait_max_ns"), total / RT_MUTEX_WAITS,
				 self->scene.rt_mutex_address));
	EXPECT_TRUE(text_matches(reader_run("-x ';' -l -F p99,p90,p50,wait_min %s", self->only)
					 ->out,
				 "^%" PRId64 "; %" PRId64 "; %" PRId64 "; %" PRId64 "; %" PRId64
				 "; .*; rt-mutex$",
				 json_number(row, "p99_ns"), json_number(row, "p90_ns"),
				 json_number(row, "p50_ns"), json_number(row, "wait_min_ns"),
				 total));
}

TEST_F(format, histogram_and_percentiles_fit_the_row)
{
	json_object *result = reader_json(reader_run("--json %s", self->only));
	json_object *row = rows_one(result, "type=rt-mutex"), *buckets = json_at(row, "histogram");
	int64_t count = 0;

	for (size_t i = 0; i < json_object_array_length(buckets); i++)
		count += json_number(json_object_array_get_idx(buckets, i), "count");
	EXPECT_EQ(RT_MUTEX_WAITS, count);
	EXPECT_LE(json_number(row, "histogram/0/from_ns"), json_number(row, "wait_min_ns"));
	EXPECT_LE(json_number(row, "wait_min_ns"), json_number(row, "p50_ns"));
	EXPECT_LE(json_number(row, "p50_ns"), json_number(row, "p90_ns"));
	EXPECT_LE(json_number(row, "p90_ns"), json_number(row, "p99_ns"));
	EXPECT_LE(json_number(row, "p99_ns"), json_number(row, "wait_max_ns"));
}

TEST_F(format, rows_are_sorted_by_the_key)
{
	const char *const keys[] = { "contended", "wait_total", "wait_max", "wait_min",
				     "avg_wait" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		char *csv = reader_run("-q -x , -k %s -F %s %s", keys[i], keys[i], self->only)->out;

		ASSERT_EQ(2, text_count(csv, '\n'));
		EXPECT_GE(atoll(csv), atoll(strchr(csv, '\n')))
		TH_LOG("-k %s gave %s", keys[i], csv);
	}
}

TEST_F(format, sort_key_is_appended_to_the_fields)
{
	EXPECT_TRUE(text_matches(reader_run("--field-separator , --field wait_min --key contended")
					 ->out,
				 "\\`# output: min wait, contended, type, caller$"));
}

TEST_F(format, quiet_single_entry_is_one_line)
{
	struct reader *reader = reader_run("-E 1 -q -k contended %s", self->only);

	EXPECT_TRUE(text_matches(reader->out, "\\` +5 .*known_take_rt_mutex.*\n\\'"));
	EXPECT_STREQ("", reader->err);
}

TEST_F(format, empty_result_is_the_header)
{
	struct reader *reader = reader_run("-Y spinlock %s", self->only);

	EXPECT_EQ(0, reader->status);
	EXPECT_STREQ(HEADINGS "         type   caller\n\n", reader->out);
	EXPECT_EQ(0, rows_count(reader_json(reader_run("--json -Y spinlock %s", self->only)), ""));
}

TEST_F(format, stacks)
{
	const char *options = "-q -v --max-stack 2 -Y semaphore";

	EXPECT_TRUE(text_matches(reader_run("%s %s", options, self->only)->out,
				 "\\` +2 .*\n\\s+0x\\w+  known_take_semaphore\\+0x\\w+\n"
				 "\\s+0x\\w+  [a-z_.0-9]+\\+0x\\w+\n\\'"));
	EXPECT_TRUE(text_matches(
		reader_run("-x , %s %s", options, self->only)->out,
		"\\`2,([^,]+,){5} 0x\\w+ known_take_semaphore\\+0x\\w+: 0x\\w+ [^,:]+\n\\'"));
}

TEST_F(format, folding_is_shown_and_explained)
{
	struct reader *reader = reader_begin("-a -l -M 1 %s", self->only);

	scene_play(&self->scene);
	reader_end(reader);
	EXPECT_TRUE(text_matches(reader->out, " known_.*\n.* \\(other\\)\n\\'"));
	EXPECT_TRUE(text_matches(reader->err, "rows are lower bounds.* -M"));
}

TEST_F(format, output_file_replaces_standard_output)
{
	struct reader *reader;

	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
	text_write("/tmp/result", "%5000s", "an older and longer result");
	reader = reader_run("-l --output /tmp/result %s", self->only);
	EXPECT_EQ(0, reader->status);
	EXPECT_STREQ("", reader->out);
	EXPECT_STREQ(reader_run("-l %s", self->only)->out,
		     text_read(open("/tmp/result", O_RDONLY)));
}

TEST_F(format, output_of_a_command_stays_out_of_machine_formats)
{
	struct reader *reader = reader_run("--json -- echo hello");

	EXPECT_TRUE(text_matches(reader->out, "\\`\\{.*\\}\n\\'"));
	EXPECT_TRUE(text_matches(reader->err, "^hello$"));
	EXPECT_TRUE(text_matches(reader_run("-x , -- echo hello")->out, "\\`# output: "));
	EXPECT_TRUE(text_matches(reader_run("-b echo hello")->out, "\\`hello\n contended"));
	EXPECT_STREQ("hello\n", reader_run("--json --output /dev/null -- echo hello")->out);
}

TEST_F(format, names_stay_text)
{
	/* Each name, and expressions for how it must look in a table and in CSV. */
	static const char *const names[][3] = {
		{ "mm,worker", "mm,worker", "mm\\\\x2cworker" },
		{ "=SUM(\"1\")", "=SUM\\(\"1\"\\)", "\\\\x3dSUM[^,\"]*" },
		{ "a\033[2J\nb", "a\\\\x1b\\[2J\\\\x0ab", "a\\\\x1b\\[2J\\\\x0ab" },
	};
	struct reader *json = reader_begin("-a -t --json %s", self->only);
	struct reader *table = reader_begin("-a -t %s", self->only);
	struct reader *csv = reader_begin("-a -t -x , %s", self->only);
	pid_t tids[ARRAY_SIZE(names)];
	json_object *result;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct known known = { .waiter_name = names[i][0] };

		ASSERT_EQ(0, known_start(&known) ?: known_run(&known, KNOWN_SEMAPHORE, 1));
		tids[i] = known.waiter_tid;
		known_stop(&known);
	}
	result = reader_json(reader_end(json));
	reader_end(table);
	reader_end(csv);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		EXPECT_STREQ(names[i][0], json_text(rows_one(result, "tid=%d", tids[i]), "comm"));
		EXPECT_TRUE(text_matches(table->out, " %d   %s$", tids[i], names[i][1]));
		EXPECT_TRUE(text_matches(csv->out, "^1, ([0-9]+, ){3}%d, %s$", tids[i],
					 names[i][2]));
	}
}

TEST_HARNESS_MAIN
