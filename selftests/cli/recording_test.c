// SPDX-License-Identifier: GPL-2.0
/* What becomes of the output: who can read it, and what is left when something goes wrong. */
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#include "lib/harness.h"
#include "lib/known.h"
#include "lib/mount.h"

#define RESULT "/tmp/result"
#define ROOM_BYTES 16384
#define PIPE_BYTES 4096
#define SUDO_USER 1234
#define SUDO_GROUP 5678
#define WATCH "watch --json --min-wait 0 -Y semaphore"
#define INTERVALS "--json -I 10ms -Y semaphore"

FIXTURE(recording)
{
	mode_t umask;
};

FIXTURE_SETUP(recording)
{
	load_modules("");
	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
	self->umask = umask(022);
}

FIXTURE_TEARDOWN(recording)
{
	umask(self->umask);
}

static struct stat status_of(const char *path)
{
	struct stat status = {};

	stat(path, &status);
	return status;
}

static char *contents(const char *path)
{
	return access(path, F_OK) ? "" : text_read(open(path, O_RDONLY));
}

/* Each line that has its end must be JSON. */
static int whole_records(const char *path)
{
	char *rest = strdup(contents(path)), *line;
	int count = 0;

	for (; (line = strsep(&rest, "\n")) && rest; count++)
		REQUIRE(json_tokener_parse(line));
	return count;
}

static int files_in_tmp(void)
{
	struct dirent **entries;

	return scandir("/tmp", &entries, NULL, NULL) - 2;
}

static void as_under_sudo(void)
{
	setenv("SUDO_UID", "1234", 1);
	setenv("SUDO_GID", "5678", 1);
}

TEST_F(recording, new_files_are_private_and_the_invoking_users)
{
	static const char *const lines[] = { "-v --json -E 1", "watch -d 1ms --min-wait 1h",
					     "waiters", "info -m --json" };

	reader_prepare = as_under_sudo;
	ASSERT_EQ(0, reader_run("reset")->status);
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		ASSERT_EQ(0, reader_run("%s --output " RESULT, lines[i])->status);
		EXPECT_EQ(0600, status_of(RESULT).st_mode & 0777);
		EXPECT_EQ(SUDO_USER, status_of(RESULT).st_uid);
		EXPECT_EQ(SUDO_GROUP, status_of(RESULT).st_gid);
		unlink(RESULT);
	}
}

TEST_F(recording, metrics_stay_readable)
{
	ASSERT_EQ(0, reader_run("metrics --output " RESULT)->status);
	EXPECT_EQ(0644, status_of(RESULT).st_mode & 0777);
}

TEST_F(recording, file_that_another_user_left_in_tmp_is_refused)
{
	text_write(RESULT, "theirs");
	ASSERT_EQ(0, chown(RESULT, SUDO_USER, SUDO_GROUP));
	EXPECT_TRUE(reader_refused(reader_run("-l -E 1 --output " RESULT), EXIT_FAILURE,
				   "another user's"));
	reader_prepare = as_under_sudo;
	EXPECT_EQ(0, reader_run("-l -E 1 --output " RESULT)->status);
}

/* Leaves @room bytes free, and returns the size. It is refused if more than that came meanwhile. */
static size_t shrink_tmp(size_t room)
{
	struct statvfs disk;
	char option[32];
	size_t size;

	REQUIRE(!statvfs("/tmp", &disk));
	size = (disk.f_blocks - disk.f_bfree) * disk.f_frsize + room;
	snprintf(option, sizeof(option), "size=%zu", size);
	return mount(NULL, "/tmp", NULL, MS_REMOUNT, option) ? 0 : size;
}

/* The disk gets small only once the command runs, which can take as long as many intervals. */
TEST_F(recording, full_disk_keeps_what_fitted_and_ends_the_command)
{
	static const char *const lines[] = { WATCH, INTERVALS };
	size_t room = MAX(ROOM_BYTES, getpagesize());

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		struct reader *reader = reader_begin("%s -a --output " RESULT, lines[i]);
		int command_input = dup(reader->input);
		size_t disk_bytes;
		char byte;

		ASSERT_TRUE(EVENTUALLY((disk_bytes = shrink_tmp(room))));
		ASSERT_EQ(0, known_time_out(100 * room / ROOM_BYTES));
		EXPECT_EQ(EXIT_FAILURE, reader_wait(reader)->status);
		EXPECT_TRUE(text_matches(reader->err, RESULT ": No space left"));
		EXPECT_EQ(disk_bytes, status_of(RESULT).st_size);
		EXPECT_LT(5, whole_records(RESULT));
		EXPECT_EQ(1, files_in_tmp());
		ASSERT_TRUE(EVENTUALLY(!recv(command_input, &byte, 1, MSG_DONTWAIT)));
		if (i)
			EXPECT_TRUE(text_matches(reader_run("-i " RESULT)->out, "contended"));
		unlink(RESULT);
		ASSERT_EQ(0, mount(NULL, "/tmp", NULL, MS_REMOUNT, "size=50%"));
	}
}

TEST_F(recording, kill_keeps_every_record)
{
	struct reader *reader = reader_start(WATCH " -p %d --output " RESULT, getpid());

	ASSERT_EQ(0, known_time_out(7));
	EXPECT_TRUE(EVENTUALLY(whole_records(RESULT) == 7));
	kill(reader->pid, SIGKILL);
	reader_wait(reader);
	EXPECT_EQ(7, whole_records(RESULT));
	EXPECT_EQ(1, files_in_tmp());
}

TEST_F(recording, run_without_records_spares_the_older_file)
{
	static const int signals[] = { SIGKILL, SIGTERM };

	text_write(RESULT, "previous");
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct reader *reader = reader_start(WATCH " -p %d --output " RESULT, getpid());

		kill(reader->pid, signals[i]);
		reader_wait(reader);
		EXPECT_STREQ("previous", contents(RESULT));
		EXPECT_EQ(1, files_in_tmp());
	}
}

static void close_standard_error_as_head_does(void)
{
	int ends[2];

	signal(SIGPIPE, SIG_DFL);
	REQUIRE(!pipe2(ends, O_CLOEXEC));
	dup2(ends[1], STDERR_FILENO);
}

/* The waits past the rate are dropped, and the remark on that meets the closed pipe. */
TEST_F(recording, closed_standard_error_costs_nothing)
{
	struct reader *reader;

	reader_prepare = close_standard_error_as_head_does;
	reader = reader_begin(WATCH " --rate 1 -p %d --output " RESULT, getpid());
	while (!reader_has_exited(reader) && whole_records(RESULT) < 3) {
		ASSERT_EQ(0, known_time_out(10));
		usleep(100000);
	}
	reader_end(reader);
	EXPECT_LE(3, whole_records(RESULT));
}

TEST_F(recording, bind_mounted_file_is_written)
{
	text_write("/tmp/outside", "previous");
	text_write(RESULT, "hidden");
	ASSERT_EQ(0, mount("/tmp/outside", RESULT, NULL, MS_BIND, NULL));
	EXPECT_EQ(0, reader_run("-d 1ms --json -Y semaphore --output " RESULT)->status);
	EXPECT_EQ(1, whole_records("/tmp/outside"));
	EXPECT_EQ(0, reader_run("-d 1 -I 0.5 --json -Y semaphore --output " RESULT)->status);
	EXPECT_LE(1, whole_records("/tmp/outside"));
	EXPECT_TRUE(text_matches(contents("/tmp/outside"), "\\`.*\"interval\":1,"));
	EXPECT_EQ(2, files_in_tmp());
}

static int unread[2];

static void write_to_unread_pipe(void)
{
	signal(SIGINT, SIG_DFL);
	signal(SIGHUP, SIG_DFL);
	dup2(unread[1], STDOUT_FILENO);
	dup2(unread[1], STDERR_FILENO);
}

static bool is_in_write(const struct reader *reader)
{
	char *path;

	REQUIRE(asprintf(&path, "/proc/%d/syscall", reader->pid) > 0);
	return atoi(contents(path)) == SYS_write;
}

static struct reader *start_blocked(const char *line, const char *scope)
{
	struct reader *reader;

	REQUIRE(!pipe2(unread, O_CLOEXEC) && fcntl(unread[1], F_SETPIPE_SZ, PIPE_BYTES) > 0);
	/* A pipe holds at least a page. */
	REQUIRE(dprintf(unread[1], "%*s", getpagesize() - PIPE_BYTES, "") >= 0);
	reader_prepare = write_to_unread_pipe;
	reader = reader_start("%s %s", line, scope);
	REQUIRE(!known_time_out(100));
	WAIT_UNTIL(is_in_write(reader));
	return reader;
}

TEST_F(recording, blocked_reader_obeys_signals)
{
	static const int signals[] = { SIGTERM, SIGINT, SIGHUP };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct reader *reader = start_blocked(i % 2 ? INTERVALS : WATCH, "-a");

		kill(reader->pid, signals[i]);
		ASSERT_TRUE(EVENTUALLY(reader_has_exited(reader)));
		EXPECT_EQ(EXIT_FAILURE, reader_wait(reader)->status);
	}
}

TEST_F(recording, blocked_reader_ends_its_capture_on_time_and_loses_nothing)
{
	struct reader *reader = start_blocked(WATCH, "-d 3");
	char *text = NULL;
	size_t size;

	ASSERT_TRUE(EVENTUALLY(device_captures() == 1));
	ASSERT_EQ(0, known_time_out(50));
	close(unread[1]);
	ASSERT_LT(0, getdelim(&text, &size, '\0', fdopen(unread[0], "r")));
	EXPECT_EQ(0, reader_wait(reader)->status);
	EXPECT_TRUE(text_matches(text, " 100 waits delivered, 0 dropped"));
}

TEST_HARNESS_MAIN
