// SPDX-License-Identifier: GPL-2.0
#include "device.h"
#include "module.h"
#include "require.h"
#include "scene.h"

static void start_pair(struct known *known, const char *waiter, const char *holder)
{
	known->waiter_name = waiter;
	known->holder_name = holder;
	REQUIRE(!known_start(known));
}

static void find_locks(struct scene *scene)
{
	struct known_addresses addresses;

	REQUIRE(!known_find(&addresses));
	scene->rt_mutex_address = addresses.rt_mutex;
	scene->semaphore_address = addresses.semaphore;
	snprintf(scene->only, sizeof(scene->only), "-L %#llx,%#llx", scene->rt_mutex_address,
		 scene->semaphore_address);
}

void scene_start(struct scene *scene)
{
	load_modules("");
	/* An earlier test may have stopped it. */
	device_control_standing(LOCKSTAT_IOC_START);
	start_pair(&scene->alice, "alice", "alice-holder");
	start_pair(&scene->bob, "bob", "bob-holder");
	find_locks(scene);
}

void scene_play(struct scene *scene)
{
	REQUIRE(!known_run(&scene->alice, KNOWN_RT_MUTEX, ALICE_RT_MUTEX));
	REQUIRE(!known_run(&scene->alice, KNOWN_SEMAPHORE, ALICE_SEMAPHORE));
	REQUIRE(!known_run(&scene->bob, KNOWN_RT_MUTEX, BOB_RT_MUTEX));
}

void scene_record(struct scene *scene)
{
	device_control_standing(LOCKSTAT_IOC_RESET);
	device_control_standing(LOCKSTAT_IOC_START);
	scene_play(scene);
	device_control_standing(LOCKSTAT_IOC_STOP);
}

void scene_stop(struct scene *scene)
{
	known_stop(&scene->alice);
	known_stop(&scene->bob);
}
