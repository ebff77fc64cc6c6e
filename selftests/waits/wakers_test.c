// SPDX-License-Identifier: GPL-2.0
/* The unlock that wakes a waiter names the holder of any sleeping lock. No other waker does. */
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "handovers.h"
#include "lib/affinity.h"
#include "lib/facts.h"
#include "lib/frozen.h"
#include "lib/links.h"
#include "lib/parameter.h"

#define MIN_NAMED_PERCENT 95
#define UNKNOWN LOCKSTAT_TASK_UNKNOWN
#define BASIS(name) (1U << LOCKSTAT_BASIS_##name)
#define HOLDER(how) PART("holder", { .flags = how, .gate = 1, .hold_us = 30 * MS })

FIXTURE(waker)
{
	struct turns turns;
};

FIXTURE_VARIANT(waker)
{
	enum turns_type type;
	__u32 holds, waits; /* TURN_READS or 0 */
	__u32 bases; /* what may be known of a holder that did not wait */
};

/* clang-format off */
FIXTURE_VARIANT_ADD(waker, mutex) { TURNS_MUTEX, 0, 0, BASIS(HELD) };
FIXTURE_VARIANT_ADD(waker, rt_mutex) { TURNS_RT_MUTEX, 0, 0, BASIS(HELD) };
FIXTURE_VARIANT_ADD(waker, semaphore) { TURNS_SEMAPHORE, 0, 0, BASIS(RELEASED) };
FIXTURE_VARIANT_ADD(waker, rwsem_read) { TURNS_RWSEM, 0, TURN_READS, BASIS(HELD) };
FIXTURE_VARIANT_ADD(waker, rwsem_write) { TURNS_RWSEM, 0, 0, BASIS(HELD) };
FIXTURE_VARIANT_ADD(waker, read_held_rwsem) { TURNS_RWSEM, TURN_READS, 0, BASIS(LAST_READER) };
/* A kernel that traces every writer shows who takes the lock. */
FIXTURE_VARIANT_ADD(waker, percpu_read) {
	TURNS_PERCPU_RWSEM, 0, TURN_READS, BASIS(HELD) | BASIS(RELEASED)
};

FIXTURE_VARIANT_ADD(waker, percpu_write) {
	TURNS_PERCPU_RWSEM, 0, 0, BASIS(HELD) | BASIS(RELEASED)
};

FIXTURE_VARIANT_ADD(waker, read_held_percpu) {
	TURNS_PERCPU_RWSEM, TURN_READS, 0, BASIS(LAST_READER)
};

FIXTURE_SETUP(waker)
/* clang-format on */
{
	load_turns();
	set_stage(&self->turns, variant->type, 8);
}

FIXTURE_TEARDOWN(waker)
{
	turns_close(&self->turns);
}

/* Returns how much of its waiting is blamed on @holder. The rest must be unknown. */
static __u64 named_ns(struct __test_metadata *_metadata, const struct snapshot *snapshot,
		      pid_t holder, pid_t waiter)
{
	struct verdict all = blame_sum(snapshot, ANYONE, waiter);
	struct verdict named = blame_sum(snapshot, holder, waiter);
	struct verdict unknown = blame_sum(snapshot, UNKNOWN, waiter);

	EXPECT_GT(all.count, 0);
	EXPECT_EQ(all.count, named.count + unknown.count);
	EXPECT_EQ(all.total_ns, named.blame_ns + unknown.blame_ns)
	blame_log(snapshot);
	return named.blame_ns;
}

static void expect_named(struct __test_metadata *_metadata, const struct snapshot *snapshot,
			 const struct player *holder, const struct player *waiter, __u64 since_ns)
{
	__u64 due_ns = MIN(blame_sum(snapshot, ANYONE, waiter->tid).total_ns,
			   waiter->turns->answered_ns - since_ns);
	double named = percent(named_ns(_metadata, snapshot, holder->tid, waiter->tid), due_ns);

	TH_LOG("%s: named for %.1f%%", waiter->part.name, MIN(named, 100));
	EXPECT_TRUE(named >= MIN_NAMED_PERCENT)
	blame_log(snapshot);
}

static void expect_unknown(struct __test_metadata *_metadata, const struct snapshot *snapshot,
			   pid_t waiter)
{
	struct verdict all = blame_sum(snapshot, ANYONE, waiter);
	struct verdict unknown = blame_sum(snapshot, UNKNOWN, waiter);

	EXPECT_EQ(1, unknown.count);
	EXPECT_EQ(all.total_ns, unknown.blame_ns)
	blame_log(snapshot);
	EXPECT_EQ(0, unknown.hold_max_ns);
}

static const char *obstacle(const FIXTURE_VARIANT(waker) * variant)
{
	if (variant->type == TURNS_PERCPU_RWSEM && variant->holds && !kernel_has("percpu_writers"))
		return "this kernel hides a percpu-rwsem's writer that waits for readers";
	return NULL;
}

/*
 * The first writer of a percpu-rwsem begins by sleeping for a grace period, which is no reader's
 * doing. Returns a time after that, from which the holder is due its blame; or 0 for other waits.
 */
static __u64 await_grace_period(const struct turns *turns, const FIXTURE_VARIANT(waker) * variant)
{
	struct timespec now;

	if (variant->type != TURNS_PERCPU_RWSEM || !variant->holds)
		return 0;
	/* The first may be the writer's own. */
	for (int i = 0; i < 2; i++)
		REQUIRE(!ioctl(turns->fd, TURNS_IOC_SYNCHRONIZE));
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

TEST_F(waker, names_the_holder)
{
	struct turns *turns = &self->turns;
	const struct player *holder, *waiter;
	struct snapshot snapshot;
	__u64 since_ns;
	int fd;

	if (obstacle(variant))
		SKIP(return, "%s", obstacle(variant));
	fd = capture_turns(turns);
	holder = turns_hold(turns, HOLDER(variant->holds));
	waiter = turns_queue(turns, PART("waiter", { .flags = variant->waits }));
	since_ns = await_grace_period(turns, variant);
	turns_finish(turns);
	snapshot = blame_end(fd);

	expect_named(_metadata, &snapshot, holder, waiter, since_ns);
	EXPECT_EQ(1, blame_sum(&snapshot, since_ns ? ANYONE : holder->tid, waiter->tid).count);
	EXPECT_EQ(0, blame_sum(&snapshot, holder->tid, waiter->tid).bases & ~variant->bases);
}

static void take_no_notice(int signal)
{
}

static void send_signal(const struct player *player)
{
	REQUIRE(!syscall(SYS_tgkill, getpid(), player->tid, SIGUSR1));
}

static void send_signal_from_a_timer(const struct player *player)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1 };
	const struct itimerspec soon = { .it_value.tv_nsec = 2000000 };
	timer_t timer;

	event._sigev_un._tid = player->tid;
	REQUIRE(!timer_create(CLOCK_MONOTONIC, &event, &timer));
	REQUIRE(!timer_settime(timer, 0, &soon, NULL));
}

/* Timers then fire on top of the calling thread, and not of the idle task. */
static void run_until_gone(const struct player *player)
{
	while (__atomic_load_n(&player->alive, __ATOMIC_ACQUIRE))
		;
}

/* Queues waiters who will fail in each way that this type allows, and then one who will not. */
static const struct player *queue_and_disturb(struct turns *turns,
					      const FIXTURE_VARIANT(waker) * variant,
					      __u64 *since_ns)
{
	enum turns_type type = turns->locks.type;
	struct player *killed = NULL, *signalled = NULL, *timed = NULL, *waiter;

	if (type != TURNS_PERCPU_RWSEM)
		killed = turns_queue(turns, PART("killed", .is_process = true));
	if (type < TURNS_RWSEM) {
		signalled = turns_queue(turns, PART("signalled"));
		timed = turns_queue(turns, PART("timed"));
	}
	waiter = turns_queue(turns, PART("waiter", { .flags = variant->waits }));
	*since_ns = await_grace_period(turns, variant);

	for (int i = 0; i < 3; i++) {
		turns_poke(turns);
		usleep(5 * MS);
	}
	if (killed)
		turns_kill(killed);
	if (signalled) {
		send_signal(signalled);
		turns_join(signalled);
		send_signal_from_a_timer(timed);
		run_until_gone(timed);
	} else {
		send_signal(waiter);
	}
	if (type == TURNS_SEMAPHORE)
		run_until_gone(turns_enter(turns, PART("timeout", { .timeout_ms = 10 })));
	turns_poke(turns);
	return waiter;
}

TEST_F(waker, names_no_other_waker)
{
	const struct sigaction action = { .sa_handler = take_no_notice };
	struct turns *turns = &self->turns;
	const struct player *holder, *waiter;
	struct snapshot snapshot;
	__u64 since_ns;
	int fd;

	if (obstacle(variant))
		SKIP(return, "%s", obstacle(variant));
	if (variant->type == TURNS_RWSEM && variant->holds && kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	ASSERT_EQ(0, sigaction(SIGUSR1, &action, NULL));
	pin_to(0);
	fd = capture_turns(turns);
	holder = turns_hold(turns, HOLDER(variant->holds));
	waiter = queue_and_disturb(turns, variant, &since_ns);
	turns_finish(turns);
	snapshot = blame_end(fd);

	for (const struct player *player = holder + 1; player < holder + turns->nr_players;
	     player++) {
		ASSERT_EQ(player != waiter, player->turns->failed);
		/* Only a release can name such a holder, and that comes too late. */
		if (player != waiter && variant->bases != BASIS(HELD))
			expect_unknown(_metadata, &snapshot, player->tid);
		else
			expect_named(_metadata, &snapshot, holder, player, since_ns);
	}
}

/* The players are a reader who holds the lock, a writer who is killed, and a reader behind it. */
static struct snapshot play_killed_writer(struct turns *turns)
{
	struct player *writer;
	int fd;

	set_stage(turns, TURNS_RWSEM, 3);
	fd = capture_turns(turns);
	turns_hold(turns, HOLDER(TURN_READS));
	writer = turns_queue(turns, PART("writer", .is_process = true));
	turns_queue(turns, PART("reader", { .flags = TURN_READS }));
	turns_kill(writer);
	/* Older kernels leave the reader asleep until the release. */
	usleep(20 * MS);
	turns_finish(turns);
	return blame_end(fd);
}

/* It is the writer's leaving that wakes the second reader, while the first still has the lock. */
TEST(killed_writer_that_lets_a_reader_in_is_no_holder)
{
	const struct player *holder, *writer, *reader;
	struct turns turns = {};
	struct snapshot snapshot;

	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	load_turns();
	PLAY_UNTIL(snapshot = play_killed_writer(&turns), turns.players[2].turns->slept, OVERTAKEN);
	holder = turns.players;
	writer = holder + 1;
	reader = holder + 2;

	named_ns(_metadata, &snapshot, holder->tid, reader->tid);
	expect_unknown(_metadata, &snapshot, writer->tid);
}

TEST(of_several_readers_the_last_to_leave_is_named)
{
	const struct player *last, *waiter;
	struct turns turns = {};
	struct snapshot snapshot;
	struct player *early;
	int fd;

	load_turns();
	set_stage(&turns, TURNS_RWSEM, 3);
	fd = capture_turns(&turns);
	last = turns_hold(&turns, PART("last", { .flags = TURN_READS, .gate = 2 }));
	/* The lock's owner field now has this one. */
	early = turns_hold(&turns, PART("early", { .flags = TURN_READS, .gate = 1 }));
	waiter = turns_queue(&turns, PART("waiter"));
	turns_open_gate(&turns, 1);
	WAIT_UNTIL(turns_progress(&turns).holders == 1);
	usleep(30 * MS);
	turns_finish(&turns);
	snapshot = blame_end(fd);

	ASSERT_LT(early->turns->released_ns, last->turns->released_ns);
	expect_named(_metadata, &snapshot, last, waiter, 0);
	EXPECT_EQ(BASIS(LAST_READER), blame_sum(&snapshot, last->tid, waiter->tid).bases);
}

static void expect_helper_unnamed(struct __test_metadata *_metadata, __u32 flags)
{
	const struct player *waiter;
	struct turns turns = {};
	struct snapshot snapshot;
	int fd;

	load_turns();
	set_stage(&turns, TURNS_SEMAPHORE, 2);
	fd = capture_turns(&turns);
	turns_hold(&turns, HOLDER(flags));
	waiter = turns_queue(&turns, PART("waiter"));
	/* Where the interrupt will land. */
	try_pin(0, 1, 1);
	turns_open_gate(&turns, 1);
	run_until_gone(waiter);
	turns_finish(&turns);
	snapshot = blame_end(fd);
	expect_unknown(_metadata, &snapshot, waiter->tid);
}

TEST(interrupt_that_releases_a_semaphore_is_no_holder)
{
	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "the interrupt takes a second CPU");
	expect_helper_unnamed(_metadata, TURN_RELEASED_BY_INTERRUPT);
}

TEST(worker_that_releases_a_semaphore_is_no_holder)
{
	expect_helper_unnamed(_metadata, TURN_RELEASED_BY_WORKER);
}

static int capture_filesystem_writers(void)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_OWNER | LOCKSTAT_KEY_THREAD, 64);
	int fd = device_open();

	config.flags = LOCKSTAT_CONFIG_WAKERS;
	config.flags |= device_info(fd).config_flags & LOCKSTAT_CONFIG_RELEASES;
	close(fd);
	config.types = 1U << LOCKSTAT_TYPE_PERCPU_RWSEM_READ;
	config.attributes = BLAME_ATTRIBUTES;
	return device_start(&config);
}

/* Of the two captures only the first can have seen who froze it, which is this thread. */
TEST(whoever_thaws_a_filesystem_is_no_holder)
{
	struct frozen frozen = {};
	struct snapshot snapshot;
	pid_t writer, latecomer;
	int before, after;

	if (frozen_obstacle())
		SKIP(return, "%s", frozen_obstacle());
	if (!kernel_has("percpu_rwsem_wait"))
		SKIP(return, NO_PERCPU_SLOW_PATH);
	module_load("lockstat", "");
	frozen_start(&frozen);
	writer = frozen.writers[0];
	before = capture_filesystem_writers();
	frozen_freeze(&frozen);
	after = capture_filesystem_writers();
	latecomer = fork();
	if (!latecomer)
		_exit(openat(frozen.root, "late", O_WRONLY | O_CREAT, 0600) < 0);
	WAIT_UNTIL(device_status(after, LOCKSTAT_CAPTURE_PRIVATE).open_waits);
	links_await_sleep(latecomer);
	frozen_end(&frozen);
	ASSERT_EQ(latecomer, waitpid(latecomer, NULL, 0));

	snapshot = blame_end(before);
	named_ns(_metadata, &snapshot, getpid(), writer);
	named_ns(_metadata, &snapshot, getpid(), latecomer);
	snapshot = blame_end(after);
	expect_unknown(_metadata, &snapshot, latecomer);
}

static int waking_handlers(void)
{
	return parameter_number(PARAMETER("tracepoint_users", "waking"));
}

static int handlers_added_by(const char *view)
{
	int before = waking_handlers();
	struct reader *reader = reader_begin("%s", view);
	int added = waking_handlers() - before;

	reader_end(reader);
	return added;
}

TEST(only_captures_that_ask_hook_wake_ups)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_OWNER, 16);
	int others, fd;

	module_load("tracepoint_users", "");
	module_unload("lockstat");
	others = waking_handlers();
	module_load("lockstat", "");
	EXPECT_EQ(others, waking_handlers());

	fd = device_start(&config);
	EXPECT_EQ(others, waking_handlers());
	close(fd);
	config.flags = LOCKSTAT_CONFIG_WAKERS;
	fd = device_start(&config);
	EXPECT_EQ(others + 1, waking_handlers());
	ASSERT_EQ(0, device_control(fd, LOCKSTAT_IOC_STOP, LOCKSTAT_CAPTURE_PRIVATE));
	EXPECT_EQ(others, waking_handlers());
	close(fd);

	EXPECT_EQ(0, handlers_added_by("-l"));
	EXPECT_EQ(1, handlers_added_by("-o"));
	EXPECT_EQ(others, waking_handlers());
}

TEST_HARNESS_MAIN
