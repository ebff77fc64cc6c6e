// SPDX-License-Identifier: GPL-2.0
/* lockstat-read ibs, from perf_event_open() to its output, on simulated PMUs. */
#include <fcntl.h>
#include <linux/bpf.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "lib/affinity.h"
#include "lib/facts.h"
#include "lib/kallsyms.h"
#include "lib/mount.h"
#include "lib/parameter.h"
#include "standin.h"

#define RECORDING "/tmp/ibs_test.recording"
/* A command whose child makes the samples of REQUESTS. */
#define REPLAY "sh -c 'cat " REQUESTS " >" IBS_STANDIN_DEVICE "; exit 0'"
#define PERF_RECORD "perf record -q -B -N --no-bpf-event --synth=no -a -R -c 100000"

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

/* Also the code of this program's samples, which must be given this name. */
static void move_to(int cpu)
{
	pin_to(cpu);
}

static json_object *samples_of(const struct reader *reader)
{
	return json_at(reader_json(reader), "samples");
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

	if (!kernel_is_at_least(5, 15) || !kernel_has("x86"))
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

TEST(a_cache_line_has_its_variable_cpus_and_code)
{
	unsigned long lock = kernel_symbol("tasklist_lock"), code = kernel_symbol("do_exit");
	struct reader *reader;

	if (!kernel_has("kallsyms_all"))
		SKIP(return, NO_KALLSYMS_ALL);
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

#define BPF_HARDENING "/proc/sys/net/core/bpf_jit_harden"
#define BPF_KALLSYMS "/proc/sys/net/core/bpf_jit_kallsyms"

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
	unsigned long early, hardening, listing;
	struct reader *reader;

	if (!compiles_bpf() || !kernel_is_at_least(5, 1))
		SKIP(return, "this kernel announces no BPF code");
	if (!load_standin(""))
		SKIP(return, REAL_IBS);
	/* With RHEL's default for the first, or 5.4's for the second, kallsyms lists no BPF code. */
	hardening = parameter_number(BPF_HARDENING);
	listing = parameter_number(BPF_KALLSYMS);
	text_write(BPF_HARDENING, "0");
	text_write(BPF_KALLSYMS, "1");
	early = load_bpf_program("early");
	reader = reader_begin("ibs op -a");
	make_loads(early + 2, LINEAR, 1);
	make_loads(load_bpf_program("late") + 2, LINEAR, 1);
	EXPECT_TRUE(text_matches(reader_end(reader)->out,
				 "_early.0x2 ..bpf..:.*\n.*_late.0x2 ..bpf..:"));
	text_write(BPF_HARDENING, "%lu", hardening);
	text_write(BPF_KALLSYMS, "%lu", listing);
}

TEST_HARNESS_MAIN
