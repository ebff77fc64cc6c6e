// SPDX-License-Identifier: GPL-2.0
/* The reader's own memory, which the unit tests cannot see under their sanitizers. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "lib/actors.h"
#include "lib/harness.h"
#include "lib/known.h"
#include "lib/mount.h"

#define SAVED "/tmp/saved"
#define KERNEL_TYPES "/sys/kernel/btf/vmlinux"
#define NR_ROWS 4000
#define BATCH 200
#define NAMES_TO_SETTLE 4000
#define NAMES_TO_GROW 6000
/* Under half of what those names take if none is ever freed. */
#define MAX_GROWTH_KB 200

#define RESULT_HEAD                                                               \
	"{\"format\":1,\"host\":\"h\",\"kernel\":\"k\",\"source\":\"probes\","    \
	"\"duration_ns\":1000,\"open_waits\":0,\"losses\":{},\"unavailable\":[]," \
	"\"keys\":[\"thread\"],\"rows\":["

#define ONE_WAIT                                                                      \
	"\"contended\":1,\"wait_total_ns\":20,\"wait_max_ns\":20,\"wait_min_ns\":20," \
	"\"p50_ns\":20,\"p90_ns\":20,\"p99_ns\":20,\"histogram\":[{\"from_ns\":16,\"count\":1}]"

/* By thread and with one wait each: no row has less text for the memory that it takes. */
static long save_rows(int count)
{
	FILE *file = fopen(SAVED, "w");
	long size;

	fputs(RESULT_HEAD, file);
	for (int i = 0; i < count; i++)
		fprintf(file, "%s{\"tid\":%d,\"comm\":\"t%d\",%s}", i ? "," : "", i + 1, i,
			ONE_WAIT);
	fputs("]}\n", file);
	size = ftell(file);
	REQUIRE(!fclose(file));
	return size;
}

static long save_empty_objects(const char *head, const char *tail)
{
	FILE *file = fopen(SAVED, "w");
	long size;

	fputs(head, file);
	for (int i = 0; i < 200000; i++)
		fputs("{},", file);
	fputs(tail, file);
	size = ftell(file);
	REQUIRE(!fclose(file));
	return size;
}

static long peak_bytes(const char *line, int expected_status)
{
	struct reader *reader = reader_spawn("%s --output /dev/null", line);
	struct rusage usage;
	int status;

	REQUIRE(wait4(reader->pid, &status, 0, &usage) == reader->pid);
	REQUIRE(status == W_EXITCODE(expected_status, 0));
	return usage.ru_maxrss * 1024;
}

TEST(saved_result_takes_under_four_times_its_size)
{
	static const char *const lines[] = { "-i " SAVED " --json", "-i " SAVED " --flamegraph",
					     "diff --json " SAVED " " SAVED };

	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		long fixed, size, files = strncmp(lines[i], "diff", 4) ? 1 : 2;

		save_rows(1);
		fixed = peak_bytes(lines[i], 0);
		size = files * save_rows(NR_ROWS);
		EXPECT_GT(4 * size, peak_bytes(lines[i], 0) - fixed);
	}
}

TEST(empty_objects_are_refused_before_they_are_built)
{
	static const char *const forms[][2] = {
		{ "[", "{}]" },
		{ "{\"more\":[", "{}]}" },
		{ RESULT_HEAD, "{}]}" },
		{ RESULT_HEAD "[", "{}]]}" },
	};
	long fixed;

	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
	save_rows(1);
	fixed = peak_bytes("-i " SAVED, 0);
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		long size = save_empty_objects(forms[i][0], forms[i][1]);

		EXPECT_GT(4 * size, peak_bytes("-i " SAVED, EXIT_FAILURE) - fixed);
	}
}

static rlim_t data_limit;

static void limit_memory(void)
{
	REQUIRE(!setrlimit(RLIMIT_DATA, &(struct rlimit){ data_limit, data_limit }));
}

TEST(lack_of_memory_is_not_blamed_on_the_file)
{
	struct reader *reader;
	int refusals = 0;

	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
	save_rows(NR_ROWS / 2);
	reader_prepare = limit_memory;
	for (data_limit = 1 << 20; (reader = reader_run("-i " SAVED " -E 1"))->status; refusals++) {
		ASSERT_TRUE(reader_refused(reader, EXIT_FAILURE, "out of memory"));
		data_limit += data_limit / 6;
	}
	EXPECT_LT(0, refusals);
}

/* Each wait is by a thread of a new name. The reader gets to see one batch before the next. */
static long kb_after_new_names(const struct reader *reader, int count)
{
	static int serial;
	char name[16];

	for (int batch = 0; batch < count / BATCH; batch++) {
		long sleeps = atol(status_field(reader->pid, "\nvoluntary_ctxt_switches:"));

		for (int i = 0; i < BATCH; i++) {
			snprintf(name, sizeof(name), "name-%09d", serial++);
			REQUIRE(!prctl(PR_SET_NAME, name) && !known_time_out(1));
		}
		WAIT_UNTIL(atol(status_field(reader->pid, "\nvoluntary_ctxt_switches:")) > sleeps &&
			   is_in_state(reader->pid, 'S'));
	}
	return atol(status_field(reader->pid, "\nRssAnon:"));
}

static int terminal;

static void *drain_terminal(void *unused)
{
	char bytes[4096];

	while (read(terminal, bytes, sizeof(bytes)) > 0)
		;
	return NULL;
}

static void use_terminal(void)
{
	int fd = open(ptsname(terminal), O_RDWR | O_NOCTTY);

	dup2(fd, STDIN_FILENO);
	dup2(fd, STDOUT_FILENO);
	setenv("TERM", "vt100", 1);
}

static long growth_kb(const char *line)
{
	struct reader *reader;
	pthread_t drain;
	long settled, grown;

	load_modules("");
	/* Else any open wait for a lock on the heap has top load the kernel's types, at any time. */
	if (!access(KERNEL_TYPES, F_OK))
		mount_privately("/dev/null", KERNEL_TYPES, NULL, NULL);
	terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	REQUIRE(!unlockpt(terminal) && open(ptsname(terminal), O_RDWR | O_NOCTTY | O_CLOEXEC) >= 0);
	REQUIRE(!pthread_create(&drain, NULL, drain_terminal, NULL));
	reader_prepare = use_terminal;
	reader = reader_start("%s -Y semaphore --max-stack 1 -p %d", line, getpid());

	settled = kb_after_new_names(reader, NAMES_TO_SETTLE);
	grown = kb_after_new_names(reader, NAMES_TO_GROW);
	/* The heap steps up once, whenever the fullest interval comes. A leak would go on. */
	if (grown - settled >= MAX_GROWTH_KB) {
		log_retry("the reader's heap grew by a step");
		settled = grown;
		grown = kb_after_new_names(reader, NAMES_TO_GROW);
	}
	kill(reader->pid, SIGTERM);
	REQUIRE(!reader_wait(reader)->status);
	return grown - settled;
}

TEST(watch_does_not_grow)
{
	EXPECT_GT(MAX_GROWTH_KB, growth_kb("watch --min-wait 0 --rate 1000000 --output /dev/null"));
}

TEST(intervals_do_not_grow)
{
	EXPECT_GT(MAX_GROWTH_KB, growth_kb("-t -q -E 1 -I 10ms -M 256"));
}

TEST(top_does_not_grow)
{
	EXPECT_GT(MAX_GROWTH_KB, growth_kb("top -t -I 10ms -M 256"));
}

TEST_HARNESS_MAIN
