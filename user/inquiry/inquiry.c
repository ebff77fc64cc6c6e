// SPDX-License-Identifier: GPL-2.0
/* Starting, tending and stopping the captures of an inquiry. */
#include "inquiry/inquiry.h"
#include "inquiry/reader.h"
#include "inquiry/sleeps.h"

#define ROWS 4096
/* Enough to reach the system call from deep in a filesystem. */
#define FRAMES 32

/* A table for each view that has one, by its number. */
static const u32 table_keys[NR_TABLE_VIEWS] = {
	[VIEW_WAITERS] = KEY_NAME | KEY_CALLER | KEY_STACK | KEY_COMM,
	[VIEW_WAITER_TASKS] = KEY_NAME | KEY_THREAD | KEY_PROCESS,
	[VIEW_OBJECTS] = KEY_NAME | KEY_OBJECT | KEY_COMM,
	[VIEW_HOLDERS] = KEY_NAME | KEY_OWNER_COMM | KEY_OWNER_CGROUP | KEY_OWNER_STACK,
	[VIEW_HOLDER_TASKS] = KEY_NAME | KEY_OBJECT | KEY_OWNER,
};

static void add_programs(struct capture_request *request, bool with_all_stacks)
{
	request->user_types = USER_LOCK_TYPES;
	request->user_stacks = with_all_stacks;
	request->samples_programs = true;
	request->keys |= KEY_USER_STACK;
	request->more_keys[VIEW_HOLDERS - 1] |= KEY_OWNER_USER_STACK;
}

void inquiry_open(struct inquiry *inquiry, const struct capture_request *request)
{
	*inquiry = (struct inquiry){};
	inquiry->request = (struct capture_request){
		.keys = table_keys[0],
		.scope = request->scope,
		.symbol_files = request->symbol_files,
		.max_rows = request->max_rows ?: ROWS,
		.max_stack = FRAMES,
	};
	for (size_t i = 1; i < ARRAY_SIZE(table_keys); i++)
		inquiry->request.more_keys[i - 1] = table_keys[i];
	capture_open(&inquiry->capture, &inquiry->request);
	if (request->user_stacks || request->user_types ||
	    !device_programs_obstacle(&inquiry->capture.device))
		add_programs(&inquiry->request, request->user_stacks);
}

static u64 tend(struct run *run)
{
	struct inquiry *inquiry = run->measurement;
	u64 now = monotonic_ns();

	if (now >= inquiry->look_ns)
		inquiry->look_ns = holder_sampler_look(&inquiry->sampler);
	if (now >= inquiry->follow_locks_ns)
		inquiry->follow_locks_ns = open_waits_follow(&inquiry->open);
	if (now >= inquiry->follow_sleeps_ns)
		inquiry->follow_sleeps_ns = old_sleeps_follow(&inquiry->old_sleeps);
	capture_tend(&inquiry->capture);
	family_tend(&inquiry->family);
	return min_u64(inquiry->look_ns,
		       min_u64(inquiry->follow_locks_ns, inquiry->follow_sleeps_ns));
}

static u64 own_cpu_ns(const struct inquiry *inquiry)
{
	return reader_cpu_ns() + deputy_cpu_ns(&inquiry->capture.names.user.stacks.deputy);
}

static void stop(struct run *run)
{
	struct inquiry *inquiry = run->measurement;

	inquiry->machine = machine_time_since(inquiry->machine);
	inquiry->reader_ns = own_cpu_ns(inquiry) - inquiry->reader_ns + inquiry->searchers_ns;
	side_stop(&inquiry->sleeps);
	look_take(&inquiry->last_look, &inquiry->capture);
	open_waits_stop(&inquiry->open);
	old_sleeps_follow(&inquiry->old_sleeps);
	family_stop(&inquiry->family);
}

/* Attaching takes a while, so the captures that began sooner are emptied once all are running. */
static void start_captures(struct inquiry *inquiry, pid_t command)
{
	struct capture *capture = &inquiry->capture;

	capture_configure(capture, command, NULL);
	capture_start(capture);
	side_start(&inquiry->sleeps, &inquiry->request, SLEEP_KEYS | KEY_COMM,
		   LOCKSTAT_CONFIG_SLEEPS, command);
	family_start(&inquiry->family, &inquiry->request);

	family_reset(&inquiry->family);
	side_reset(&inquiry->sleeps);
	device_control(&capture->device, LOCKSTAT_IOC_RESET, capture->id);
	inquiry->machine = machine_time_now();
	inquiry->reader_ns = own_cpu_ns(inquiry);
}

void inquiry_start(struct inquiry *inquiry, struct run *run)
{
	u64 reaped_ns;

	start_captures(inquiry, run->command.pid);
	reaped_ns = reaped_cpu_ns();
	/* The searches of /proc are part of -d, but a command might end what they look for. */
	if (!run->scope->command)
		run_release(run);
	open_waits_begin(&inquiry->open, &inquiry->capture);
	old_sleeps_find(&inquiry->old_sleeps, &inquiry->capture, &inquiry->sleeps,
			inquiry->open.start_ns);
	inquiry->searchers_ns = reaped_cpu_ns() - reaped_ns;
	holder_sampler_init(&inquiry->sampler, &inquiry->capture);
	run->stop = stop;
	run->tend = tend;
	run->measurement = inquiry;
	if (run->scope->command)
		run_release(run);
}

void inquiry_close(struct inquiry *inquiry)
{
	result_free(&inquiry->waiters);
	family_close(&inquiry->family);
	old_sleeps_free(&inquiry->old_sleeps);
	side_close(&inquiry->sleeps);
	look_free(&inquiry->last_look);
	open_waits_free(&inquiry->open);
	capture_close(&inquiry->capture);
}
