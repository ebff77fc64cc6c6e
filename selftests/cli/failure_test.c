// SPDX-License-Identifier: GPL-2.0
/* Each failure is one line on standard error with its cause and its cure, and no result. */
#include <fcntl.h>

#include "lib/harness.h"
#include "lib/mount.h"

TEST(module_not_loaded)
{
	module_unload("lockstat");
	EXPECT_TRUE(reader_refused(reader_run("-l"), EXIT_FAILURE, "not loaded.*insmod"));
	EXPECT_TRUE(reader_refused(reader_run("-- echo ran"), EXIT_FAILURE, "not loaded.*insmod"));
}

TEST(module_refuses_a_parameter_past_its_limit)
{
	EXPECT_EQ(-ERANGE, module_try_load("lockstat", "max_waiters=0"));
	EXPECT_EQ(-ERANGE, module_try_load("lockstat", "max_waiters=4000000000"));
	EXPECT_NE(0, access(LOCKSTAT_DEVICE, F_OK));
}

TEST(help_and_version_need_no_module)
{
	char *version = text_read(open("../VERSION", O_RDONLY));
	struct reader *help;

	module_unload("lockstat");
	help = reader_run("--help");
	EXPECT_EQ(0, help->status);
	EXPECT_TRUE(text_matches(help->out, "\\`usage: lockstat-read (.*\n)* +-l, --lock-addr "));
	EXPECT_TRUE(text_matches(reader_run("--version")->out, "\\`lockstat-read %s\\'", version));
}

TEST(unknown_names)
{
	module_load("lockstat", "");
	EXPECT_TRUE(reader_refused(reader_run("-a -L nosuch"), EXIT_USAGE,
				   "unknown lock 'nosuch'; .*-l"));
	EXPECT_TRUE(reader_refused(reader_run("-Y mutex,nosuch"), EXIT_USAGE,
				   "'nosuch'; .*spinlock"));
	EXPECT_TRUE(reader_refused(reader_run("-S no_such_text"), EXIT_USAGE,
				   "'no_such_text'.*; .*-v"));
	EXPECT_TRUE(reader_refused(reader_run("--by nosuch"), EXIT_USAGE, "'nosuch'; .*thread"));
	EXPECT_TRUE(reader_refused(reader_run("-k nosuch"), EXIT_USAGE, "'nosuch'; .*wait_total"));
	EXPECT_TRUE(reader_refused(reader_run("-F nosuch"), EXIT_USAGE, "'nosuch'; .*wait_total"));
}

TEST(masked_kallsyms)
{
	module_load("lockstat", "");
	mount_privately("/dev/null", "/proc/kallsyms", NULL, NULL);
	EXPECT_TRUE(reader_refused(reader_run("-L tasklist_lock"), EXIT_FAILURE,
				   "/proc/kallsyms is empty"));
	EXPECT_TRUE(reader_refused(reader_run("-a -S mmap"), EXIT_FAILURE,
				   "/proc/kallsyms is empty"));
}

TEST(unknown_scopes)
{
	module_load("lockstat", "");
	EXPECT_TRUE(reader_refused(reader_run("-p 8388608"), EXIT_USAGE, "no process 8388608; "));
	EXPECT_TRUE(reader_refused(reader_run("--tid 8388608"), EXIT_USAGE, "no thread 8388608; "));
	EXPECT_TRUE(reader_refused(reader_run("-C 0,60000"), EXIT_USAGE, "no CPU 60000; "));
	EXPECT_TRUE(reader_refused(reader_run("-G nosuch -- echo ran"), EXIT_USAGE,
				   "no cgroup 'nosuch'; "));
}

TEST(sizes_past_their_limits)
{
	module_load("lockstat", "");
	EXPECT_TRUE(reader_refused(reader_run("-a -M 1048577"), EXIT_USAGE, "-M .* to 1048576"));
	EXPECT_TRUE(reader_refused(reader_run("-a -M 0"), EXIT_USAGE, "-M .*from 1 "));
	EXPECT_TRUE(reader_refused(reader_run("-a --max-stack 1000"), EXIT_USAGE,
				   "--max-stack .* to "));
}

TEST(usage)
{
	module_load("lockstat", "");
	EXPECT_TRUE(reader_refused(reader_run("true"), EXIT_USAGE,
				   "unknown subcommand 'true'.* -- "));
	EXPECT_TRUE(reader_refused(reader_run("--nosuch"), EXIT_USAGE, "'--nosuch'; .*--help"));
	EXPECT_TRUE(reader_refused(reader_run("-d 1 -- echo ran"), EXIT_USAGE, "-d and a command"));
	EXPECT_TRUE(reader_refused(reader_run("-a -J 1ms@lock"), EXIT_USAGE, "-J .*only observes"));
	EXPECT_TRUE(reader_refused(reader_run("--json -x ,"), EXIT_USAGE, "different formats"));
}

TEST(module_and_reader_mismatched)
{
	module_load("lockstat", "");
	/* Like a module of another interface, this device knows none of the reader's ioctls. */
	mount_privately("/dev/null", LOCKSTAT_DEVICE, NULL, NULL);
	EXPECT_TRUE(reader_refused(reader_run("-l"), EXIT_FAILURE, "do not match; build both"));
}

TEST(device_not_passed_into_a_container)
{
	module_load("lockstat", "");
	mount_privately("tmpfs", "/dev", "tmpfs", NULL);
	EXPECT_TRUE(reader_refused(reader_run("-l"), EXIT_FAILURE, "is missing; in a container"));
}

TEST(too_many_captures)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK, 1);

	module_load("lockstat", "");
	for (int i = 1; i < LOCKSTAT_MAX_CAPTURES; i++)
		device_start(&config);
	EXPECT_TRUE(reader_refused(reader_run("-- echo ran"), EXIT_FAILURE,
				   "too many captures.*; end one"));
}

TEST(output_is_checked_before_the_command_runs)
{
	module_load("lockstat", "");
	EXPECT_TRUE(reader_refused(reader_run("--output /nosuch/file -- echo ran"), EXIT_FAILURE,
				   "cannot write /nosuch/file: No such file"));
}

static void write_to_full_device(void)
{
	dup2(open("/dev/full", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
}

TEST(full_standard_output)
{
	module_load("lockstat", "");
	reader_prepare = write_to_full_device;
	EXPECT_TRUE(reader_refused(reader_run("-l"), EXIT_FAILURE,
				   "standard output: No space left"));
}

TEST(full_disk_keeps_the_previous_result)
{
	module_load("lockstat", "");
	mount_privately("tmpfs", "/tmp", "tmpfs", "nr_blocks=1");
	text_write("/tmp/result", "previous");
	EXPECT_TRUE(reader_refused(reader_run("--output /tmp/result"), EXIT_FAILURE,
				   "/tmp/result: No space left"));
	EXPECT_STREQ("previous", text_read(open("/tmp/result", O_RDONLY)));
}

TEST_HARNESS_MAIN
