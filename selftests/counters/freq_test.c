// SPDX-License-Identifier: GPL-2.0
/* lockstat-read freq, on simulated counters whose rates depend on the function that is running. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "figures.h"
#include "lib/mount.h"

#define WORKLOAD_VARIABLE "FREQ_TEST_WORKLOAD"
#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define TURBO_TICKS 1500000000ULL
#define SLOW_TICKS (2 * TURBO_TICKS)

SPINNER(spin_in_turbo)
SPINNER(spin_slowly)

#define SIMULATE_IN(function, msr, permille)               \
	SIMULATE("rate", "0 %x %u %lx %lx", msr, permille, \
		 (unsigned long)__start_##function##_code, \
		 (unsigned long)__stop_##function##_code)

/* This program is also the command to measure. It runs before the library's constructors. */
static void __attribute__((constructor(101))) run_as_workload(void)
{
	if (!getenv(WORKLOAD_VARIABLE))
		return;
	pin_to(0);
	SIMULATE_IN(spin_in_turbo, MSR_APERF, 1400);
	SIMULATE_IN(spin_in_turbo, MSR_MPERF, 1000);
	SIMULATE_IN(spin_slowly, MSR_APERF, 400);
	SIMULATE_IN(spin_slowly, MSR_MPERF, 800);
	spin_in_turbo(TURBO_TICKS);
	spin_slowly(SLOW_TICKS);
	_exit(0);
}

static bool shows(json_object *row, double aperf, double mperf)
{
	double tsc = tsc_mhz();

	return within_3_percent(row, "tsc_mhz", tsc) &&
	       within_3_percent(row, "avg_mhz", tsc * aperf) &&
	       within_3_percent(row, "bzy_mhz", tsc * aperf / mperf);
}

static bool recovers_each_function(void)
{
	json_object *result, *turbo, *slow;

	simulation_begin();
	module_load("lockstat", SAPPHIRE_RAPIDS);
	result = reader_json(reader_run(
		"freq --json -F 200 -- sh -c '%s=1 counters/freq_test; true'", WORKLOAD_VARIABLE));
	turbo = rows_one(result, "comm=freq_test object=freq_test symbol=spin_in_turbo");
	slow = rows_one(result, "comm=freq_test object=freq_test symbol=spin_slowly");

	return shows(turbo, 1.4, 1) && shows(slow, 0.4, 0.8) &&
	       !rows_count(result, "comm=swapper*") &&
	       figure(slow, "overhead_percent") > 1.5 * figure(turbo, "overhead_percent") &&
	       figure(slow, "overhead_percent") < 2.5 * figure(turbo, "overhead_percent");
}

TEST(rates_differ_by_function)
{
	EXPECT_RECOVERED(recovers_each_function());
}

TEST(table_names_kernel_functions)
{
	struct reader *reader;

	module_load("lockstat", SAPPHIRE_RAPIDS);
	reader = reader_run("freq -F 200 -- dd if=/dev/urandom of=/dev/null bs=1M count=16");
	EXPECT_EQ(0, reader->status);
	EXPECT_TRUE(text_matches(reader->out, "\\`Overhead +TSC MHz +AVG MHz +BZY MHz +%s",
				 "Command +Shared Object +Symbol$"));
	EXPECT_TRUE(text_matches(reader->out, " dd +\\[kernel.kallsyms\\] +[a-z_]"));
}

/* Each change of name is a record, and the ring holds fewer than this many. */
static void overflow_the_ring(void)
{
	for (int i = 0; i < 20000; i++)
		prctl(PR_SET_NAME, "flood");
}

TEST(lost_samples_are_reported)
{
	struct reader *reader;

	module_load("lockstat", SAPPHIRE_RAPIDS);
	pin_to(0);
	reader = reader_begin("freq --json -F 200 -C 0");
	kill(reader->pid, SIGSTOP);
	ASSERT_EQ(reader->pid, waitpid(reader->pid, NULL, WUNTRACED));
	overflow_the_ring();
	kill(reader->pid, SIGCONT);

	EXPECT_GT(json_number(reader_json(reader_end(reader)), "lost_samples"), 0);
	EXPECT_TRUE(text_matches(reader->err, "lost [0-9]+ samples"));
}

TEST(without_the_module_msr_serves)
{
	struct reader *reader;

	module_unload("lockstat");
	reader = reader_begin("freq -x, -E 1 -F 200 -p %d", getpid());
	prctl(PR_SET_NAME, "=a,b");
	spin_slowly(TURBO_TICKS);
	reader_end(reader);

	EXPECT_EQ(2, text_count(reader->out, '\n'));
	EXPECT_TRUE(text_matches(reader->out, "^[0-9.]+, [0-9]+, [-0-9]+, [-0-9]+, %s",
				 "\\\\x3da\\\\x2cb, freq_test, spin_slowly$"));
	EXPECT_EQ(strstr(reader->out, ", -, -, ") != NULL,
		  strstr(reader->err, "AVG MHz and BZY MHz are unavailable") != NULL);
}

/* Only a child can enter it, so this process stays behind to pass on the status. */
static void enter_pid_namespace(void)
{
	int status;

	REQUIRE(!unshare(CLONE_NEWPID));
	if (!fork())
		return;
	REQUIRE(wait(&status) > 0 && WIFEXITED(status));
	_exit(WEXITSTATUS(status));
}

static void enter_container(void)
{
	enter_pid_namespace();
	mount_privately("proc", "/proc", "proc", NULL);
}

TEST(tasks_outside_the_pid_namespace_have_no_name)
{
	struct reader *reader;
	json_object *result;

	reader_prepare = enter_container;
	reader = reader_begin("freq --json -F 200 -a");
	ASSERT_EQ(0, system("exec true"));
	spin_slowly(TURBO_TICKS / 2);
	result = reader_json(reader_end(reader));

	EXPECT_LT(0, rows_count(result, "comm=(outside) object=?unknown?"));
	EXPECT_EQ(0, rows_count(result, "comm=true"));
	EXPECT_EQ(0, rows_count(result, "comm=swapper"));
}

/* The reader is process 1 there, and /proc/1 is another. */
TEST(the_proc_of_another_pid_namespace_lends_no_names)
{
	char *init = text_read(open("/proc/1/comm", O_RDONLY));
	struct reader *reader;

	reader_prepare = enter_pid_namespace;
	reader = reader_run("freq --json -a -d 0.5");
	EXPECT_EQ(0, rows_count(reader_json(reader), "comm=%s", strsep(&init, "\n")));
	EXPECT_TRUE(text_matches(reader->err, "/proc belongs to another pid namespace"));
}

static void *spin_for_ever(void *unused)
{
	for (;;)
		spin_slowly(SLOW_TICKS);
	return NULL;
}

static bool is_zombie(pid_t pid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	return strstr(text_read(open(path, O_RDONLY)), "State:\tZ");
}

TEST(a_process_keeps_its_symbols_without_its_main_thread)
{
	struct reader *reader;
	pid_t child = fork();

	if (!child) {
		REQUIRE(!pthread_create(&(pthread_t){ 0 }, NULL, spin_for_ever, NULL));
		syscall(SYS_exit, 0);
	}
	WAIT_UNTIL(is_zombie(child));
	reader = reader_run("freq --json -F 200 -d 0.5 -p %d", child);
	kill(child, SIGKILL);
	EXPECT_STREQ("spin_slowly", json_text(reader_json(reader), "rows/0/symbol"));
}

TEST(the_vdso_has_symbols)
{
	struct reader *reader = reader_begin("freq --json -F 200 -p %d", getpid());
	double end = now_us() + 500000;

	/* Unlike the fine clocks, it is read without a system call whatever the clock source. */
	while (now_us() < end) {
		for (int i = 0; i < 10000; i++)
			clock_gettime(CLOCK_MONOTONIC_COARSE, &(struct timespec){});
	}
	EXPECT_EQ(1, rows_count(reader_json(reader_end(reader)),
				"object=?vdso? symbol=clock_gettime"));
}

static void drop_cap_sys_admin(void)
{
	REQUIRE(!prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN));
}

TEST(a_refusal_names_the_capability_that_debian_wants)
{
	char *original = text_read(open(PARANOID, O_RDONLY));
	struct reader *at_2, *at_3;

	reader_prepare = drop_cap_sys_admin;
	text_write(PARANOID, "2");
	at_2 = reader_run("freq -d 0.01");
	text_write(PARANOID, "3");
	at_3 = reader_run("freq -d 0.01");
	text_write(PARANOID, "%s", original);

	if (at_2->status == at_3->status)
		SKIP(return, "this kernel has no CAP_PERFMON, or no third level of paranoia");
	EXPECT_EQ(0, at_2->status);
	EXPECT_TRUE(reader_refused(at_3, 1, "perf_event_paranoid at 3.*CAP_SYS_ADMIN"));
}

TEST(bad_arguments_are_usage_errors)
{
	EXPECT_EQ(2, reader_run("freq -F 0 -d 1")->status);
	EXPECT_EQ(2, reader_run("freq -F 100001 -d 1")->status);
	EXPECT_EQ(2, reader_run("freq -G / -d 1")->status);
}

TEST_HARNESS_MAIN
