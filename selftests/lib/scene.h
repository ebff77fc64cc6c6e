/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The waits that the tests of the command line look at. Each count differs from every sum of the
 * others, so a total tells which were let through. Both locks have the same type on all kernels.
 *
 *	waiter		holder		known_rt_mutex	known_semaphore
 *	alice		alice-holder	1		2
 *	bob		bob-holder	4
 */
#ifndef SELFTESTS_SCENE_H
#define SELFTESTS_SCENE_H

#include "known.h"

#define ALICE_RT_MUTEX 1
#define ALICE_SEMAPHORE 2
#define BOB_RT_MUTEX 4
#define ALICE_WAITS (ALICE_RT_MUTEX + ALICE_SEMAPHORE)
#define RT_MUTEX_WAITS (ALICE_RT_MUTEX + BOB_RT_MUTEX)
#define SCENE_WAITS (ALICE_WAITS + BOB_RT_MUTEX)

struct scene {
	struct known alice, bob;
	unsigned long long rt_mutex_address, semaphore_address;
	/* The option that leaves out all other locks. It spares the reader a pass over kallsyms. */
	char only[64];
};

/* Loads the modules and starts the threads of a zeroed @scene. */
void scene_start(struct scene *scene);
void scene_play(struct scene *scene);
/* Leaves the standing capture stopped, holding one play, so that every reading is the same. */
void scene_record(struct scene *scene);
void scene_stop(struct scene *scene);

#endif
