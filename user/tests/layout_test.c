// SPDX-License-Identifier: GPL-2.0
/* The names of locks in structs, over types made here, and how filters match them. */
#include "model/filter.h"
#include "symbols/layout.h"
#include "tests/helpers.h"

/* As much of a cache's name as the module tells. */
#define LONGEST_CACHE "a_cache_whose_name_has_exactly_forty_seven_char"

static bool passes(const char *locks, const char *symbol, const char *slab)
{
	struct filter filter = {};
	bool matches;

	filter_add_locks(&filter, locks);
	matches = filter_matches(&filter, &(struct row){ .symbol = symbol, .slab = slab });
	free(filter.locks);
	return matches;
}

TEST(filters_match_members_and_caches)
{
	EXPECT_TRUE(passes("inode.i_rwsem", "inode.i_rwsem", "&xfs_inode+0x1d8"));
	EXPECT_TRUE(passes("inode.i_data", "inode.i_data.i_mmap_rwsem", "&xfs_inode+0x2e0"));
	EXPECT_TRUE(passes("&xfs_inode", "inode.i_rwsem", "&xfs_inode+0x1d8"));
	EXPECT_TRUE(passes("&xfs_inode+0x1d8", "inode.i_rwsem", "&xfs_inode+0x1d8"));
	EXPECT_FALSE(passes("&xfs_inode+0x1d0", "inode.i_rwsem", "&xfs_inode+0x1d8"));
	EXPECT_FALSE(passes("&kmalloc-1", "&kmalloc-128+0x0", "&kmalloc-128+0x0"));
	EXPECT_FALSE(passes("&cache", "&cache.v2+0x0", "&cache.v2+0x0"));
	EXPECT_TRUE(passes("mm_struct.mmap_lock", "mmap_lock", "&mm_struct+0x70"));
	EXPECT_TRUE(passes("&" LONGEST_CACHE "_and_more", "", "&" LONGEST_CACHE "+0x0"));
	EXPECT_FALSE(passes("inode.i_rw", "inode.i_rwsem", NULL));
	EXPECT_FALSE(passes("lock", "lock.3", NULL));
}

TEST(filters_match_takers_and_variables)
{
	struct row row = { .symbol = "state.wq.lock", .variable = "state+0x40" };
	const char *const names[] = { "state", "state+0x40", "state.wq", "state+0x48" };

	EXPECT_TRUE(passes("lock in wake", "lock in wake", NULL));
	EXPECT_TRUE(passes("other,lock in wake (spinlock)", "lock in wake", NULL));
	EXPECT_TRUE(passes("0   lock in wake (spinlock)", "lock in wake", NULL));
	EXPECT_TRUE(passes("&kmalloc-64+0x8", "lock in wake", "&kmalloc-64+0x8"));
	EXPECT_FALSE(passes("lock in wake", "lock in wake_all", NULL));
	EXPECT_FALSE(passes("lock", "lock in wake", NULL));
	EXPECT_REFUSAL(EXIT_USAGE, "put commas", passes("lock in this that", "", NULL));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct filter filter = {};

		filter_add_locks(&filter, names[i]);
		EXPECT_EQ(i < 3, filter_matches(&filter, &row));
		free(filter.locks);
	}
}

#ifdef HAVE_LIBBPF
#include <bpf/btf.h>

#define BYTES(count) (8 * (count))

static int add_wrapper(struct btf *btf, const char *name, int size, const char *member, int type,
		       int offset)
{
	int id = btf__add_struct(btf, name, size);

	btf__add_field(btf, member, type, BYTES(offset), 0);
	return id;
}

TEST(a_member_is_named_only_if_it_is_surely_that_lock)
{
	struct btf *btf = btf__new_empty();
	int word = btf__add_int(btf, "int", 4, 0);
	int queued = add_wrapper(btf, "qspinlock", 4, "val", word, 0);
	int raw = add_wrapper(btf, "raw_spinlock", 4, "raw_lock", queued, 0);
	int mutex = add_wrapper(btf, "mutex", 16, "wait_lock", raw, 8);
	int buckets = btf__add_array(btf, word, raw, 4);
	int either, thing;

	either = btf__add_union(btf, NULL, 4);
	btf__add_field(btf, "this", raw, 0, 0);
	btf__add_field(btf, "that", raw, 0, 0);
	thing = add_wrapper(btf, "thing", 48, "count", word, 0);
	btf__add_field(btf, "guard", mutex, BYTES(8), 0);
	btf__add_field(btf, "buckets", buckets, BYTES(24), 0);
	btf__add_field(btf, NULL, either, BYTES(40), 0);

	EXPECT_STREQ(".guard", layout_lock_at(btf, thing, 8, LOCKSTAT_TYPE_MUTEX).text);
	EXPECT_STREQ(".guard.wait_lock",
		     layout_lock_at(btf, thing, 16, LOCKSTAT_TYPE_SPINLOCK).text);
	EXPECT_STREQ(".buckets[2]", layout_lock_at(btf, thing, 32, LOCKSTAT_TYPE_SPINLOCK).text);
	EXPECT_EQ(NULL, layout_lock_at(btf, thing, 8, LOCKSTAT_TYPE_RWSEM_WRITE).text);
	EXPECT_EQ(NULL, layout_lock_at(btf, thing, 0, LOCKSTAT_TYPE_SPINLOCK).text);
	EXPECT_EQ(NULL, layout_lock_at(btf, thing, 40, LOCKSTAT_TYPE_SPINLOCK).text);
	EXPECT_EQ(NULL, layout_lock_at(btf, thing, 48, LOCKSTAT_TYPE_SPINLOCK).text);

	EXPECT_EQ(16, layout_member(btf, thing, ".guard.wait_lock").start);
	EXPECT_EQ(16, layout_member(btf, thing, ".guard").size);
	EXPECT_EQ(40, layout_member(btf, thing, ".that").start);
	EXPECT_EQ(16, layout_member(btf, thing, ".buckets").size);
	EXPECT_EQ(32, layout_member(btf, thing, ".buckets[2].raw_lock").start);
	EXPECT_EQ(4, layout_member(btf, thing, ".buckets[2]").size);
	EXPECT_EQ(0, layout_member(btf, thing, ".buckets[4]").size);
	EXPECT_EQ(0, layout_member(btf, thing, ".buckets[]").size);
	EXPECT_EQ(0, layout_member(btf, thing, ".buckets.raw_lock").size);
	EXPECT_EQ(0, layout_member(btf, thing, ".guard.nosuch").size);
	EXPECT_EQ(0, layout_member(btf, 0, ".count").size);
	layout_free(btf);
}
#endif

TEST_HARNESS_MAIN
