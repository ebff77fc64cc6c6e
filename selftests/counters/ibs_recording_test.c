// SPDX-License-Identifier: GPL-2.0
/* ibs record and ibs report, on simulated PMUs: what is kept when something goes wrong. */
#include <sys/prctl.h>
#include <sys/stat.h>

#include "lib/affinity.h"
#include "lib/mount.h"
#include "standin.h"

/* The reader's ring of 512 KiB holds 5,041 of the samples that load_at() makes. */
#define RING_SAMPLES 5041
#define RECORDED_SAMPLE_SIZE 128
#define HEADER_SIZE 88

#define DISK "/mnt"
#define SAVED DISK "/saved.ibs"
#define OLDER "an older recording\n"
#define SUDO_USER 1234

TEST(a_recording_goes_through_a_pipe)
{
	struct ibs_case cases[NR_PUBLISHED];
	char *output;
	FILE *pipeline;

	if (!load_standin(""))
		SKIP(return, REAL_IBS);
	ASSERT_EQ(NR_PUBLISHED, read_published("ibs/published.tsv", cases));
	put_request(REQUESTS, &cases[0], 1);
	pipeline = popen(
		"{ ../user/lockstat-read ibs record fetch -c 500001 -- sh -c 'echo noise; cat " REQUESTS
		" >" IBS_STANDIN_DEVICE "' | ../user/lockstat-read ibs report --raw; } 2>&1",
		"r");
	output = calloc(1, 1024);
	EXPECT_LT(0, fread(output, 1, 1023, pipeline));
	EXPECT_EQ(0, pclose(pipeline));
	EXPECT_TRUE(text_matches(output, "\\`.*500001 rounded down to 500000.*\nnoise\n%s\n%s\n",
				 "IBS_FETCH sample on cpu[0-9]+", "\tIBS0: 0x00170003186a186a"));
}

static void pin_to_first_cpu(void)
{
	pin_to(0);
}

/* Returns how many samples a raw report has before one is out of sequence. */
static int count_sequence(const char *report, unsigned long first)
{
	int count = 0;

	while ((report = strstr(report, "IBS1: "))) {
		report += strlen("IBS1: ");
		if (strtoul(report, NULL, 16) != first + count)
			break;
		count++;
	}
	return count;
}

TEST(the_ring_wraps_and_then_overflows)
{
	const int batch = 3000, batches = 4, total = batch * batches + 2 * RING_SAMPLES;
	struct reader *reader, *report;
	int status, kept, lost;

	if (!load_standin(""))
		SKIP(return, REAL_IBS);
	reader_prepare = pin_to_first_cpu;
	reader = reader_begin("ibs record op -a");
	pin_to(1);
	for (int made = 0; made < batch * batches; made += batch) {
		make_loads(0x1000 + made, LINEAR, batch);
		WAIT_UNTIL(text_size(reader->out_fd) >= (made + batch) * RECORDED_SAMPLE_SIZE);
	}
	/* No record follows these on their CPU, so the kernel would never mention the loss. */
	kill(reader->pid, SIGSTOP);
	ASSERT_EQ(reader->pid, waitpid(reader->pid, &status, WUNTRACED));
	make_loads(0x1000 + batch * batches, LINEAR, 2 * RING_SAMPLES);
	kill(reader->pid, SIGCONT);
	ASSERT_LE(0, dup2(reader->out_fd, 100));
	reader_end(reader);

	report = reader_run("ibs report --raw /proc/self/fd/100");
	EXPECT_EQ(0, report->status);
	EXPECT_STREQ(reader->err, report->err);
	ASSERT_EQ(1, sscanf(report->err, "lockstat-read: lost %d samples", &lost));
	kept = count_sequence(report->out, 0x1000);
	/* The records of a kernel thread that comes or goes meanwhile may be lost too. */
	EXPECT_LE(total, kept + lost);
	EXPECT_GE(total + 20, kept + lost);
	EXPECT_LE(batch * batches + RING_SAMPLES - 20, kept);
}

/* Of 64 KiB, and this test's own. */
static bool load_standin_and_disk(void)
{
	mount_privately("tmpfs", DISK, "tmpfs", "size=64k");
	return load_standin("");
}

static void write_older_file(void)
{
	close(creat(SAVED, 0600));
	text_write(SAVED, OLDER);
}

static off_t saved_size(void)
{
	struct stat status;

	return stat(SAVED, &status) ? 0 : status.st_size;
}

static int lines_saved(void)
{
	return saved_size() ? text_count(text_read(open(SAVED, O_RDONLY)), '\n') : 0;
}

/* Of a recording without its end. */
static int samples_before_the_break(void)
{
	struct reader *report = reader_run("ibs report --raw " SAVED);
	int count = count_sequence(report->out, 0x1000);

	REQUIRE(report->status == 1);
	REQUIRE(text_matches(report->err, "after %d samples, .* is truncated", count));
	return count;
}

TEST(a_recording_and_its_report_are_the_sudo_users_alone)
{
	static const char *const paths[] = { SAVED, DISK "/report" };
	struct stat status;

	if (!load_standin_and_disk())
		SKIP(return, REAL_IBS);
	umask(0);
	setenv("SUDO_UID", "1234", true);
	setenv("SUDO_GID", "1234", true);
	ASSERT_EQ(0, reader_run("ibs record op -d 0.01 -o %s", paths[0])->status);
	ASSERT_EQ(0, reader_run("ibs report %s -o %s", paths[0], paths[1])->status);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		ASSERT_EQ(0, stat(paths[i], &status));
		EXPECT_EQ(S_IFREG | 0600, status.st_mode);
		EXPECT_EQ(SUDO_USER, status.st_uid);
		EXPECT_EQ(SUDO_USER, status.st_gid);
	}
}

TEST(a_full_disk_keeps_what_fitted_and_ends_the_command)
{
	struct reader *reader;
	int status;

	if (!load_standin_and_disk())
		SKIP(return, REAL_IBS);
	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	write_older_file();
	reader = reader_begin("ibs record op -a -o " SAVED);
	make_loads(0x1000, LINEAR, 1000);
	/* Left alone, the command would end only once its input is closed, and not by a signal. */
	EXPECT_TRUE(reader_refused(reader_wait(reader), 1, "cannot write .*No space left"));
	ASSERT_LT(0, wait(&status));
	EXPECT_TRUE(WIFSIGNALED(status));
	/* The header and the names take the room of two at most. */
	EXPECT_LE((64 << 10) / RECORDED_SAMPLE_SIZE - 2, samples_before_the_break());
}

TEST(a_kill_keeps_the_samples_and_a_torn_one_costs_only_itself)
{
	struct reader *reader;

	if (!load_standin_and_disk())
		SKIP(return, REAL_IBS);
	reader = reader_begin("ibs record op -a -o " SAVED);
	make_loads(0x1000, LINEAR, 10);
	EXPECT_TRUE(EVENTUALLY(saved_size() >= HEADER_SIZE + 10 * RECORDED_SAMPLE_SIZE));
	kill(reader->pid, SIGKILL);
	reader_wait(reader);
	EXPECT_EQ(10, samples_before_the_break());
	ASSERT_EQ(0, truncate(SAVED, saved_size() - 1));
	EXPECT_EQ(9, samples_before_the_break());
}

TEST(an_older_file_survives_a_run_that_recorded_nothing)
{
	if (!load_standin_and_disk())
		SKIP(return, REAL_IBS);
	write_older_file();
	EXPECT_TRUE(text_matches(reader_run("ibs record op -d 0.25 -o " SAVED)->err,
				 "nothing was recorded"));
	EXPECT_STREQ(OLDER, text_read(open(SAVED, O_RDONLY)));
}

static void append_output_to_saved(void)
{
	REQUIRE(dup2(open(SAVED, O_WRONLY | O_APPEND), STDOUT_FILENO) >= 0);
}

TEST(a_report_never_replaces_its_recording)
{
	mount_privately("tmpfs", DISK, "tmpfs", NULL);
	ASSERT_EQ(0, system("cp ibs/format-1.ibs " SAVED " && ln " SAVED " " DISK "/link"));
	EXPECT_EQ(EXIT_USAGE, reader_run("ibs report " SAVED " -o " DISK "/link")->status);
	reader_prepare = append_output_to_saved;
	EXPECT_TRUE(reader_refused(reader_run("ibs report " SAVED), EXIT_USAGE,
				   "both the input and the output"));
	EXPECT_EQ(0, system("cmp ibs/format-1.ibs " SAVED));
}

TEST(a_report_from_a_pipe_is_written_as_it_comes)
{
	char bytes[1024];
	ssize_t size = read(open("ibs/format-1.ibs", O_RDONLY), bytes, sizeof(bytes));
	struct reader *reader;

	mount_privately("tmpfs", DISK, "tmpfs", NULL);
	reader = reader_spawn("ibs report -o " SAVED);
	ASSERT_EQ(size - 1, write(reader->input, bytes, size - 1));
	EXPECT_TRUE(EVENTUALLY(lines_saved() == 4));
	kill(reader->pid, SIGKILL);
	EXPECT_EQ(4, lines_saved());
}

TEST_HARNESS_MAIN
