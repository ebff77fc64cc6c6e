// SPDX-License-Identifier: GPL-2.0
/* freq and ibs as on a KVM host. perf_event_open() is simulated, and gives made-up samples. */
#include <sys/mman.h>
#include <sys/syscall.h>

#include "../selftests/ibs/synthetic.h"
#include "perf/sampler.h"
#include "tests/command.h"
#include "tests/fake_system.h"

#define COUNT_IN_GROUP 3 /* ref-cycles, cpu-clock and the TSC */

struct made_up_sample {
	struct perf_event_header header;
	u64 ip;
	struct record_origin origin;
	union {
		u64 group[1 + COUNT_IN_GROUP];
		struct {
			u32 size;
			u32 caps;
			u64 registers[7];
		} raw;
	};
};

static struct made_up_sample samples[4];
static size_t nr_samples;

static long host_variable;

static void host_function(void)
{
}

/* The first event's ring holds the samples, and any other's is empty. */
static int open_simulated_event(void)
{
	struct perf_event_mmap_page control = { .data_head = nr_samples * sizeof(*samples) };
	int fd = memfd_create("ring", 0);

	if (ftruncate(fd, getpagesize() + SAMPLER_RING_SIZE) ||
	    pwrite(fd, &control, sizeof(control), 0) < 0 ||
	    pwrite(fd, samples, control.data_head, getpagesize()) < 0)
		abort();
	nr_samples = 0;
	return fd;
}

/* These two take the place of the C library's. */
long syscall(long number, ...)
{
	long word[4];
	va_list list;

	if (number == SYS_perf_event_open)
		return open_simulated_event();
	va_start(list, number);
	for (size_t i = 0; i < ARRAY_SIZE(word); i++)
		word[i] = va_arg(list, long);
	va_end(list);
	return REAL(syscall, "syscall")(number, word[0], word[1], word[2], word[3]);
}

int ioctl(int fd, unsigned long request, ...)
{
	return 0;
}

static struct made_up_sample *add_sample(int mode, u64 ip)
{
	struct made_up_sample *sample = &samples[nr_samples++];

	*sample = (struct made_up_sample){
		.header = { PERF_RECORD_SAMPLE, mode, sizeof(*sample) },
		.ip = ip,
		.origin = { .pid = getpid(), .tid = getpid(), .time = nr_samples },
	};
	return sample;
}

static void add_counts(int mode, u64 ip)
{
	u64 *group = add_sample(mode, ip)->group;

	group[0] = COUNT_IN_GROUP;
	for (int i = 1; i <= COUNT_IN_GROUP; i++)
		group[i] = 1000 * nr_samples;
}

static void add_load(int mode, u64 ip, u64 address)
{
	const u64 registers[] = { OP_CTL, ip, 0, 0, LOAD, address, PHYSICAL };
	struct made_up_sample *sample = add_sample(mode, ip);

	sample->raw.size = sizeof(sample->raw.caps) + sizeof(registers);
	memcpy(sample->raw.registers, registers, sizeof(registers));
}

static const char *result_of(const char *line)
{
	char *scratch = enter_scratch();
	const char *result;

	make_pmu("ibs_op", 41, "unused");
	make_pmu("msr", 42, "tsc");
	write_file("kallsyms", intern_format("%llx T host_kernel_function\n", (u64)CODE));
	result = output_of(intern_format("%s --json -d 0.05 -p %d", line, getpid()));
	remove_scratch(scratch);
	return result;
}

static int mismatches(const char *result, const char *path, const char *expected)
{
	return count_mismatches(path, expected, json_in(result, path));
}

TEST(freq_gives_a_guest_none_of_the_hosts_symbols)
{
	const char *result;

	add_counts(PERF_RECORD_MISC_GUEST_KERNEL, CODE);
	add_counts(PERF_RECORD_MISC_GUEST_USER, (long)host_function);
	add_counts(PERF_RECORD_MISC_USER, (long)host_function);
	result = result_of("freq");
	EXPECT_EQ(0, mismatches(result, "/rows/0",
				"comm=sampler_test object=[guest] symbol=[unknown] samples=2"));
	EXPECT_EQ(0, mismatches(result, "/rows/1", "symbol=host_function samples=1"));
}

TEST(ibs_gives_a_guest_none_of_the_hosts_symbols)
{
	const char *result;

	add_load(PERF_RECORD_MISC_GUEST_USER | PERF_RECORD_MISC_EXACT_IP, (long)host_function,
		 (long)&host_variable);
	add_load(PERF_RECORD_MISC_USER, (long)host_function, (long)&host_variable);
	result = result_of("ibs op");
	EXPECT_EQ(0, mismatches(result, "/samples/0", "object=[guest] symbol=- variable=-"));
	EXPECT_EQ(0,
		  mismatches(result, "/samples/1", "symbol=host_function variable=host_variable"));
}

TEST(a_guests_cache_line_is_not_the_hosts)
{
	const char *result;

	add_load(PERF_RECORD_MISC_GUEST_KERNEL, CODE, LINEAR);
	add_load(PERF_RECORD_MISC_GUEST_KERNEL, CODE, LINEAR);
	add_load(PERF_RECORD_MISC_KERNEL, CODE, LINEAR);
	result = result_of("ibs op --by line");
	EXPECT_EQ(0, mismatches(result, "/rows/0",
				intern_format("samples=2 guest=true pid=%d", getpid())));
	EXPECT_EQ(0, mismatches(result, "/rows/1", "samples=1 guest=false pid=-"));
}

TEST_HARNESS_MAIN
