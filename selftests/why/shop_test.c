// SPDX-License-Identifier: GPL-2.0
/* What why says, with no option, of a program that is its own bottleneck. */
#include "why.h"
#include "lib/shop.h"

/* clang-format off */
FIXTURE(shop) { };
/* clang-format on */

FIXTURE_SETUP(shop)
{
	module_load("lockstat", "");
}

FIXTURE_TEARDOWN(shop)
{
}

static const char *screen_during(const char *program, const char *scene, const char *word)
{
	struct shop shop = shop_start(program, scene, word);

	shop_play(&shop);
	return screen_of(reader_run("why -d 1.5"));
}

TEST_F(shop, eight_threads_on_one_mutex)
{
	const char *screen = screen_during(SHOP, "rush", NULL);

	EXPECT_SAYS(screen, "^1\\. the pthread-mutex ledger_lock, of shop-pie\\[");
	EXPECT_SAYS(screen, WAITS("cashier") "in book_sale");
	EXPECT_SAYS(screen, HOLDS("cashier") "it in book_sale");
	EXPECT_EQ(0, screen_count(screen, "waiting" SENTENCE " for ledger_lock"));
}

TEST_F(shop, four_threads_in_one_arena)
{
	const char *screen = screen_during(SHOP, "arena", NULL);

	EXPECT_SAYS(screen, "^1\\. malloc's arena lock, of shop-pie\\[");
	EXPECT_SAYS(screen, WAITS("packer") "in (make|drop)_order");
}

TEST_F(shop, buffers_above_the_mmap_threshold)
{
	const char *screen = screen_during(SHOP, "buffers", NULL);

	EXPECT_SAYS(screen, HEADING "mmap_(lock|sem) of shop-pie\\[");
	EXPECT_SAYS(screen, WAITS("printer") SENTENCE "m(un)?map\\(\\) < use_buffer");
}

TEST_F(shop, threads_that_wait_for_work)
{
	const char *screen = screen_during(SHOP, "idlers", "20");

	EXPECT_EQ(0, screen_count(screen, STUCK "|await_work"));
}

/* This shop is a simulated JVM: only the name of its file makes it one. */
TEST_F(shop, a_runtime_that_parks_is_no_verdict)
{
	const char *screen;

	shop_copy(SHOP, "/tmp/libjvm.so");
	screen = screen_during("/tmp/libjvm.so", "idlers", "20");
	unlink("/tmp/libjvm.so");
	EXPECT_SAYS(screen, "idling cannot be told from contention, as the JVM parks");
	EXPECT_EQ(0, screen_count(screen, STUCK "|await_work"));
}

TEST_HARNESS_MAIN
