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

static __u64 lock_address(int fd, struct known *known, enum known_kind kind)
{
	const struct lockstat_row *row;
	struct snapshot snapshot;
	__u64 address;

	REQUIRE(!known_run(known, kind, 1));
	snapshot = snapshot_take(fd, LOCKSTAT_CAPTURE_PRIVATE, 0, 0);
	row = snapshot_lock(fd, &snapshot, known_names(kind).lock);
	REQUIRE(row);
	address = row->wait.lock;
	snapshot_free(&snapshot);
	return address;
}

static void find_locks(struct scene *scene)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK, 64);
	int fd;

	config.threads = DEVICE_LIST(&scene->alice.waiter_tid, 1);
	fd = device_start(&config);
	scene->rt_mutex_address = lock_address(fd, &scene->alice, KNOWN_RT_MUTEX);
	scene->semaphore_address = lock_address(fd, &scene->alice, KNOWN_SEMAPHORE);
	close(fd);
	snprintf(scene->only, sizeof(scene->only), "-L %#llx,%#llx", scene->rt_mutex_address,
		 scene->semaphore_address);
}

static void control_standing(unsigned long request)
{
	int fd = device_open();

	REQUIRE(!device_control(fd, request, LOCKSTAT_CAPTURE_STANDING));
	close(fd);
}

void scene_start(struct scene *scene)
{
	module_load("lockstat", "");
	module_load("known_waits", "");
	/* An earlier test may have stopped it. */
	control_standing(LOCKSTAT_IOC_START);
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
	control_standing(LOCKSTAT_IOC_RESET);
	control_standing(LOCKSTAT_IOC_START);
	scene_play(scene);
	control_standing(LOCKSTAT_IOC_STOP);
}

void scene_stop(struct scene *scene)
{
	known_stop(&scene->alice);
	known_stop(&scene->bob);
}
