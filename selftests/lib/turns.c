// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "affinity.h"
#include "turns.h"

void turns_open(struct turns *turns, enum turns_type type, unsigned int locks,
		unsigned int max_players)
{
	*turns = (struct turns){
		.fd = open(TURNS_DEVICE, O_RDWR | O_CLOEXEC),
		.locks = { .type = type, .count = locks },
		.max_players = max_players,
	};
	REQUIRE(turns->fd >= 0 && !ioctl(turns->fd, TURNS_IOC_CREATE, &turns->locks));
	/* Shared, or a fork would leave a killed player no page to write its account to. */
	turns->players = mmap(NULL, max_players * sizeof(*turns->players), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	REQUIRE(turns->players != MAP_FAILED);
}

void turns_close(struct turns *turns)
{
	if (!turns->players)
		return;
	munmap(turns->players, turns->max_players * sizeof(*turns->players));
	close(turns->fd);
	turns->players = NULL;
}

static void await_change(int *word, int value)
{
	while (__atomic_load_n(word, __ATOMIC_ACQUIRE) == value)
		syscall(SYS_futex, word, FUTEX_WAIT, value, NULL);
}

static void announce(int *word)
{
	__atomic_store_n(word, true, __ATOMIC_RELEASE);
	syscall(SYS_futex, word, FUTEX_WAKE, 1);
}

/* It has the test's thread-local data, so it calls nothing but system calls. */
static int play(void *argument)
{
	struct player *player = argument;
	const struct part *part = &player->part;
	const struct timespec rest = { .tv_nsec = part->rest_us * 1000L };
	const struct sched_param priority = { part->priority };

	prctl(PR_SET_NAME, part->name);
	if (part->is_process)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (part->cpu == TURNS_ANY_CPU)
		REQUIRE(!try_pin(0, 0, CPU_SETSIZE - 1));
	else
		pin_to(part->cpu);
	REQUIRE(!sched_setscheduler(0, part->priority ? SCHED_FIFO : SCHED_OTHER, &priority));
	await_change(&player->is_cued, false);

	for (unsigned int i = 0; i < part->rounds; i++) {
		if (i && part->rest_us)
			syscall(SYS_nanosleep, &rest, NULL);
		player->turns[i].plan = part->plan;
		REQUIRE(!ioctl(player->fd, TURNS_IOC_TAKE, &player->turns[i]));
	}
	if (part->lingers)
		await_change(&player->is_dismissed, false);
	return 0;
}

static struct player *add_player(struct turns *turns, struct part part, bool is_cued)
{
	struct player *player = &turns->players[turns->nr_players++];
	int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_CHILD_CLEARTID;

	part.rounds = part.rounds ?: 1;
	REQUIRE(turns->nr_players <= turns->max_players && part.rounds <= TURNS_MAX_ROUNDS);
	player->part = part;
	player->fd = turns->fd;
	player->alive = true;
	player->is_cued = is_cued;
	flags |= part.is_process ? SIGCHLD : CLONE_SIGHAND | CLONE_THREAD;
	player->tid = clone(play, player->stack + sizeof(player->stack), flags, player, NULL, NULL,
			    &player->alive);
	REQUIRE(player->tid > 0);
	return player;
}

struct player *turns_cast(struct turns *turns, struct part part)
{
	return add_player(turns, part, false);
}

void turns_cue(struct player *player)
{
	announce(&player->is_cued);
}

struct player *turns_enter(struct turns *turns, struct part part)
{
	return add_player(turns, part, true);
}

struct turns_progress turns_progress(const struct turns *turns)
{
	struct turns_progress progress;

	REQUIRE(!ioctl(turns->fd, TURNS_IOC_PROGRESS, &progress));
	return progress;
}

struct player *turns_hold(struct turns *turns, struct part part)
{
	__u32 takes = turns_progress(turns).takes;
	struct player *player = turns_enter(turns, part);

	WAIT_UNTIL(turns_progress(turns).takes > takes);
	return player;
}

/* Each lock call that has slept or returned, so that it never falls. */
static __u32 arrivals(const struct turns *turns)
{
	struct turns_progress progress = turns_progress(turns);

	return progress.sleepers + progress.takes + progress.failures;
}

struct player *turns_queue(struct turns *turns, struct part part)
{
	__u32 before = arrivals(turns);
	struct player *player = turns_enter(turns, part);

	WAIT_UNTIL(arrivals(turns) > before);
	return player;
}

struct player *turns_lurk(struct turns *turns, struct part part)
{
	struct player *player = turns_enter(turns, part);

	WAIT_UNTIL(turns_progress(turns).lurkers);
	return player;
}

void turns_open_gate(const struct turns *turns, unsigned int gate)
{
	REQUIRE(!ioctl(turns->fd, TURNS_IOC_OPEN, gate));
}

void turns_poke(const struct turns *turns)
{
	REQUIRE(!ioctl(turns->fd, TURNS_IOC_POKE));
}

void turns_join(struct player *player)
{
	if (player->part.lingers)
		announce(&player->is_dismissed);
	if (!player->part.is_process) {
		await_change(&player->alive, true);
	} else if (player->fd >= 0) {
		REQUIRE(TEMP_FAILURE_RETRY(waitpid(player->tid, NULL, 0)) == player->tid);
		player->fd = -1;
	}
}

void turns_kill(struct player *player)
{
	REQUIRE(player->part.is_process && !kill(player->tid, SIGKILL));
	turns_join(player);
}

void turns_finish(struct turns *turns)
{
	turns_open_gate(turns, UINT_MAX);
	for_each_player(player, turns)
		turns_join(player);
}

const struct player *turns_player(const struct turns *turns, pid_t tid)
{
	for_each_player(player, turns) {
		if (player->tid == tid)
			return player;
	}
	return NULL;
}
