// SPDX-License-Identifier: GPL-2.0
/* IBS samples decoded, recorded and reported. It runs in user/, and needs no IBS. */
#include "../selftests/ibs/synthetic.h"
#include "cmd/commands.h"
#include "ibs/recording.h"
#include "ibs/show.h"
#include "tests/helpers.h"

#define PUBLISHED "../selftests/ibs/published.tsv"
/* Four synthetic samples as the first release wrote them. It must stay readable, unchanged. */
#define FORMAT_1 "../selftests/ibs/format-1.ibs"
#define FORMAT_1_END_SIZE 32
#define MAX_WORDS 16

/* The limit is only there to end a hang, and a million samples take a while on a busy host. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

struct printed {
	struct outcome ended;
	char *out;
};

static void run_ibs(const char *arguments, FILE *in, FILE *out)
{
	char *words[MAX_WORDS] = { "ibs" }, *rest = strdupa(arguments);
	int count = 1;

	while ((words[count] = strtok_r(rest, " ", &rest)))
		count++;
	dup2(fileno(in), STDIN_FILENO);
	lseek(STDIN_FILENO, 0, SEEK_SET);
	dup2(fileno(out), STDOUT_FILENO);
	_exit(cmd_ibs(count, words));
}

static struct printed run(const char *arguments, FILE *in)
{
	FILE *out = must(tmpfile());
	struct printed result;

	fflush(NULL);
	result.ended = OUTCOME_OF(run_ibs(arguments, in, out));
	result.out = read_whole(intern_format("/dev/fd/%d", fileno(out)));
	fclose(out);
	return result;
}

static FILE *format_1(void)
{
	return must(fopen(FORMAT_1, "r"));
}

/* Returns the file that @stream goes to. */
static FILE *open_stream(struct ibs_stream *stream)
{
	struct output *output = zalloc(sizeof(*output));
	FILE *file = must(tmpfile());

	output_prepare(output, intern_format("/dev/fd/%d", fileno(file)));
	ibs_stream_open(stream, output);
	return file;
}

static struct ibs_stream new_recording(bool is_fetch, unsigned int signature)
{
	return (struct ibs_stream){
		.sink = &ibs_recorder,
		.source = { is_fetch, 100000, signature >> 8, signature & 0xff, 0, "test" },
	};
}

static FILE *record(const struct ibs_case *known, const char *name)
{
	struct ibs_stream stream = new_recording(known->is_fetch, known->signature);
	FILE *file = open_stream(&stream);
	struct ibs_sample sample = {
		.caps = known->caps,
		.nr_registers = known->nr_registers,
		.comm = name,
		.code = { name, name, 0 },
		.data = { name, name, 0 },
	};

	memcpy(sample.registers, known->registers, sizeof(known->registers));
	/* Past ibs_stream_add(), which would drop a bogus one. */
	stream.sink->add(&stream, &sample);
	stream.count++;
	ibs_stream_close(&stream);
	return file;
}

static int check_case(const struct ibs_case *known)
{
	return count_mismatches(known->name, known->expected,
				json_in(run("report --json", record(known, NULL)).out,
					"/samples/0"));
}

TEST(published_samples_decode_to_the_values_beside_them)
{
	struct ibs_case cases[NR_PUBLISHED];

	ASSERT_EQ(NR_PUBLISHED, read_published(PUBLISHED, cases));
	for (int i = 0; i < NR_PUBLISHED; i++)
		EXPECT_EQ(0, check_case(&cases[i]));
}

TEST(synthetic_samples_decode_as_documented)
{
	for (size_t i = 0; i < ARRAY_SIZE(synthetic_cases); i++)
		EXPECT_EQ(0, check_case(&synthetic_cases[i]));
}

TEST(erratum_1197_drops_fetches_at_address_zero)
{
	struct ibs_case zero = FETCH_CASE("", ZEN3, 0, "", FETCH, 0, PHYSICAL);
	struct printed result = run("report", record(&zero, NULL));

	EXPECT_STREQ("", result.out);
	EXPECT_HOLDS(result.ended.message, "dropped 1 fetch sample");
	zero.signature = ZEN2;
	EXPECT_HOLDS(run("report", record(&zero, NULL)).out, " 0x0 ");
}

TEST(a_miss_that_the_cpu_cannot_tell_does_not_sum_to_zero)
{
	struct ibs_case fetch = FETCH_CASE("", ZEN3, 0, "", FETCH | AT(32, 12), CODE, PHYSICAL);
	const char *out = run("report --by symbol --json", record(&fetch, NULL)).out;

	EXPECT_EQ(0, count_mismatches("sum", "samples=1 misses=- l2_misses=0 fetch_lat_total=12",
				      json_in(out, "/rows/0")));
}

TEST(format_1_lists_its_samples)
{
	struct printed result = run("report " FORMAT_1, format_1());

	EXPECT_EQ(0, result.ended.status);
	EXPECT_HOLDS(result.ended.message, "lost 7 samples");
	EXPECT_HOLDS(result.out, "12.000500 cpu5 make 702/702 0xffffffff810a3010 do_wait+0x10 ");
	EXPECT_HOLDS(result.out, ": load width=4 lin_addr=0xffffffff82a06088 <nr_threads> ");
	EXPECT_HOLDS(result.out,
		     "main+0x30 (cc1): branch taken mispredicted branch_target=0x401000");
	EXPECT_HOLDS(
		run("report --raw", format_1()).out,
		"IBS_OP sample on cpu0\n\tIBS0: 0x000000000006186a\n\tIBS1: 0xffffffff81c40124\n");

	result = run("report --json", format_1());
	EXPECT_EQ(0, count_mismatches("head", "format=1 kind=op period=100000 lost=7 complete=true",
				      json_in(result.out, "")));
	EXPECT_EQ(0, count_mismatches("cpu", "family=25 model=17 stepping=1",
				      json_in(result.out, "/processor")));
	EXPECT_EQ(0, count_mismatches("last", "n=4 pid=701 tid=702 comm=cc1 caps=0x820 variable=-",
				      json_in(result.out, "/samples/3")));
}

TEST(format_1_sums_by_symbol)
{
	const char *out = run("report " FORMAT_1 " --json --by symbol -E 2", format_1()).out;

	EXPECT_EQ(2, json_object_array_length(json_in(out, "/rows")));
	EXPECT_EQ(0,
		  count_mismatches("first", "symbol=queued_write_lock_slowpath samples=2 locked=2",
				   json_in(out, "/rows/0")));
	EXPECT_EQ(0, count_mismatches("first", "misses=2 miss_lat_total=500 retire_lat_total=720",
				      json_in(out, "/rows/0")));
	EXPECT_HOLDS(run("report --by symbol", format_1()).out, "2  50.00%        2        250.0");
}

TEST(format_1_sums_by_line)
{
	const char *out = run("report --by line", format_1()).out;

	EXPECT_HOLDS(out, "0xffffffff82a06080 <tasklist_lock, nr_threads> cpus=0-1,5\n");
	EXPECT_HOLDS(out, "+0x08 <nr_threads> do_wait+0x10 ([kernel.kallsyms]) cpus=5\n");
	out = run("report --by line --json", format_1()).out;
	EXPECT_EQ(1, json_object_array_length(json_in(out, "/rows")));
	EXPECT_EQ(0, count_mismatches("line", "samples=3 miss_lat_total=900 pid=-",
				      json_in(out, "/rows/0")));
	EXPECT_EQ(0, count_mismatches("access", "samples=2 variable=tasklist_lock symbol_offset=36",
				      json_in(out, "/rows/0/accesses/0")));
}

TEST(names_stay_text)
{
	static const char *const views[] = { "report", "report --by symbol", "report --by line" };
	const char *name = intern("a\033[2J\"\n\xff");
	FILE *file = record(&synthetic_cases[0], name);

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		EXPECT_HOLDS(run(views[i], file).out, "a\\x1b[2J\"\\x0a\\xff");
		EXPECT_EQ(NULL, strchr(run(views[i], file).out, '\033'));
	}
	EXPECT_STREQ("a\033[2J\"\n\\xff",
		     json_object_get_string(json_in(run("report --json", file).out,
						    "/samples/0/comm")));
}

static FILE *file_of(const void *bytes, size_t size)
{
	FILE *file = must(tmpfile());

	fwrite(bytes, 1, size, file);
	return file;
}

TEST(a_truncated_recording_shows_its_whole_samples_and_fails)
{
	char bytes[1024];
	size_t size = fread(bytes, 1, sizeof(bytes), format_1());
	struct printed result = run("report --json", file_of(bytes, size - FORMAT_1_END_SIZE - 1));

	EXPECT_EQ(1, result.ended.status);
	EXPECT_HOLDS(result.ended.message, "after 3 samples, standard input is truncated");
	EXPECT_EQ(3, json_object_array_length(json_in(result.out, "/samples")));
	EXPECT_EQ(0, count_mismatches("tail", "complete=false lost=-", json_in(result.out, "")));
	for (size_t cut = 1; cut < size; cut += 13) {
		result = run("report", file_of(bytes, cut));
		EXPECT_EQ(1, result.ended.status);
		EXPECT_HOLDS(result.ended.message, "is truncated");
	}
}

/* The sanitizers are the judges of most of these. */
TEST(no_damaged_byte_upsets_the_reader)
{
	struct ibs_stream stream = { .sink = &ibs_listing };
	u8 bytes[1024];
	size_t size = fread(bytes, 1, sizeof(bytes), format_1()), refused = 0;

	open_stream(&stream);
	for (size_t at = 16; at < size; at++) {
		FILE *file = must(fmemopen(bytes, size, "r"));

		bytes[at] ^= 0xff;
		stream.is_complete = false;
		ibs_recording_open(file, "damaged", &stream.source);
		refused += ibs_recording_read(file, &stream) != NULL;
		bytes[at] ^= 0xff;
		fclose(file);
	}
	/* At least each byte of the header and the five name numbers of each sample. */
	EXPECT_LE(4 * (8 + 5 * 4), refused);
}

#define EXPECT_IBS_REFUSAL(status, words, arguments, in)             \
	EXPECT_REFUSAL(status, words, FILE *file = in; fflush(file); \
		       run_ibs(arguments, file, tmpfile()))

TEST(foreign_files_are_refused_by_name)
{
	EXPECT_IBS_REFUSAL(1, "is empty", "report", file_of("", 0));
	EXPECT_IBS_REFUSAL(1, "is not an IBS recording", "report " PUBLISHED, format_1());
	EXPECT_IBS_REFUSAL(1, "is perf's data", "report", file_of("PERFILE2", 8));
	EXPECT_IBS_REFUSAL(1, "copied as text", "report", file_of("\x89IBS\n\x1a\n\1", 8));
	EXPECT_IBS_REFUSAL(1, "in format 2", "report", file_of("\x89IBS\r\n\x1a\n\2\0\0", 12));
	EXPECT_IBS_REFUSAL(1, "cannot read /: Is a directory", "report /", format_1());
	EXPECT_IBS_REFUSAL(1, "cannot read absent", "report -i absent", format_1());
}

TEST(misuse_is_refused)
{
	struct ibs_case fetch = FETCH_CASE("", 0, 0, "", FETCH, CODE, PHYSICAL);

	EXPECT_IBS_REFUSAL(2, "op, fetch, record or report", "", format_1());
	EXPECT_IBS_REFUSAL(2, "op or fetch", "record report", format_1());
	EXPECT_IBS_REFUSAL(2, "-c", "op -c 0", format_1());
	EXPECT_IBS_REFUSAL(2, "unknown", "record op --json", format_1());
	EXPECT_IBS_REFUSAL(2, "symbol or line", "op --by lock", format_1());
	EXPECT_IBS_REFUSAL(2, "--raw cannot", "report --raw --json", format_1());
	EXPECT_IBS_REFUSAL(2, "one recording", "report a b", format_1());
	EXPECT_IBS_REFUSAL(2, "needs op samples", "fetch --by line", format_1());
	EXPECT_IBS_REFUSAL(2, "needs op samples", "report --by line", record(&fetch, NULL));
	EXPECT_IBS_REFUSAL(2, "both the input and the output", "report -o /dev/stdin",
			   record(&fetch, NULL));
}

/* Of 100 functions on 1,000 cache lines. */
static void add_many(struct ibs_stream *stream, int count)
{
	struct ibs_sample sample = { .nr_registers = synthetic_cases[0].nr_registers };
	const char *names[100];

	memcpy(sample.registers, synthetic_cases[0].registers,
	       sizeof(synthetic_cases[0].registers));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		names[i] = intern_format("function%zu", i);
	for (int i = 0; i < count; i++) {
		sample.cpu = i / 1000 % 8;
		sample.code.symbol = names[i % ARRAY_SIZE(names)];
		sample.registers[OP_LINEAR] = LINEAR + 64 * (i % 1000);
		ibs_stream_add(stream, &sample);
	}
}

static size_t heap_early, heap_late;

static void add_and_weigh(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	ibs_by_line.add(stream, sample);
	if (stream->count == 10000)
		heap_early = __sanitizer_get_current_allocated_bytes();
	if (stream->count == 1000000)
		heap_late = __sanitizer_get_current_allocated_bytes();
}

TEST(a_million_samples_take_no_more_memory_than_ten_thousand)
{
	struct ibs_sink weighing = { ibs_by_line.begin, add_and_weigh, ibs_by_line.end, true };
	struct ibs_stream written = new_recording(false, 0);
	FILE *file = open_stream(&written);
	struct ibs_stream reading = { .sink = &weighing };

	add_many(&written, 1000000);
	ibs_stream_close(&written);
	ibs_recording_open(file, "million", &reading.source);
	open_stream(&reading);
	EXPECT_EQ(NULL, ibs_recording_read(file, &reading));
	ibs_stream_close(&reading);
	EXPECT_LT(0, heap_early);
	EXPECT_EQ(heap_early, heap_late);
}

#define COLD_LINES 400000
#define HOT_SAMPLES 20
#define BY_LINE_BYTES (40 << 20)

static size_t heap_peak;

static void add_and_note_peak(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	ibs_by_line.add(stream, sample);
	if (stream->count % 1000 == 0)
		heap_peak = max_u64(heap_peak, __sanitizer_get_current_allocated_bytes());
}

/* One line is hot from the start. Another turns hot only once the table has long been full. */
static void add_cold_and_hot_lines(struct ibs_stream *stream)
{
	struct ibs_sample sample = { .nr_registers = synthetic_cases[0].nr_registers };
	u64 *address = &sample.registers[OP_LINEAR];

	memcpy(sample.registers, synthetic_cases[0].registers,
	       sizeof(synthetic_cases[0].registers));
	for (int i = 0; i < COLD_LINES; i++) {
		*address = 0x100000 + 64ULL * i;
		ibs_stream_add(stream, &sample);
		if (i % (COLD_LINES / HOT_SAMPLES))
			continue;
		*address = 0xa000000000;
		ibs_stream_add(stream, &sample);
		*address = 0xb000000000;
		if (i >= COLD_LINES / 2)
			ibs_stream_add(stream, &sample);
	}
}

TEST(distinct_lines_take_bounded_memory_and_the_hot_ones_stay)
{
	struct ibs_sink weighing = { ibs_by_line.begin, add_and_note_peak, ibs_by_line.end, true };
	struct ibs_stream stream = { .sink = &weighing, .json = true, .max_rows = 2 };
	char out[4096] = "";
	FILE *file;

	stream.source.cpu_name = "test";
	file = open_stream(&stream);
	add_cold_and_hot_lines(&stream);
	ibs_stream_close(&stream);
	ASSERT_LT(0, fread(out, 1, sizeof(out) - 1, file));
	EXPECT_GT(BY_LINE_BYTES, heap_peak);
	EXPECT_EQ(0, count_mismatches("early", "address=0x000000a000000000 samples=20",
				      json_in(out, "/rows/0")));
	EXPECT_EQ(0, count_mismatches("late", "address=0x000000b000000000 samples=10",
				      json_in(out, "/rows/1")));
}

static unsigned long sum_of_lines(const char *table)
{
	unsigned long sum = 0;

	/* An empty line comes before each cache line's row, and before (other). */
	for (const char *at = table; at[0]; at++) {
		if (at[0] == '\n' && at[1] == '\n')
			sum += strtoul(at, NULL, 10);
	}
	return sum;
}

TEST(lines_that_do_not_fit_are_counted_as_other)
{
	struct ibs_stream written = new_recording(false, 0);
	FILE *file = open_stream(&written);
	struct ibs_sample sample = { .nr_registers = synthetic_cases[0].nr_registers };
	const int count = 140000;
	struct printed result;

	memcpy(sample.registers, synthetic_cases[0].registers,
	       sizeof(synthetic_cases[0].registers));
	for (int i = 0; i < count; i++) {
		sample.registers[OP_LINEAR] += 8;
		ibs_stream_add(&written, &sample);
	}
	ibs_stream_close(&written);
	result = run("report --by line", file);
	EXPECT_EQ(0, result.ended.status);
	EXPECT_HOLDS(result.ended.message, "65536 samples of the coldest are in (other)");
	EXPECT_EQ(count, sum_of_lines(result.out));
	result = run("report --by line --json -E 1", file);
	EXPECT_EQ(0, count_mismatches("other", "samples=65536 loads=65536",
				      json_in(result.out, "/other")));
}

TEST_HARNESS_MAIN
