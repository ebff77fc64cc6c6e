// SPDX-License-Identifier: GPL-2.0
/* lockstat-read cpu, on simulated counters. */
#include "figures.h"
#include "lib/wall_clock.h"

/* In thousandths of the TSC. */
struct rates {
	unsigned int aperf, mperf, core_c6;
};

static const struct rates turbo = { 1170, 900, 50 };
static const struct rates dozing = { 80, 200, 750 };

#define PKG_C6_RATE 40

static void simulate(int cpu, const struct rates *rates)
{
	simulate_rate(cpu, MSR_APERF, rates->aperf);
	simulate_rate(cpu, MSR_MPERF, rates->mperf);
	simulate_rate(cpu, MSR_CORE_C6, rates->core_c6);
	simulate_rate(cpu, MSR_PKG_C6, PKG_C6_RATE);
}

static bool shows(json_object *row, const struct rates *rates)
{
	double tsc = tsc_mhz();

	return within_3_percent(row, "tsc_mhz", tsc) &&
	       within_3_percent(row, "busy_percent", rates->mperf / 10.0) &&
	       within_3_percent(row, "avg_mhz", tsc * rates->aperf / 1000) &&
	       within_3_percent(row, "bzy_mhz", tsc * rates->aperf / rates->mperf) &&
	       within_3_percent(row, "core_c6_percent", rates->core_c6 / 10.0) &&
	       within_3_percent(row, "pkg_c6_percent", PKG_C6_RATE / 10.0);
}

FIXTURE(simulated)
{
	char unused;
};

FIXTURE_SETUP(simulated)
{
	simulation_begin();
	module_load("lockstat", SAPPHIRE_RAPIDS);
	if (!last_cpu() || !has_own_power_core())
		SKIP_IN_SETUP("this takes two CPUs, and the module's power_core");
}

FIXTURE_TEARDOWN(simulated)
{
}

static bool recovers_each_cpu(void)
{
	const struct rates mean = { 625, 550, 400 };
	json_object *result = reader_json(reader_run("cpu --json -C 0,%d", last_cpu()));

	return rows_count(result, "") == 2 && shows(rows_one(result, "cpu=0"), &turbo) &&
	       shows(rows_one(result, "cpu=%d", last_cpu()), &dozing) &&
	       shows(json_at(result, "total"), &mean);
}

TEST_F(simulated, rates_differ_by_cpu)
{
	simulate(0, &turbo);
	simulate(last_cpu(), &dozing);
	EXPECT_RECOVERED(recovers_each_cpu());
}

static int lines_so_far(const struct reader *reader)
{
	static char text[1 << 16];

	text[pread(reader->out_fd, text, sizeof(text) - 1, 0)] = '\0';
	return text_count(text, '\n');
}

static json_object *first_row_of_line(const struct reader *reader, int number)
{
	const char *line = reader->out;

	while (--number)
		line = strchr(line, '\n') + 1;
	return json_at(json_tokener_parse(strndup(line, strcspn(line, "\n"))), "rows/0");
}

static bool recovers_each_phase(void)
{
	struct reader *reader;
	int later;

	simulate(0, &turbo);
	reader = reader_begin("cpu --json -C 0 -I 0.5");
	WAIT_UNTIL(lines_so_far(reader));
	simulate(0, &dozing);
	/* One more may have been measured and not yet printed, and another be under way. */
	later = lines_so_far(reader) + 3;
	WAIT_UNTIL(lines_so_far(reader) >= later);
	reader_end(reader);
	return shows(first_row_of_line(reader, 1), &turbo) &&
	       shows(first_row_of_line(reader, later), &dozing);
}

TEST_F(simulated, rates_differ_by_phase)
{
	EXPECT_RECOVERED(recovers_each_phase());
}

TEST_F(simulated, table_and_csv)
{
	struct reader *table = reader_run("cpu -C 0 -- sh -c 'exit 7'");
	struct reader *csv = reader_run("cpu -C 0 -x, -I 0.1 -d 0.3");

	EXPECT_EQ(7, table->status);
	EXPECT_TRUE(text_matches(
		table->out, "\\`CPU +Busy%% +Avg MHz +Bzy MHz +TSC MHz +Util%% +Spin%% +SMIs +%s",
		"Core C1% +Core C6% +Pkg C2% +Pkg C6%\nall +0.00 +0 +- .*\n  0 "));
	EXPECT_EQ(0, csv->status);
	EXPECT_EQ(1, text_count(csv->out, '#'));
	EXPECT_TRUE(text_matches(csv->out, "\\`# output: CPU, Busy%%, .*, interval end$"));
	EXPECT_TRUE(text_matches(csv->out, "^0, 0.00, 0, -, [0-9]+, .*, 0.00, [0-9]{9,}$"));
}

TEST_F(simulated, intervals_have_the_date_and_time)
{
	int64_t before_ns = wall_clock_ns(), time_ns;
	const char *table;

	setenv("TZ", WALL_CLOCK_ZONE, true);
	table = reader_run("cpu -C 0 -I 0.1 -d 0.2")->out;
	EXPECT_TRUE(text_matches(table, "\\`# interval 1: .* s, ended " DATE_AND_TIME ".* JST$"));
	EXPECT_TRUE(shows_time_since(table, "ended ", before_ns));

	before_ns = wall_clock_ns();
	time_ns = json_number(reader_json(reader_run("cpu -C 0 --json -I 1 -d 0.1")), "time_ns");
	EXPECT_LT(before_ns, time_ns);
	EXPECT_LT(time_ns, wall_clock_ns());
}

TEST(lacking_counter_is_a_dash_and_a_reason)
{
	struct reader *reader;

	simulation_begin();
	SIMULATE("fault", "0 %x", MSR_APERF);
	SIMULATE("fault", "0 %x", MSR_MPERF);
	ASSERT_EQ(0, module_try_load("lockstat", SAPPHIRE_RAPIDS));
	reader = reader_run("cpu -d 0.05");
	module_unload("lockstat");

	EXPECT_EQ(0, reader->status);
	EXPECT_TRUE(text_matches(reader->out, "^all +- +- +- +[0-9]+ "));
	EXPECT_TRUE(text_matches(reader->err, "Bzy MHz are unavailable: .* no APERF and MPERF$"));
}

static bool recovers_tsc(void)
{
	return within_3_percent(reader_json(reader_run("cpu --json -d 0.5")), "total/tsc_mhz",
				tsc_mhz());
}

TEST(without_the_module_msr_serves)
{
	struct reader *reader;

	module_unload("lockstat");
	reader = reader_run("cpu --json -d 0.05");
	EXPECT_STREQ("msr", json_text(reader_json(reader), "source"));
	EXPECT_EQ(last_cpu() + 1, rows_count(reader_json(reader), ""));
	EXPECT_EQ(NULL, json_at(reader_json(reader), "total/spin_percent"));
	EXPECT_TRUE(text_matches(reader->err, "Spin%% is unavailable: .* module is not loaded$"));
	EXPECT_RECOVERED(recovers_tsc());
}

TEST(bad_arguments_are_usage_errors)
{
	EXPECT_EQ(2, reader_run("cpu -C 8000")->status);
	EXPECT_EQ(2, reader_run("cpu -I 0")->status);
	EXPECT_EQ(2, reader_run("cpu -d 1 -- true")->status);
	EXPECT_EQ(2, reader_run("cpu -p 1")->status);
}

TEST_HARNESS_MAIN
