// SPDX-License-Identifier: GPL-2.0
/* The recorder's directory: its files, its caps, and a disk that fails. */
#include <signal.h>
#include <sys/resource.h>

#include "record/folder.h"
#include "tests/history.h"

#define MARCH_FIRST (ORIGIN_SECOND / DAY)
#define FOR_GOOD (100000 * NSEC_PER_DAY)

static struct folder folder_with(u64 bytes, u64 age_ns)
{
	struct folder folder;

	folder_init(&folder, "h", (struct caps){ bytes, age_ns });
	return folder;
}

static int add_line(struct folder *folder, u64 day, const char *line)
{
	return folder_append(folder, day, line, strlen(line));
}

static int mode_of(const char *path)
{
	struct stat status;

	return lstat(path, &status) ? -1 : (int)(status.st_mode & 07777);
}

static bool exists(const char *path)
{
	return mode_of(path) >= 0;
}

static const char *part_path(int part)
{
	return part ? intern_format("h/lockstat-2024-03-01.%d.json", part) : FIRST_DAY;
}

TEST_F(history, a_file_for_each_day_in_any_zone)
{
	struct folder folder = folder_with(1 << 20, FOR_GOOD);

	set_zone("PST8");
	EXPECT_EQ(0, add_line(&folder, MARCH_FIRST, "a\n"));
	EXPECT_EQ(0, add_line(&folder, MARCH_FIRST + 1, "b\n"));
	EXPECT_EQ(0, add_line(&folder, MARCH_FIRST, "c\n"));
	EXPECT_STREQ("a\nc\n", read_file(FIRST_DAY));
	EXPECT_STREQ("b\n", read_file("h/lockstat-2024-03-02.json"));
}

TEST_F(history, the_oldest_parts_go_to_keep_the_size)
{
	struct folder folder = folder_with(800, FOR_GOOD);

	for (int line = 0; line < 60; line++) {
		size_t bytes = 0;

		/* A restart goes on in the last part. */
		if (line == 35) {
			close(folder.fd);
			folder = folder_with(800, FOR_GOOD);
		}
		ASSERT_EQ(0, add_line(&folder, MARCH_FIRST, intern_format("%029d\n", line)));
		for (int part = 0; part <= 20; part++)
			bytes += exists(part_path(part)) ? strlen(read_file(part_path(part))) : 0;
		ASSERT_LE(bytes, 800);
		ASSERT_GE(bytes, min_u64(30 * (line + 1), 700));
	}
	EXPECT_FALSE(exists(part_path(11)));
	EXPECT_STREQ(intern_format("%029d\n%029d\n%029d\n", 36, 37, 38), read_file(part_path(12)));
	EXPECT_STREQ(intern_format("%029d\n%029d\n%029d\n", 57, 58, 59), read_file(part_path(19)));
}

TEST_F(history, a_day_goes_once_all_of_it_is_too_old)
{
	struct folder folder = folder_with(1 << 20, 3 * NSEC_PER_DAY);
	double now = seconds_now();

	for (int age = -1; age <= 5; age++)
		write_file(day_path(now - age * DAY), "a\n");
	folder_prune(&folder, 0);
	EXPECT_TRUE(exists(day_path(now + DAY)));
	/* A minute's margin is for a test that runs across midnight. */
	EXPECT_TRUE(exists(day_path(now - 3 * DAY + 60)));
	EXPECT_FALSE(exists(day_path(now - 4 * DAY)));
	EXPECT_FALSE(exists(day_path(now - 5 * DAY)));
}

TEST_F(history, a_clock_that_leaps_ahead_costs_no_day)
{
	struct folder folder = folder_with(1 << 20, 3 * NSEC_PER_DAY);
	double then = seconds_now() - 100 * DAY;

	folder.trusted_boot_ns -= 100 * NSEC_PER_DAY;
	write_file(day_path(then), "a\n");
	write_file(day_path(then - 5 * DAY), "a\n");
	folder_prune(&folder, 0);
	EXPECT_TRUE(exists(day_path(then)));
	EXPECT_FALSE(exists(day_path(then - 5 * DAY)));
}

TEST_F(history, foreign_files_are_never_deleted)
{
	static const char *const names[] = {
		"notes.txt",
		"lockstat-2020-01-01.json.gz",
		"lockstat-2020-01-01.json~",
		"lockstat-2020-01-01.txt",
		"lockstat-2020-1-1.json",
		"lockstat-2020-02-31.json",
		"lockstat-2020-01-01.0.json",
		"lockstat-2020-01-01.01.json",
		"lockstat-2020-01-01.-1.json",
		"lockstat-2020-01-01.keep.json",
		"my-lockstat-2020-01-01.json",
	};
	struct folder folder = folder_with(8, NSEC_PER_DAY);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		write_file(intern_format("h/%s", names[i]), "more than the cap\n");
	write_file("h/lockstat-2020-01-01.json", "a\n");
	write_file("target", "a\n");
	symlink("../target", "h/lockstat-2020-01-02.json");
	EXPECT_EQ(0, add_line(&folder, MARCH_FIRST, "a\n"));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		EXPECT_TRUE(exists(intern_format("h/%s", names[i])));
	EXPECT_FALSE(exists("h/lockstat-2020-01-01.json"));
	EXPECT_TRUE(exists("target"));
	EXPECT_TRUE(exists(FIRST_DAY));
}

TEST_F(history, all_is_private_whatever_the_umask)
{
	struct folder folder = folder_with(1 << 20, FOR_GOOD);

	umask(0);
	rmdir("h");
	folder_claim("h");
	write_file(day_path(DAY), "a\n");
	EXPECT_EQ(0, add_line(&folder, MARCH_FIRST, "a\n"));
	EXPECT_EQ(0, add_line(&folder, MARCH_FIRST + 1, "b\n"));
	EXPECT_EQ(0700, mode_of("h"));
	EXPECT_EQ(0600, mode_of(FIRST_DAY));
	EXPECT_EQ(0600, mode_of(day_path(DAY)));
}

TEST_F(history, a_directory_has_one_recorder)
{
	int claim = folder_claim("h");

	EXPECT_REFUSAL(1, "another recorder is using ./h", folder_claim("./h"));
	close(claim);
	EXPECT_EQ(0, OUTCOME_OF(folder_claim("h")).status);
	write_file("file", "");
	EXPECT_REFUSAL(1, "cannot record in file: Not a directory", folder_claim("file"));
}

TEST_F(history, nothing_is_written_through_a_link_or_into_a_fifo)
{
	struct folder folder = folder_with(1 << 20, FOR_GOOD);

	write_file("target", "precious\n");
	symlink("../target", FIRST_DAY);
	mkfifo(day_path(DAY), 0600);
	EXPECT_NE(0, add_line(&folder, MARCH_FIRST, "a\n"));
	EXPECT_NE(0, add_line(&folder, MARCH_FIRST + 1, "a\n"));
	EXPECT_STREQ("precious\n", read_file("target"));
	unlink(FIRST_DAY);
	EXPECT_EQ(0, add_line(&folder, MARCH_FIRST, "a\n"));
}

TEST_F(history, a_torn_line_does_not_take_the_next_with_it)
{
	struct folder folder = folder_with(1 << 20, FOR_GOOD);

	write_file(FIRST_DAY, "a\nto");
	EXPECT_EQ(0, add_line(&folder, MARCH_FIRST, "b\n"));
	EXPECT_EQ(0, add_line(&folder, MARCH_FIRST, "c\n"));
	EXPECT_STREQ("a\nto\nb\nc\n", read_file(FIRST_DAY));
}

TEST_F(history, what_is_deleted_or_emptied_is_begun_again)
{
	struct folder folder = folder_with(1 << 20, FOR_GOOD);

	add_line(&folder, MARCH_FIRST, "a\n");
	unlink(FIRST_DAY);
	rmdir("h");
	EXPECT_EQ(0, add_line(&folder, MARCH_FIRST, "b\n"));
	EXPECT_STREQ("b\n", read_file(FIRST_DAY));
	write_file(FIRST_DAY, "");
	EXPECT_EQ(0, add_line(&folder, MARCH_FIRST, "c\n"));
	EXPECT_STREQ("c\n", read_file(FIRST_DAY));
}

TEST_F(history, a_full_disk_leaves_no_half_line)
{
	struct folder folder = folder_with(1 << 20, FOR_GOOD);
	struct rlimit usual;
	int error;

	add_line(&folder, MARCH_FIRST, "first\n");
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 10, usual.rlim_max });
	error = add_line(&folder, MARCH_FIRST, "second\n");
	setrlimit(RLIMIT_FSIZE, &usual);
	EXPECT_EQ(EFBIG, error);
	EXPECT_STREQ("first\n", read_file(FIRST_DAY));
	EXPECT_EQ(0, add_line(&folder, MARCH_FIRST, "second\n"));
	EXPECT_STREQ("first\nsecond\n", read_file(FIRST_DAY));
}

TEST_HARNESS_MAIN
