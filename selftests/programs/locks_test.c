// SPDX-License-Identifier: GPL-2.0
/* Known waits for each kind of user lock, and the shares of its holders. */
#include <limits.h>

#include "programs.h"
#include "lib/container.h"

#define SHARE_TOLERANCE 7

static const struct kind {
	const char *lock; /* as the shop knows it */
	const char *type;
	const char *name; /* a regular expression */
} kinds[] = {
	{ "mutex", "pthread-mutex", "^ledger_lock$" },
	{ "timed", "pthread-mutex", "^ledger_lock$" },
	{ "heap", "pthread-mutex", "^lock in update_ledger$" },
	{ "pi", "pthread-mutex", "^urgent_lock$" },
	{ "shared", "pthread-mutex", "^lock in update_ledger$" },
	{ "forked", "pthread-mutex", "^lock in update_ledger$" },
	{ "writers", "pthread-rwlock", "^catalog_lock$" },
	{ "reader", "pthread-rwlock", "^catalog_lock$" },
	{ "writer", "pthread-rwlock", "^catalog_lock$" },
	{ "arena", "malloc", "^(malloc|main)_arena$" },
	{ "sem", "posix-sem", "^till_sem$" },
	{ "futex", "futex", "^door_futex$" },
	{ "flock", "file-lock", "/ledger\\.lock$" },
	{ "posix", "file-lock", "/ledger\\.lock$" },
	{ "ofd", "file-lock", "/ledger\\.lock$" },
};

static struct container box;

/* clang-format off */
FIXTURE(known_waits) { };

FIXTURE_VARIANT(known_waits)
{
	const char *program;
	bool is_in_container;
};

FIXTURE_VARIANT_ADD(known_waits, pie) { SHOP };
FIXTURE_VARIANT_ADD(known_waits, not_pie) { SHOP_DIRECTORY "/shop-fixed" };
FIXTURE_VARIANT_ADD(known_waits, container) { CONTAINER_VOLUME "/shop-pie", true };
/* clang-format on */

static void enter_box(void)
{
	container_enter(&box);
	setenv("TMPDIR", "", 1);
}

FIXTURE_SETUP(known_waits)
{
	set_up_programs();
	if (!variant->is_in_container)
		return;
	box.volume = realpath(SHOP_DIRECTORY, NULL);
	container_start(&box);
	shop_prepare = enter_box;
}

FIXTURE_TEARDOWN(known_waits)
{
	if (box.init)
		container_stop(&box);
}

static struct duel play_duel(const char *program, const char *lock)
{
	struct shop shop = shop_start(program, "clocked", lock);
	struct duel duel = shop_duel(&shop);

	shop_end(&shop);
	return duel;
}

static const char *object_waited_for(json_object *result, const char *lock)
{
	return json_text(rows_one(result, "comm=cashier-%s contended=[1-9]* " USER_LOCK, lock),
			 "object");
}

/* Each shop has gone before the capture is read. */
TEST_F(known_waits, are_counted_and_named_on_both_sides)
{
	struct reader *reader = reader_begin("-a " BOTH_SIDES);
	struct duel duels[ARRAY_SIZE(kinds)];
	json_object *result;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		duels[i] = play_duel(variant->program, kinds[i].lock);
	result = capture_result(reader);

	for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		json_object *row = rows_one(result, "comm=cashier-%s owner_comm=auditor-%s type=%s",
					    kind->lock, kind->lock, kind->type);

		TH_LOG("%s", kind->lock);
		expect_duel(_metadata, row, &duels[kind - kinds]);
		EXPECT_SAYS(json_text(row, "symbol"), "%s", kind->name);
		EXPECT_EQ(duels[kind - kinds].waits,
			  rows_waits(result, "comm=cashier-%s " USER_LOCK, kind->lock));
	}
	/* The shop's first thread waited to join the others. */
	EXPECT_EQ(0, rows_count(result, "comm=shop-* " USER_LOCK));
	EXPECT_SAYS(object_waited_for(result, "shared"), "/ledger\\.lock$");
	EXPECT_SAYS(object_waited_for(result, "forked"), "^shared memory [0-9]+$");
	EXPECT_EQ(0, lost_waits(result));
}

/* clang-format off */
FIXTURE(turns) { };

FIXTURE_VARIANT(turns)
{
	const char *lock;
};

FIXTURE_VARIANT_ADD(turns, mutex) { "mutex" };
FIXTURE_VARIANT_ADD(turns, shared) { "shared" };
FIXTURE_VARIANT_ADD(turns, sem) { "sem" };
FIXTURE_VARIANT_ADD(turns, flock) { "flock" };
/* clang-format on */

FIXTURE_SETUP(turns)
{
	set_up_programs();
}

FIXTURE_TEARDOWN(turns)
{
}

/* Processes map the shared mutex at different addresses, and it is one lock all the same. */
TEST_F(turns, blame_follows_the_shares_of_a_queue)
{
	struct shop shop = shop_start(SHOP, "turns", variant->lock);
	struct reader *reader = reader_begin("-p %d --children -Y user -l -o --json", shop.pid);
	int share = atoi(shop_play(&shop));
	json_object *result = capture_result(reader);
	int64_t all_ns = rows_sum(result, "blame_ns", "");
	int64_t auditor_ns = rows_sum(result, "blame_ns", "owner_comm=auditor");

	ASSERT_GT(all_ns, 0);
	EXPECT_LE(abs((int)(100 * auditor_ns / all_ns) - share), SHARE_TOLERANCE)
	TH_LOG("%d%% expected in %s", share, json_text(result, "rows"));
	EXPECT_EQ(3, rows_count(result, "owner_comm=clerk"));
	EXPECT_EQ(rows_count(result, ""),
		  rows_count(result, "address=%s", json_text(result, "rows/0/address")));
}

TEST_HARNESS_MAIN
