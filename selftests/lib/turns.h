/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tasks that take turns on the locks of modules/known_turns.ko, which must be loaded. A call that
 * goes wrong fails the test.
 *
 *	turns_open(&turns, TURNS_MUTEX, 1, 2);
 *	turns_hold(&turns, PART("holder", .plan = { .queue = 1, .hold_us = 1000 }));
 *	turns_enter(&turns, PART("waiter"));
 *	turns_finish(&turns);			each player now has the account of its turns
 *	turns_close(&turns);
 */
#ifndef SELFTESTS_TURNS_H
#define SELFTESTS_TURNS_H

#include <stdbool.h>
#include <sys/types.h>

#include "../modules/known_turns.h"

#define TURNS_MAX_ROUNDS 32
#define TURNS_ANY_CPU (-1)

/**
 * struct part - what a player is to do
 * @name: of its task
 * @plan: of each turn
 * @rounds: how many turns; one if 0
 * @rest_us: between two of them
 * @cpu: where it runs, or TURNS_ANY_CPU. On one CPU a busy host delays hand-overs least.
 * @priority: under SCHED_FIFO, unless it is 0
 * @is_process: it is not a thread of the test, and so can be killed
 * @is_outside: the account leaves its waits out, as the test's capture must
 * @lingers: it exits only when it is joined, so that its exit disturbs nothing
 */
struct part {
	const char *name;
	struct turn_plan plan;
	unsigned int rounds;
	unsigned int rest_us;
	int cpu;
	int priority;
	bool is_process;
	bool is_outside;
	bool lingers;
};

#define PART(...) ((struct part){ __VA_ARGS__ })

/* There may be thousands, so it is a bare task. The kernel clears @alive when it has exited. */
struct player {
	struct part part;
	int fd;
	pid_t tid, alive;
	int is_cued, is_dismissed;
	struct turn turns[TURNS_MAX_ROUNDS];
	char stack[16384] __attribute__((aligned(16)));
};

struct turns {
	int fd;
	struct turns_locks locks;
	struct player *players;
	unsigned int nr_players, max_players;
};

#define for_each_player(each, cast)                                                              \
	for (struct player *each = (cast)->players; each < (cast)->players + (cast)->nr_players; \
	     each++)

#define for_each_turn(each, player)                     \
	for (const struct turn *each = (player)->turns; \
	     each < (player)->turns + (player)->part.rounds && each->asked_ns; each++)

void turns_open(struct turns *turns, enum turns_type type, unsigned int locks,
		unsigned int max_players);
/* After turns_finish(). It does nothing to a zeroed @turns. */
void turns_close(struct turns *turns);

/* The player has its id, and waits for its cue. */
struct player *turns_cast(struct turns *turns, struct part part);
void turns_cue(struct player *player);
/* Both in one. */
struct player *turns_enter(struct turns *turns, struct part part);
/* Likewise, and return once one more lock is taken, one more task waits, or one lurks. */
struct player *turns_hold(struct turns *turns, struct part part);
struct player *turns_queue(struct turns *turns, struct part part);
struct player *turns_lurk(struct turns *turns, struct part part);

struct turns_progress turns_progress(const struct turns *turns);
void turns_open_gate(const struct turns *turns, unsigned int gate);
/* The calling thread wakes the waiters of the first lock for nothing. */
void turns_poke(const struct turns *turns);
void turns_join(struct player *player);
void turns_kill(struct player *player);
/* Opens all gates, and returns once every player has exited. */
void turns_finish(struct turns *turns);

/* NULL if no player has this id. */
const struct player *turns_player(const struct turns *turns, pid_t tid);

#endif
