// SPDX-License-Identifier: GPL-2.0
/* Callers, stacks and holders are the same while somebody else traces the functions in them. */
#include "lib/accuracy.h"
#include "lib/links.h"
#include "lib/tracers.h"

#define ROUNDS 3

/* A lock function, an unlock, where a holder sleeps, the callers of those, and one far above. */
static const char *const functions[] = {
	"mutex_lock_killable",
	"up",
	"wait_for_completion_killable",
	"known_take_killable",
	"known_holder_sleeps",
	IOCTL_ENTRY,
	NULL,
};

FIXTURE(traced)
{
	struct known known;
};

FIXTURE_VARIANT(traced)
{
	const struct tracer *tracers[4];
};

/* clang-format off */
FIXTURE_VARIANT_ADD(traced, kretprobe) { { &kretprobes } };
FIXTURE_VARIANT_ADD(traced, fprobe) { { &fprobes } };
FIXTURE_VARIANT_ADD(traced, graph) { { &graph } };
FIXTURE_VARIANT_ADD(traced, fexit) { { &fexit } };
/* Their order decides which one keeps the true address, and which the other's hook. */
FIXTURE_VARIANT_ADD(traced, graph_then_kretprobe) { { &graph, &kretprobes } };
FIXTURE_VARIANT_ADD(traced, kretprobe_then_graph_then_fexit) { { &kretprobes, &graph, &fexit } };
/* clang-format on */

FIXTURE_SETUP(traced)
{
	load_modules("");
}

FIXTURE_TEARDOWN(traced)
{
	known_stop(&self->known);
	detach_tracers();
}

struct stacks {
	const char *waiter, *holder, *releaser;
};

static struct stacks see_stacks(struct __test_metadata *_metadata, struct known *known)
{
	struct known_names names = known_names(KNOWN_MUTEX_KILLABLE);
	json_object *result, *open, *wait, *release;
	struct reader *reader;

	REQUIRE(!known_start(known));
	reader = reader_begin("--tid %d --json -v --by lock,caller,owner", known->waiter_tid);
	REQUIRE(!known_run(known, KNOWN_SEMAPHORE, ROUNDS));
	REQUIRE(!known_begin(known, KNOWN_MUTEX_KILLABLE));
	links_await_sleep(known->holder_tid);
	open = rows_one(reader_json(reader_run("waiters -v --json")), "tid=%d", known->waiter_tid);
	REQUIRE(!known_end(known));
	result = capture_result(reader);

	wait = rows_one(result, "symbol=%s caller=%s+0x*", names.symbol, names.caller);
	release = rows_one(result, "symbol=known_semaphore owner_tid=%d", known->holder_tid);
	known_stop(known);

	EXPECT_TRUE(text_matches(json_text(wait, "stack"), "known_wait\\+.*sys_ioctl"));
	EXPECT_TRUE(text_matches(json_text(open, "owner_stack"),
				 "known_holder_sleeps.*known_hold\\+.*sys_ioctl"));
	EXPECT_TRUE(text_matches(json_text(release, "owner_stack/0/symbol"),
				 "^known_release_semaphore\\+"));
	EXPECT_EQ(ROUNDS, json_number(release, "contended"));
	return (struct stacks){ json_text(wait, "stack"), json_text(open, "owner_stack"),
				json_text(release, "owner_stack") };
}

TEST_F(traced, stacks_are_as_without_it)
{
	const struct tracer *const *tracer;
	struct stacks plain, traced;

	for (tracer = variant->tracers; *tracer; tracer++)
		if (!(*tracer)->exists())
			SKIP(return, "this kernel has no such tracer: %s", (*tracer)->name);

	plain = see_stacks(_metadata, &self->known);
	text_write(TRACEFS "trace", "\n");
	for (tracer = variant->tracers; *tracer; tracer++)
		(*tracer)->attach(functions);
	traced = see_stacks(_metadata, &self->known);

	if (variant->tracers[0] != &fexit)
		EXPECT_TRUE(tracefs_mentions(TRACEFS "trace", "known_take_killable"));
	EXPECT_STREQ(plain.waiter, traced.waiter);
	EXPECT_STREQ(plain.holder, traced.holder);
	EXPECT_STREQ(plain.releaser, traced.releaser);
}

/* Such a wait is found in /proc, where an old kernel's own stacks lose their way at a probe. */
TEST(wait_from_before_insmod_gets_no_wrong_caller)
{
	struct links links = {};
	json_object *result;
	pid_t waiter;

	if (!kretprobes.exists())
		SKIP(return, "this kernel has no such tracer: %s", kretprobes.name);
	module_unload("lockstat");
	module_load("known_waits", "");
	kretprobes.attach((const char *[]){ "down_write_killable", NULL });
	links_add(&links, "holder", (struct known_link){ KNOWN_LINK_RWSEM });
	links_await_steps(&links, 1);
	waiter = links_add(&links, "waiter", (struct known_link){ .wants = KNOWN_LINK_RWSEM });
	links_await_steps(&links, 2);
	links_await_sleep(waiter);
	module_load("lockstat", "");
	result = reader_json(reader_run("waiters --json"));
	links_end(&links);
	detach_tracers();

	EXPECT_EQ(rows_count(result, "tid=%d", waiter),
		  rows_count(result, "tid=%d caller=known_link_takes+0x*", waiter) +
			  rows_count(result, "tid=%d caller=Unknown", waiter));
}

TEST_HARNESS_MAIN
