// SPDX-License-Identifier: GPL-2.0
/* From counts to figures, and from figures to text. */
#include <math.h>

#include "counters/profile.h"
#include "tests/fake_system.h"

static const char *percent(enum counter counter, double count, double tsc)
{
	struct counts counts = {};

	counts.of[counter] = count;
	counts.of[COUNTER_TSC] = tsc;
	return intern_format("%.2f", counts_percent_of_tsc(&counts, counter));
}

/* Published readings of real CPUs, idle and busy. */
TEST(published_readings)
{
	EXPECT_STREQ("0.15", percent(COUNTER_REF_CYCLES, 3481579, 2301685567));
	EXPECT_STREQ("99.95", percent(COUNTER_REF_CYCLES, 11924042536, 11929411840));
	EXPECT_STREQ("99.54", percent(COUNTER_CORE_C6, 2287199396, 2297755875));
	EXPECT_STREQ("0.01", percent(COUNTER_CORE_C6, 1330044, 9932928928));
}

static struct cpu_counts one_second(const char *core, double core_c6, double smis)
{
	struct cpu_counts cpu = { 0, intern(core), intern("0-2"), counts_empty() };

	cpu.counts.ns = 1e9;
	cpu.counts.of[COUNTER_TSC] = 2e9;
	cpu.counts.of[COUNTER_SMI] = smis;
	cpu.counts.of[COUNTER_CORE_C6] = core_c6;
	return cpu;
}

TEST(total_weighs_a_shared_counter_once)
{
	const struct cpu_counts cpus[] = {
		one_second("0-1", 2e9, 1),
		one_second("0-1", 2e9, 2),
		one_second("2", 0, 4),
	};
	struct counts total = counts_total(cpus, ARRAY_SIZE(cpus));

	EXPECT_EQ(50, lround(counts_percent_of_tsc(&total, COUNTER_CORE_C6)));
	EXPECT_EQ(2000, lround(counts_mhz(&total, COUNTER_TSC)));
	EXPECT_EQ(7, lround(total.of[COUNTER_SMI]));
	EXPECT_TRUE(isnan(counts_busy_mhz(&total)));
	EXPECT_TRUE(isnan(counts_spin_percent(&total)));
}

/* Of the PMU on which it would be counted, or -1. */
static int type_of(enum counter counter)
{
	struct perf_event_attr attr;

	return counter_find(counter, &attr) ? (int)attr.type : -1;
}

TEST(package_of_several_dies_has_cstate_die)
{
	char *scratch = enter_scratch();

	make_pmu("msr", 10, "tsc");
	make_pmu("cstate_die", 11, "c6-residency");
	EXPECT_EQ(11, type_of(COUNTER_PKG_C6));
	EXPECT_STREQ("cstate_die/c2-residency", counter_name(COUNTER_PKG_C2));
	EXPECT_EQ(-1, type_of(COUNTER_CORE_C6));
	remove_scratch(scratch);
}

TEST(kernel_serves_the_residencies_that_the_module_lacks)
{
	char *scratch = enter_scratch();

	make_pmu("core_misc", 10, "tsc");
	make_pmu("cstate_core", 11, "c6-residency");
	make_pmu("cstate_pkg", 12, "c6-residency");
	EXPECT_EQ(11, type_of(COUNTER_CORE_C6));
	EXPECT_EQ(12, type_of(COUNTER_PKG_C6));

	make_pmu("power_core", 13, "c6-residency");
	make_pmu("power_pkg", 14, "c6-residency");
	EXPECT_EQ(13, type_of(COUNTER_CORE_C6));
	EXPECT_EQ(14, type_of(COUNTER_PKG_C6));
	remove_scratch(scratch);
}

static void add_sample(struct profile *profile, const char *symbol, u64 ns, double aperf)
{
	struct profile_row row = { "comm", "object", symbol, 1, ns, { .ns = ns } };

	row.counts.of[COUNTER_TSC] = 2 * ns;
	row.counts.of[COUNTER_MPERF] = ns;
	row.counts.of[COUNTER_APERF] = aperf;
	profile_add(profile, &row);
}

TEST(rates_of_a_symbol_are_weighted_by_time)
{
	struct profile profile = {};

	add_sample(&profile, "light", 1000, 1);
	add_sample(&profile, "heavy", 1000, 3000);
	add_sample(&profile, "heavy", 3000, 3000);
	profile_sort(&profile);

	ASSERT_EQ(2, profile.nr_rows);
	EXPECT_EQ(5000, profile.weight);
	EXPECT_STREQ("heavy", profile.rows[0]->symbol);
	EXPECT_EQ(1500, lround(counts_mhz(&profile.rows[0]->counts, COUNTER_APERF)));
	EXPECT_EQ(3000, lround(counts_busy_mhz(&profile.rows[0]->counts)));
	profile_free(&profile);
}

TEST_HARNESS_MAIN
