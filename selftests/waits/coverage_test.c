// SPDX-License-Identifier: GPL-2.0
/* What the module and info say that they can see, against the facts of this kernel. */
#include "lib/accuracy.h"

#define ROUNDS 3

static const char *const types[] = { "spinlock",    "rwlock:R",	  "rwlock:W",	"rwsem:R",
				     "rwsem:W",	    "mutex",	  "rt-mutex",	"rwlock-rt:R",
				     "rwlock-rt:W", "pcpu-sem:R", "pcpu-sem:W", "semaphore" };

TEST(module_finds_what_the_kernel_offers)
{
	struct lockstat_info info;

	module_load("lockstat", "");
	info = device_info(device_open());
	EXPECT_EQ(kernel_has("tracepoints") ? LOCKSTAT_SOURCE_TRACEPOINTS : LOCKSTAT_SOURCE_PROBES,
		  info.source);
	EXPECT_EQ(kernel_has("releases"), !!(info.config_flags & LOCKSTAT_CONFIG_RELEASES));
	EXPECT_STREQ(strcmp(fact("spinlock"), "release") ? "sleeping" : "all",
		     json_text(reader_json(reader_run("info --json")), "holders"));
	EXPECT_TRUE(info.config_flags & LOCKSTAT_CONFIG_WAKERS);
	EXPECT_EQ(kernel_has("lock_stat"), !!(info.config_flags & LOCKSTAT_CONFIG_LOCKDEP));
	EXPECT_EQ(kernel_has("lock_stat"), !!(info.keys & LOCKSTAT_KEY_CLASS));
}

static const char *true_coverage(const char *type)
{
	if (!strcmp(fact(type), "absent"))
		return "not_in_kernel";
	if (!strcmp(type, "spinlock") && kernel_has("tracepoints") && !spinlocks_queue())
		return "hidden_by_hypervisor";
	if (strstr(type, "pcpu-sem") && !kernel_has("percpu_rwsem_wait"))
		return "slow_path_missing";
	return "covered";
}

TEST(info_has_the_source_and_each_type)
{
	json_object *info, *coverage;

	module_load("lockstat", "");
	info = reader_json(reader_run("info --json"));
	EXPECT_STREQ(kernel_has("tracepoints") ? "tracepoints" : "probes",
		     json_text(info, "source"));
	coverage = json_at(info, "coverage");
	EXPECT_EQ(ARRAY_SIZE(types), json_object_object_length(coverage));
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		EXPECT_STREQ(true_coverage(types[i]), json_text(coverage, types[i]))
		TH_LOG("for %s", types[i]);
	}
}

/* Each way out of a slow path in kernel/locking that raises no event. */
TEST(info_names_the_waits_that_go_unseen)
{
	const struct {
		const char *type, *name, *words;
		bool applies;
	} gaps[] = {
		{ "spinlock", "first_waiter", "first waiter", kernel_has("tracepoints") },
		{ "rwlock:R", "in_interrupt", "interrupt", kernel_has("tracepoints") },
		{ "rwsem:W", "optimistic_spin", "spin", kernel_has("tracepoints") },
		{ "pcpu-sem:W", "behind_readers", "readers", true },
	};
	json_object *unseen;
	const char *text;
	int count = 0;

	module_load("lockstat", "");
	text = reader_run("info")->out;
	unseen = json_at(reader_json(reader_run("info --json")), "unseen");
	for (size_t i = 0; i < ARRAY_SIZE(gaps); i++) {
		if (!gaps[i].applies || strcmp(true_coverage(gaps[i].type), "covered"))
			continue;
		EXPECT_STREQ(gaps[i].name, json_text(unseen, gaps[i].type));
		EXPECT_TRUE(text_matches(text, "^  %s +partial: .*%s", gaps[i].type,
					 gaps[i].words));
		count++;
	}
	EXPECT_EQ(count, json_object_object_length(unseen));
	EXPECT_TRUE(text_matches(text, "^  semaphore +covered$"));
}

TEST(first_spinner_is_counted_or_said_not_to_be)
{
	bool seen = kernel_has("first_spinner");
	struct known known = {};
	struct reader *reader;

	load_modules("");
	SKIP_UNLESS_POSSIBLE(return, KNOWN_FIRST_SPINNER);
	ASSERT_EQ(0, known_start(&known));
	reader = reader_begin("--json -l --tid %d", known.waiter_tid);
	ASSERT_EQ(0, known_run(&known, KNOWN_FIRST_SPINNER, ROUNDS));
	known_stop(&known);

	EXPECT_EQ(seen ? ROUNDS : 0, rows_waits(capture_result(reader), "symbol=known_spinlock"));
	EXPECT_TRUE(text_matches(reader_run("info")->out, "^  spinlock +%s",
				 seen ? "covered$" : "partial: .*first waiter"));
}

TEST_HARNESS_MAIN
