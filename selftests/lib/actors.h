/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The processes of a test that causes real contention. They die with the test, however it ends. A
 * call that goes wrong fails the test.
 */
#ifndef SELFTESTS_ACTORS_H
#define SELFTESTS_ACTORS_H

#include <stdbool.h>
#include <sys/types.h>

#include "proc.h"

#define MIB (1UL << 20)

/* Starts a process called @name, which sleeps once @body has returned. */
pid_t actor_start(const char *name, void (*body)(void));
/* Starts @count of them. Each finds its own number, from 0, in actor_number. */
void actors_start(unsigned int count, const char *name, void (*body)(void));
extern unsigned int actor_number;
/* Kills them all, and waits for that. */
void actors_end(void);

/* An actor counts each round of its work, so that a test can wait for work and not for a time. */
void actor_step(void);
/* Returns once each actor that has ever made a step has made @count more. */
void actors_await_steps(unsigned int count);
/* Returns once @count actors have made their first. */
void actors_await_ready(unsigned int count);

/* Zeroed memory that later actors share with the caller. */
void *shared_memory(size_t size);
/* Private memory; @flags are further MAP_* bits. */
void *map_memory(size_t size, int flags);
void map_and_unmap_page(void);

#endif
