// SPDX-License-Identifier: GPL-2.0
/* Each view splits the same waits into the right rows. */
#include <sys/prctl.h>
#include <sys/utsname.h>

#include "lib/facts.h"
#include "lib/harness.h"
#include "lib/scene.h"

FIXTURE(view)
{
	struct scene scene;
	pid_t alice, bob;
};

FIXTURE_SETUP(view)
{
	scene_start(&self->scene);
	self->alice = self->scene.alice.waiter_tid;
	self->bob = self->scene.bob.waiter_tid;
}

FIXTURE_TEARDOWN(view)
{
	scene_stop(&self->scene);
}

/* The scene as @options show it. It must have @rows rows, and every wait must be in one. */
static json_object *view(struct scene *scene, const char *options, int rows)
{
	struct reader *reader = reader_begin("--json -a %s %s", scene->only, options);
	json_object *result;

	scene_play(scene);
	result = reader_json(reader_end(reader));
	if (rows_count(result, "") != rows || rows_waits(result, "") != SCENE_WAITS) {
		fprintf(stderr, "# %s gave %s", options, reader->out);
		abort();
	}
	return result;
}

TEST_F(view, by_caller_is_the_default)
{
	json_object *result = view(&self->scene, "", 2);

	EXPECT_EQ(RT_MUTEX_WAITS,
		  rows_waits(result, "type=rt-mutex caller=known_take_rt_mutex+0x*"));
	EXPECT_EQ(ALICE_SEMAPHORE,
		  rows_waits(result, "type=semaphore caller=known_take_semaphore+0x*"));
	EXPECT_EQ(0, rows_count(result, "stack=*"));
}

TEST_F(view, by_lock)
{
	json_object *result = view(&self->scene, "-l", 2);

	EXPECT_EQ(RT_MUTEX_WAITS,
		  rows_waits(result, "symbol=known_rt_mutex type=rt-mutex address=%#llx",
			     self->scene.rt_mutex_address));
	EXPECT_EQ(ALICE_SEMAPHORE, rows_waits(result, "symbol=known_semaphore type=semaphore"));
	EXPECT_STREQ("[ \"lock\" ]", json_text(result, "keys"));
}

TEST_F(view, by_thread)
{
	json_object *result = view(&self->scene, "-t", 2);

	EXPECT_EQ(ALICE_WAITS, rows_waits(result, "tid=%d comm=alice", self->alice));
	EXPECT_EQ(BOB_RT_MUTEX, rows_waits(result, "tid=%d comm=bob", self->bob));
}

TEST_F(view, by_owner)
{
	const char *const spellings[] = { "-o", "-o -t" };
	struct scene *scene = &self->scene;

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		json_object *result = view(scene, spellings[i], 2);

		EXPECT_EQ(ALICE_WAITS, rows_waits(result, "owner_tid=%d owner_comm=alice-holder",
						  scene->alice.holder_tid));
		EXPECT_EQ(BOB_RT_MUTEX, rows_waits(result, "owner_tid=%d owner_comm=bob-holder",
						   scene->bob.holder_tid));
		EXPECT_EQ(rows_sum(result, "wait_total_ns", "owner_tid=*"),
			  rows_sum(result, "blame_ns", "owner_tid=*"));
		EXPECT_EQ(0, rows_count(result, "tid=*"));
	}
}

TEST_F(view, by_type)
{
	json_object *result = view(&self->scene, "--by type", 2);

	EXPECT_EQ(RT_MUTEX_WAITS, rows_waits(result, "type=rt-mutex"));
	EXPECT_EQ(ALICE_SEMAPHORE, rows_waits(result, "type=semaphore"));
}

TEST_F(view, by_process)
{
	json_object *result;

	prctl(PR_SET_NAME, "leader");
	result = view(&self->scene, "--by process", 1);
	EXPECT_EQ(SCENE_WAITS, rows_waits(result, "pid=%d process=leader", getpid()));
}

TEST_F(view, by_cpu)
{
	int cpu = self->scene.alice.waiter_cpu, other_cpu = self->scene.alice.holder_cpu;
	json_object *result;

	if (cpu == other_cpu)
		SKIP(return, "by_cpu needs two CPUs");
	ASSERT_EQ(0, known_pin_waiter(&self->scene.bob, other_cpu));
	result = view(&self->scene, "--by cpu", 2);
	EXPECT_EQ(ALICE_WAITS, rows_waits(result, "cpu=%d", cpu));
	EXPECT_EQ(BOB_RT_MUTEX, rows_waits(result, "cpu=%d", other_cpu));
}

TEST_F(view, views_combine)
{
	json_object *result = view(&self->scene, "--lock-addr --threads", 3);

	EXPECT_EQ(ALICE_RT_MUTEX, rows_waits(result, "symbol=known_rt_mutex comm=alice"));
	EXPECT_EQ(ALICE_SEMAPHORE, rows_waits(result, "symbol=known_semaphore comm=alice"));
	EXPECT_EQ(BOB_RT_MUTEX, rows_waits(result, "symbol=known_rt_mutex comm=bob"));
}

TEST_F(view, by_every_key)
{
	json_object *result =
		view(&self->scene, "--by lock,caller,type,thread --by process,owner,cgroup,cpu", 3);

	EXPECT_EQ(8, json_object_array_length(json_at(result, "keys")));
	EXPECT_EQ(BOB_RT_MUTEX,
		  rows_waits(result, "%s tid=%d pid=%d owner_tid=%d cgroup=/* cpu=%d",
			     "symbol=known_rt_mutex caller=known_take_rt_mutex+* type=rt-mutex",
			     self->bob, getpid(), self->scene.bob.holder_tid,
			     self->scene.bob.waiter_cpu));
}

TEST_F(view, stacks_run_from_the_caller_to_the_system_call)
{
	json_object *row = rows_one(view(&self->scene, "-v --max-stack 32", 2), "type=semaphore");

	EXPECT_STREQ(json_text(row, "caller"), json_text(row, "stack/0/symbol"));
	EXPECT_TRUE(text_matches(json_text(row, "stack"),
				 "known_take_semaphore.*sys_ioctl.*" SYSCALL_ENTRY));
}

TEST_F(view, max_stack_cuts_stacks)
{
	json_object *row = rows_one(view(&self->scene, "-v --max-stack 2", 2), "type=semaphore");

	EXPECT_EQ(2, json_object_array_length(json_at(row, "stack")));
	EXPECT_TRUE(text_matches(json_text(row, "stack/0/symbol"), "^known_take_semaphore"));
}

TEST_F(view, options_kept_for_perf_change_nothing)
{
	json_object *result = view(&self->scene, "--use-bpf --stack-skip 5", 2);

	EXPECT_EQ(RT_MUTEX_WAITS, rows_waits(result, "caller=known_take_rt_mutex+*"));
}

TEST_F(view, one_row_and_other)
{
	json_object *result = view(&self->scene, "-l -M 1", 2);

	EXPECT_EQ(1, rows_count(result, "symbol=known_*"));
	EXPECT_EQ(1, rows_count(result, "other=true"));
}

TEST_F(view, result_describes_its_capture)
{
	json_object *result = view(&self->scene, "-l", 2);
	struct utsname system;

	uname(&system);
	EXPECT_EQ(1, json_number(result, "format"));
	EXPECT_STREQ(system.nodename, json_text(result, "host"));
	EXPECT_STREQ(system.release, json_text(result, "kernel"));
	EXPECT_TRUE(text_matches(json_text(result, "source"), "^(tracepoints|probes)$"));
	EXPECT_LE(rows_sum(result, "wait_total_ns", ""), json_number(result, "duration_ns"));
	EXPECT_EQ(0, json_number(result, "open_waits"));
	EXPECT_EQ(0, json_number(result, "losses/no_slot"));
}

TEST_HARNESS_MAIN
