/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The application that the tests study, built as distributions build theirs: "shop SCENE [WORD]".
 * It prints a line when it is ready, plays once it has read a line, and then prints its own account.
 */
#ifndef SELFTESTS_SHOP_H
#define SELFTESTS_SHOP_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/task_files.h"

/* It keeps its name and its frame. */
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))

extern pthread_mutex_t ledger_lock;

uint64_t now_ns(void);
/* As the shop's own pid namespace has it. */
pid_t own_tid(void);
/* Zeroed, and shared with later children. */
void *shared_page(void);
pthread_t start_thread(const char *name, void *(*body)(void *), void *argument);
/* The child dies with the shop. */
pid_t start_process(const char *name, void *(*body)(void *), void *argument);
void await_sleep(pid_t tid);
void await_cue(void);
/* Prints a line that the test waits for. */
__attribute__((format(printf, 1, 2))) void tell(const char *format, ...);

/* duel.c: one holder, and one waiter with known waits. */
void play_duel(const char *lock);
void play_clocked_duel(const char *lock);

/* crowds.c: these go on until the shop is killed. */
void play_rush(const char *unused);
void play_turns(const char *lock);
void play_arena(const char *unused);
void play_buffers(const char *unused);
void play_idlers(const char *count);
/* A duel for the mutex, among that many idlers. */
void play_duel_among(const char *count);

/* faults.c: futex waits that first wait for mmap_lock. The account is their number. */
void play_faults(const char *unused);

/* stalls.c: these tell the ids of their tasks once they are stuck. */
void play_deadlock(const char *unused);
void play_chain(const char *path);
void play_damage(const char *kind);

#endif
