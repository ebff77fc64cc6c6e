// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "tests/helpers.h"
#include "util/output.h"
#include "util/run.h"

FIXTURE(files)
{
	char *scratch;
};

FIXTURE_SETUP(files)
{
	self->scratch = enter_scratch();
	write_file("old", "previous");
	ASSERT_EQ(0, chmod("old", 0640));
}

FIXTURE_TEARDOWN(files)
{
	glob_t found;

	EXPECT_EQ(GLOB_NOMATCH, glob(".lockstat-*", 0, NULL, &found));
	remove_scratch(self->scratch);
}

static void save(const char *path, const char *text)
{
	struct output output;

	output_prepare(&output, path);
	fputs(text, output_begin(&output));
	output_commit(&output);
}

TEST_F(files, replacing_keeps_the_mode)
{
	struct stat status;

	save("old", "new");
	EXPECT_STREQ("new", read_file("old"));
	ASSERT_EQ(0, stat("old", &status));
	EXPECT_EQ(0640, status.st_mode & 0777);
}

TEST_F(files, failed_write_keeps_the_previous_file)
{
	const struct rlimit tiny = { 4, 4 };

	EXPECT_REFUSAL(1, "cannot write old: File too large", setrlimit(RLIMIT_FSIZE, &tiny),
		       save("old", "longer than the limit"));
	EXPECT_STREQ("previous", read_file("old"));
}

TEST_F(files, bad_paths_are_refused_early)
{
	struct output output;

	EXPECT_REFUSAL(1, "nosuch/file: No such", output_prepare(&output, "nosuch/file"));
	EXPECT_REFUSAL(1, "old/file: Not a directory", output_prepare(&output, "old/file"));
	EXPECT_REFUSAL(1, "Is a directory", output_prepare(&output, "."));
	output_prepare(&output, "new");
	EXPECT_STREQ("(missing)", read_file("new"));
}

TEST_F(files, links_stay_links)
{
	ASSERT_EQ(0, mkdir("links", 0700));
	ASSERT_EQ(0, symlink("../old", "links/live"));
	ASSERT_EQ(0, symlink("../new", "links/dangling"));
	save("links/live", "one");
	save("links/dangling", "two");
	EXPECT_STREQ("one", read_file("old"));
	EXPECT_STREQ("two", read_file("new"));
}

TEST_F(files, open_files_are_written_in_place)
{
	int fd = open("old", O_WRONLY | O_APPEND);

	save(intern_format("/dev/fd/%d", fd), ", fd");
	EXPECT_EQ(0, OUTCOME_OF(dup2(fd, STDOUT_FILENO), save("/dev/stdout", ", stdout")).status);
	EXPECT_STREQ("previous, fd, stdout", read_file("old"));
}

TEST_F(files, pipes_stay_pipes)
{
	char text[8] = {};
	int fd;

	ASSERT_EQ(0, mkfifo("pipe", 0600));
	fd = open("pipe", O_RDONLY | O_NONBLOCK);
	save("pipe", "text");
	EXPECT_EQ(4, read(fd, text, sizeof(text)));
	EXPECT_STREQ("text", text);
}

static struct stat status_of(const char *path)
{
	struct stat status = {};

	stat(path, &status);
	return status;
}

TEST_F(files, new_files_are_private_unless_meant_for_all)
{
	struct output output;

	umask(022);
	save("new", "addresses");
	EXPECT_EQ(0600, status_of("new").st_mode & 0777);
	output_prepare_public(&output, "metrics");
	output_begin(&output);
	output_commit(&output);
	EXPECT_EQ(0644, status_of("metrics").st_mode & 0777);
}

/* Writes @count records of four bytes, and leaves the output open. */
static void record(struct output *output, const char *path, int count)
{
	output_prepare(output, path);
	output_begin_records(output);
	output_flush(output);
	for (int i = 0; i < count; i++) {
		fprintf(output->stream, "%03d\n", i);
		output_flush(output);
	}
}

static void limit_files(rlim_t bytes)
{
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ bytes, bytes });
}

TEST_F(files, records_outlast_a_kill_and_a_failed_write)
{
	struct output output;

	EXPECT_EQ(-1, OUTCOME_OF(record(&output, "old", 2), raise(SIGKILL)).status);
	EXPECT_STREQ("000\n001\n", read_file("old"));
	EXPECT_REFUSAL(1, "old: File too large", limit_files(13), record(&output, "old", 9));
	EXPECT_STREQ("000\n001\n002\n0", read_file("old"));
}

/* stdio writes a long text at once, and then has nothing left whose flush could fail. */
static void write_and_lose_errno(const char *path)
{
	struct output output;

	output_prepare(&output, path);
	fwrite(zalloc(4 * BUFSIZ), 4, BUFSIZ, output_begin_records(&output));
	errno = EAGAIN;
	output_flush(&output);
}

TEST_F(files, failed_write_keeps_its_cause_until_the_flush)
{
	struct run run;

	EXPECT_REFUSAL(1, "new: File too large", limit_files(2), write_and_lose_errno("new"));
	EXPECT_REFUSAL(1, "/dev/full: No space left", run_prepare(&run, &(struct scope){}, false),
		       write_and_lose_errno("/dev/full"));
}

TEST_F(files, no_record_costs_no_older_file)
{
	struct output output;

	EXPECT_EQ(-1, OUTCOME_OF(record(&output, "old", 0), raise(SIGKILL)).status);
	EXPECT_REFUSAL(1, "old: File too large", limit_files(2), record(&output, "old", 9));
	EXPECT_REFUSAL(0, "nothing was recorded, so old", record(&output, "old", 0),
		       output_commit(&output));
	EXPECT_STREQ("previous", read_file("old"));

	record(&output, "new", 0);
	output_commit(&output);
	EXPECT_STREQ("", read_file("new"));
}

TEST_F(files, failure_with_text_still_buffered_leaves_no_file)
{
	struct output output;

	EXPECT_REFUSAL(1, "midway", output_prepare(&output, "old"),
		       fputs("half", output_begin(&output)), die("midway"));
	EXPECT_STREQ("previous", read_file("old"));
}

TEST_HARNESS_MAIN
