// SPDX-License-Identifier: GPL-2.0
/* lockstat-read ibs, from perf_event_open() to its output, on simulated PMUs. */
#include <fcntl.h>
#include <linux/bpf.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "ibs/synthetic.h"
#include "lib/harness.h"
#include "lib/mount.h"
#include "modules/ibs_standin.h"

#define REQUESTS "/tmp/ibs_test.requests"
#define REAL_IBS "this machine has real IBS PMUs"
#define RECORDING "/tmp/ibs_test.recording"
/* A command whose child makes the samples of REQUESTS. */
#define REPLAY "sh -c 'cat " REQUESTS " >" IBS_STANDIN_DEVICE "; exit 0'"
#define PERF_RECORD "perf record -q -B -N --no-bpf-event --synth=no -a -R -c 100000"

/* The reader's ring of 512 KiB holds 5,041 of the samples that load_at() makes. */
#define RING_SAMPLES 5041
#define RECORDED_SAMPLE_SIZE 128
#define HEADER_SIZE 88

#define DISK "/mnt"
#define SAVED DISK "/saved.ibs"
#define OLDER "an older recording\n"
#define SUDO_USER 1234

static struct {
	long left, right;
} __attribute__((aligned(64))) shared_counters;

static bool kernel_is_at_least(int major, int minor)
{
	struct utsname system;
	int have[2];

	REQUIRE(!uname(&system) && sscanf(system.release, "%d.%d", have, have + 1) == 2);
	return have[0] > major || (have[0] == major && have[1] >= minor);
}

static void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	REQUIRE(!sched_setaffinity(0, sizeof(set), &set));
}

static void move_to_first_cpu(void)
{
	move_to(0);
}

static void put_request(const char *path, const struct ibs_case *sample, int count)
{
	struct ibs_standin_request request = { sample->is_fetch, count, sample->nr_registers,
					       sample->caps };
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);

	memcpy(request.registers, sample->registers, sizeof(request.registers));
	REQUIRE(write(fd, &request, sizeof(request)) == sizeof(request));
	close(fd);
}

static struct ibs_case *load_at(unsigned long code, unsigned long data)
{
	static struct ibs_case load;

	load = (struct ibs_case)OP_CASE("", 0, 0, "", OP_CTL, code, 0, 3, LOAD_MISS | AT(32, 200),
					data, PHYSICAL);
	return &load;
}

static void make_loads(unsigned long code, unsigned long data, int count)
{
	put_request(IBS_STANDIN_DEVICE, load_at(code, data), count);
}

static unsigned long kernel_symbol(const char *name)
{
	FILE *kallsyms = fopen("/proc/kallsyms", "r");
	unsigned long address;
	char found[1024];

	while (fscanf(kallsyms, "%lx %*c %1023s%*[^\n]", &address, found) == 2) {
		if (!strcmp(found, name))
			return address;
	}
	abort();
}

static json_object *samples_of(const struct reader *reader)
{
	return json_at(reader_json(reader), "samples");
}

static bool has_real_ibs(void)
{
	module_unload("ibs_standin");
	return !access("/sys/bus/event_source/devices/ibs_op", F_OK);
}

static bool load_standin(const char *parameters)
{
	if (has_real_ibs())
		return false;
	module_load("ibs_standin", parameters);
	unlink(REQUESTS);
	return true;
}

TEST(a_machine_without_ibs_says_why)
{
	if (has_real_ibs())
		SKIP(return, REAL_IBS);
	EXPECT_TRUE(reader_refused(reader_run("ibs op -- echo ran"), 1, "IBS is unavailable: .+"));
	EXPECT_TRUE(reader_refused(reader_run("ibs record fetch -d 1"), 1, "IBS is unavailable"));
}

/* How perf prints our fields: the register's line, and the label in it. */
static const struct {
	const char *field, *line, *label;
} perf_labels[] = {
	{ "period", "ibs_", "MaxCnt" },
	{ "enable", "ibs_", "En" },
	{ "valid", "ibs_", "Val" },
	{ "rip", "IbsOpRip:", NULL },
	{ "lin_addr", "IbsDCLinAd:", NULL },
	{ "lin_addr", "IbsFetchLinAd:", NULL },
	{ "phys_addr", "IbsDCPhysAd:", NULL },
	{ "phys_addr", "IbsFetchPhysAd:", NULL },
	{ "branch_target", "IbsBrTarget:", NULL },
	{ "cnt_ctl", "ibs_op_ctl:", "CntCtl" },
	{ "comp_to_ret", "ibs_op_data:", "CompToRetCtr" },
	{ "tag_to_ret", "ibs_op_data:", "TagToRetCtr" },
	{ "return", "ibs_op_data:", "OpReturn" },
	{ "taken", "ibs_op_data:", "OpBrnTaken" },
	{ "mispredicted", "ibs_op_data:", "OpBrnMisp" },
	{ "branch", "ibs_op_data:", "BrnRet" },
	{ "rip_invalid", "ibs_op_data:", "RipInvalid" },
	{ "fused", "ibs_op_data:", "BrnFuse" },
	{ "microcode", "ibs_op_data:", "Microcode" },
	{ "data_src", "ibs_op_data2:", "DataSrc" },
	{ "remote_node", "ibs_op_data2:", "RmtNode" },
	{ "load", "ibs_op_data3:", "LdOp" },
	{ "store", "ibs_op_data3:", "StOp" },
	{ "l1_dtlb_miss", "ibs_op_data3:", "DcL1TlbMiss" },
	{ "l2_dtlb_miss", "ibs_op_data3:", "DcL2TlbMiss" },
	{ "l1_dtlb_2m", "ibs_op_data3:", "DcL1TlbHit2M" },
	{ "l1_dtlb_1g", "ibs_op_data3:", "DcL1TlbHit1G" },
	{ "dc_miss", "ibs_op_data3:", "DcMiss" },
	{ "misaligned", "ibs_op_data3:", "DcMisAcc" },
	{ "write_combining", "ibs_op_data3:", "DcWcMemAcc" },
	{ "uncached", "ibs_op_data3:", "DcUcMemAcc" },
	{ "locked", "ibs_op_data3:", "DcLockedOp" },
	{ "miss_no_mab", "ibs_op_data3:", "DcMissNoMabAlloc" },
	{ "lin_valid", "ibs_op_data3:", "DcLinAddrValid" },
	{ "phys_valid", "ibs_op_data3:", "DcPhyAddrValid" },
	{ "l2_miss", "ibs_op_data3:", "L2Miss" },
	{ "prefetch", "ibs_op_data3:", "SwPf" },
	{ "width", "ibs_op_data3:", "OpMemWidth" },
	{ "open_requests", "ibs_op_data3:", "OpDcMissOpenMemReqs" },
	{ "miss_lat_raw", "ibs_op_data3:", "DcMissLat" },
	{ "load_miss_lat", "ibs_op_data3:", "DcMissLat" },
	{ "tlb_refill_lat", "ibs_op_data3:", "TlbRefillLat" },
	{ "fetch_count", "ibs_fetch_ctl:", "Cnt" },
	{ "fetch_lat", "ibs_fetch_ctl:", "Lat" },
	{ "fetch_complete", "ibs_fetch_ctl:", "Comp" },
	{ "ic_miss", "ibs_fetch_ctl:", "IcMiss" },
	{ "phys_valid", "ibs_fetch_ctl:", "PhyAddrValid" },
	{ "l1_itlb_miss", "ibs_fetch_ctl:", "L1TlbMiss" },
	{ "l2_itlb_miss", "ibs_fetch_ctl:", "L2TlbMiss" },
	{ "rand_en", "ibs_fetch_ctl:", "RandEn" },
	{ "l2_miss", "ibs_fetch_ctl:", "L2Miss" },
	{ "op_cache_miss", "ibs_fetch_ctl:", "FetchOcMiss" },
	{ "l3_miss", "ibs_fetch_ctl:", "FetchL3Miss" },
	{ "tlb_refill_lat", "ic_ibs_ext_ctl:", "IbsItlbRefillLat" },
};

/* Returns how many fields the line has in common with @sample. perf also prints leftovers. */
static int compare_line(const char *line, json_object *sample, int *differences)
{
	int compared = 0;

	for (size_t i = 0; i < ARRAY_SIZE(perf_labels); i++) {
		const char *ours = json_text(sample, perf_labels[i].field), *theirs;
		char label[32];

		snprintf(label, sizeof(label), perf_labels[i].label ? " %s " : "\t",
			 perf_labels[i].label);
		theirs = strstr(line, label);
		if (!ours || !theirs || strstr(line, perf_labels[i].line) != line)
			continue;
		compared++;
		if (strtoull(ours, NULL, 0) ==
		    strtoull(theirs + strlen(label), NULL, perf_labels[i].label ? 10 : 16))
			continue;
		fprintf(stderr, "# %s is %s, but perf has %s", perf_labels[i].field, ours, line);
		++*differences;
	}
	return compared;
}

static int differences_from_perf(const char *kind)
{
	json_object *samples = samples_of(reader_run("ibs %s --json -- " REPLAY, kind));
	int differences = 0, compared = 0;
	json_object *sample = NULL;
	char line[1024], *command;
	size_t next = 0;
	FILE *dump;

	REQUIRE(asprintf(&command, "%s -e ibs_%s// -o %s -- %s && perf report -D -i %s",
			 PERF_RECORD, kind, RECORDING, REPLAY, RECORDING) > 0);
	dump = popen(command, "r");
	while (fgets(line, sizeof(line), dump)) {
		if (strstr(line, "ibs_op_ctl:") || strstr(line, "ibs_fetch_ctl:")) {
			/* perf passes over a sample that is not valid. */
			do
				sample = json_object_array_get_idx(samples, next++);
			while (!json_number(sample, "valid"));
		}
		if (sample)
			compared += compare_line(line, sample, &differences);
	}
	REQUIRE(!pclose(dump));
	fprintf(stderr, "# %s: %d fields compared with perf\n", kind, compared);
	REQUIRE(compared >= 10 * json_object_array_length(samples));
	return differences;
}

/* Puts in REQUESTS, and in @cases, those that need no particular CPU model. */
static size_t request_cases(bool is_fetch, struct ibs_case *cases)
{
	size_t count = 0;

	REQUIRE(read_published("ibs/published.tsv", cases) == NR_PUBLISHED);
	memcpy(cases + NR_PUBLISHED, synthetic_cases, sizeof(synthetic_cases));
	unlink(REQUESTS);
	for (size_t i = 0; i < NR_PUBLISHED + ARRAY_SIZE(synthetic_cases); i++) {
		if (cases[i].is_fetch == is_fetch && !cases[i].signature) {
			put_request(REQUESTS, &cases[i], 1);
			cases[count++] = cases[i];
		}
	}
	return count;
}

TEST(known_samples_decode_as_expected)
{
	struct ibs_case cases[NR_PUBLISHED + ARRAY_SIZE(synthetic_cases)];

	if (!load_standin(""))
		SKIP(return, REAL_IBS);
	for (int is_fetch = 0; is_fetch <= 1; is_fetch++) {
		const char *kind = is_fetch ? "fetch" : "op";
		size_t count = request_cases(is_fetch, cases);
		json_object *samples = samples_of(reader_run("ibs %s --json -- " REPLAY, kind));

		ASSERT_EQ(count, json_object_array_length(samples));
		for (size_t i = 0; i < count; i++)
			EXPECT_EQ(0, count_mismatches(cases[i].name, cases[i].expected,
						      json_object_array_get_idx(samples, i)));
	}
}

TEST(perf_decodes_them_alike)
{
	struct ibs_case cases[NR_PUBLISHED + ARRAY_SIZE(synthetic_cases)];

	if (!kernel_is_at_least(5, 15))
		SKIP(return, "this kernel's perf cannot decode IBS");
	if (!load_standin(""))
		SKIP(return, REAL_IBS);
	/* Each run of perf would visit every module's file, which takes a guest long. */
	mount_privately("tmpfs", "/lib/modules", "tmpfs", NULL);
	request_cases(false, cases);
	EXPECT_EQ(0, differences_from_perf("op"));
	request_cases(true, cases);
	EXPECT_EQ(0, differences_from_perf("fetch"));
}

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

TEST(a_cache_line_has_its_variable_cpus_and_code)
{
	unsigned long lock = kernel_symbol("tasklist_lock"), code = kernel_symbol("do_exit");
	struct reader *reader;

	if (!load_standin(""))
		SKIP(return, REAL_IBS);
	reader = reader_begin("ibs op -a --by line");
	for (int cpu = 0; cpu < 2; cpu++) {
		move_to(cpu);
		make_loads(code + 4, lock, 1);
		make_loads((long)move_to,
			   (long)(cpu ? &shared_counters.right : &shared_counters.left), 1);
	}
	reader_end(reader);
	EXPECT_TRUE(text_matches(reader->out,
				 "^ +2 +50.00%% +2 +200.0 .* <tasklist_lock> cpus=0-1$"));
	EXPECT_TRUE(text_matches(reader->out, "<tasklist_lock> do_exit.0x4 ..kernel.kallsyms.."));
	EXPECT_TRUE(text_matches(reader->out, "<shared_counters> pid=%d cpus=0-1$", getpid()));
	EXPECT_TRUE(text_matches(reader->out,
				 "0x08 <shared_counters.0x8> move_to .ibs_test. cpus=1$"));
}

/* Each of a command, a process and a CPU gets one sample of its own, and one from outside. */
static void check_scopes(struct __test_metadata *_metadata)
{
	struct reader *reader;
	json_object *samples;

	put_request(REQUESTS, load_at(0x1000, LINEAR), 1);
	reader = reader_spawn("ibs op --json -- sh -c 'echo >&0; read line; cat %s >%s; exit 0'",
			      REQUESTS, IBS_STANDIN_DEVICE);
	ASSERT_EQ(1, read(reader->input, &(char){ 0 }, 1));
	make_loads(0x2000, LINEAR, 1);
	samples = samples_of(reader_end(reader));
	ASSERT_EQ(1, json_object_array_length(samples));
	EXPECT_STREQ("cat", json_text(samples, "0/comm"));

	reader = reader_begin("ibs op --json -p %d -C 1", getpid());
	for (int cpu = 0; cpu < 2; cpu++) {
		move_to(cpu);
		make_loads((long)move_to, LINEAR, 1);
	}
	ASSERT_EQ(0, system(REPLAY));
	samples = samples_of(reader_end(reader));
	ASSERT_EQ(1, json_object_array_length(samples));
	EXPECT_EQ(0, count_mismatches("-p", "cpu=1 comm=ibs_test object=ibs_test symbol=move_to",
				      json_at(samples, "0")));
}

TEST(scopes_hold_where_every_cpu_must_be_sampled)
{
	if (!load_standin(""))
		SKIP(return, REAL_IBS);
	check_scopes(_metadata);
}

TEST(scopes_hold_with_events_on_tasks)
{
	if (!kernel_is_at_least(6, 2))
		SKIP(return, "IBS on a task needs Linux 6.2");
	if (!load_standin("per_task=1"))
		SKIP(return, REAL_IBS);
	check_scopes(_metadata);
}

static unsigned long load_and_find_code(const char *module)
{
	char *path;

	module_load(module, "");
	REQUIRE(asprintf(&path, "/sys/module/%s/sections/.text", module) > 0);
	/* Past any padding before the first function. */
	return strtoul(text_read(open(path, O_RDONLY)), NULL, 16) + 0x20;
}

TEST(a_module_that_comes_or_goes_has_its_own_name_or_none)
{
	unsigned long first;
	struct reader *reader;

	if (!load_standin(""))
		SKIP(return, REAL_IBS);
	first = load_and_find_code("tracepoint_users");
	reader = reader_begin("ibs op -a");
	make_loads(first, LINEAR, 1);
	WAIT_UNTIL(text_size(reader->out_fd));
	module_unload("tracepoint_users");
	make_loads(load_and_find_code("known_waits"), LINEAR, 1);
	make_loads(first, LINEAR, 1);
	reader_end(reader);
	module_unload("known_waits");
	EXPECT_TRUE(text_matches(reader->out, "\\`.* ..tracepoint_users..:.*\n(.*(%s):.*\n){2}\\'",
				 ".unknown. ..kernel.kallsyms..|..known_waits.."));
}

static bool compiles_bpf(void)
{
	int fd = open("/proc/sys/net/core/bpf_jit_enable", O_RDONLY);

	return fd >= 0 && atoi(text_read(fd));
}

/* Returns where the kernel has put its code, which is never run. */
static unsigned long load_bpf_program(const char *name)
{
	const struct bpf_insn code[] = { { BPF_ALU64 | BPF_MOV | BPF_K }, { BPF_JMP | BPF_EXIT } };
	unsigned long address = 0;
	struct bpf_prog_info info = { .nr_jited_ksyms = 1, .jited_ksyms = (long)&address };
	union bpf_attr attr;
	int fd;

	/* Before Linux 5.11 a program shares this limit with the reader's rings. */
	REQUIRE(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }));
	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	attr.insn_cnt = ARRAY_SIZE(code);
	attr.insns = (long)code;
	attr.license = (long)"GPL";
	strcpy(attr.prog_name, name);
	fd = syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
	memset(&attr, 0, sizeof(attr));
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (long)&info;
	REQUIRE(!syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &attr, sizeof(attr)) && address);
	return address;
}

TEST(bpf_code_has_its_own_name_whenever_it_was_loaded)
{
	unsigned long early;
	struct reader *reader;

	if (!compiles_bpf() || !kernel_is_at_least(5, 1))
		SKIP(return, "this kernel announces no BPF code");
	if (!load_standin(""))
		SKIP(return, REAL_IBS);
	early = load_bpf_program("early");
	reader = reader_begin("ibs op -a");
	make_loads(early + 2, LINEAR, 1);
	make_loads(load_bpf_program("late") + 2, LINEAR, 1);
	EXPECT_TRUE(text_matches(reader_end(reader)->out,
				 "_early.0x2 ..bpf..:.*\n.*_late.0x2 ..bpf..:"));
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
	reader_prepare = move_to_first_cpu;
	reader = reader_begin("ibs record op -a");
	move_to(1);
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
