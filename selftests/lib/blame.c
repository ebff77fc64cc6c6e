// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "blame.h"
#include "require.h"

#define MAX_LOGGED_ROWS 40

struct lockstat_config blame_config(const struct turns *turns)
{
	const __u32 keys = LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_OWNER | LOCKSTAT_KEY_THREAD;
	/* So many that no row is folded, though each player waits for every other. */
	__u32 rows = MIN(turns->max_players * turns->max_players + 64, 16384);
	struct lockstat_config config = device_config(keys, rows);
	static struct lockstat_range locks;
	int fd = device_open();

	config.flags = LOCKSTAT_CONFIG_WAKERS;
	config.flags |= device_info(fd).config_flags & LOCKSTAT_CONFIG_RELEASES;
	close(fd);

	locks.start = turns->locks.address;
	locks.length = turns->locks.count * turns->locks.stride;
	config.locks = DEVICE_LIST(&locks, 1);
	/* There are spinlocks inside the locks, and beside them. */
	config.types = (1U << LOCKSTAT_NR_LOCK_TYPES) - 1 - (1U << LOCKSTAT_TYPE_SPINLOCK);
	config.attributes = BLAME_ATTRIBUTES;
	return config;
}

struct snapshot blame_end(int fd)
{
	struct lockstat_status status;
	struct snapshot snapshot;

	REQUIRE(!device_control(fd, LOCKSTAT_IOC_STOP, LOCKSTAT_CAPTURE_PRIVATE));
	status = device_status(fd, LOCKSTAT_CAPTURE_PRIVATE);
	for (int i = 0; i < LOCKSTAT_NR_LOSSES; i++)
		REQUIRE(!status.losses[i]);
	snapshot = snapshot_take_with(fd, LOCKSTAT_CAPTURE_PRIVATE, 0, BLAME_ATTRIBUTES);
	close(fd);
	return snapshot;
}

struct snapshot blame_standing_by(__u32 keys)
{
	int fd = device_open();
	struct lockstat_status status = device_status(fd, LOCKSTAT_CAPTURE_STANDING);
	struct snapshot snapshot;
	__u32 table = 0;

	while (status.tables[table].keys != keys)
		REQUIRE(++table < LOCKSTAT_MAX_TABLES);
	snapshot = snapshot_take_with(fd, LOCKSTAT_CAPTURE_STANDING, table,
				      keys == LOCKSTAT_KEY_OWNER ? BLAME_ATTRIBUTES : 0);
	close(fd);
	return snapshot;
}

struct verdict blame_row(const struct snapshot *snapshot, const struct lockstat_row *row)
{
	struct verdict verdict = { row->stats.count, row->stats.total_ns };
	struct lockstat_blame blame;
	__u32 basis = 0;

	REQUIRE(snapshot_attribute(snapshot, row, LOCKSTAT_ATTR_BLAME, &blame, sizeof(blame)));
	snapshot_attribute(snapshot, row, LOCKSTAT_ATTR_BASIS, &basis, sizeof(basis));
	snapshot_attribute(snapshot, row, LOCKSTAT_ATTR_SPIN_NS, &verdict.spin_ns,
			   sizeof(verdict.spin_ns));
	verdict.blame_ns = blame.blame_ns;
	verdict.hold_max_ns = blame.hold_max_ns;
	verdict.bases = 1U << basis;
	return verdict;
}

struct verdict blame_sum(const struct snapshot *snapshot, pid_t owner, pid_t waiter)
{
	struct verdict sum = {};

	for_each_snapshot_row(row, snapshot) {
		struct verdict verdict;

		if (owner != ANYONE && row->wait.owner.id != owner)
			continue;
		if (waiter != ANYONE && row->wait.thread.id != waiter)
			continue;
		verdict = blame_row(snapshot, row);
		sum.count += verdict.count;
		sum.total_ns += verdict.total_ns;
		sum.blame_ns += verdict.blame_ns;
		sum.hold_max_ns = MAX(sum.hold_max_ns, verdict.hold_max_ns);
		sum.spin_ns += verdict.spin_ns;
		sum.bases |= verdict.bases;
	}
	return sum;
}

void blame_log(const struct snapshot *snapshot)
{
	for (__u32 i = 0; i < MIN(snapshot->records.count, MAX_LOGGED_ROWS); i++) {
		const struct lockstat_row *row = snapshot_row(snapshot, i);
		const struct lockstat_wait *wait = &row->wait;
		struct verdict verdict = blame_row(snapshot, row);

		fprintf(stderr, "# type %d: %s[%d] behind %s[%d], basis %d: ", wait->type,
			wait->thread.comm, wait->thread.id, wait->owner.comm, wait->owner.id,
			__builtin_ctz(verdict.bases));
		fprintf(stderr, "%llu waits of %llu ns, blame %llu, hold %llu, spin %llu\n",
			verdict.count, verdict.total_ns, verdict.blame_ns, verdict.hold_max_ns,
			verdict.spin_ns);
	}
}
