// SPDX-License-Identifier: GPL-2.0
/* BTF with the kinds of new kernels, written word by word, since an old libbpf could not. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "symbols/layout.h"
#include "symbols/plain_btf.h"
#include "tests/helpers.h"

#define INFO(kind, count) ((kind) << 24 | (count))
#define HEADER_WORDS 8 /* as in Linux 7 */

enum {
	STRUCT = 4,
	ENUM = 6,
	CONST = 10,
	FLOAT = 16,
	DECL_TAG,
	TYPE_TAG,
	ENUM64
};

static const char strings[] = "\0a\0b\0c\0thing";
enum {
	A = 1,
	B = 3,
	C = 5,
	THING = 7
};

/* A type is a name, info, and a size or a type. A member is a name, a type and its first bit. */
/* clang-format off */
static const u32 new_kinds[] = {
	A, INFO(ENUM64, 1), 8,		B, 1, 1,
	B, INFO(TYPE_TAG, 0), 1,
	C, INFO(FLOAT, 0), 16,
	A, INFO(DECL_TAG, 0), 5,	-1,
	THING, INFO(STRUCT, 3), 32,	A, 3, 0,	B, 2, 128,	C, 1, 192,
};

static const u32 old_kinds[] = {
	0, INFO(ENUM, 0), 8,
	0, INFO(CONST, 0), 1,
	0, INFO(ENUM, 0), 16,
	0, INFO(CONST, 0), 5,
	THING, INFO(STRUCT, 3), 32,	A, 3, 0,	B, 2, 128,	C, 1, 192,
};

/* clang-format on */

static const char *saved(const u32 *types, u32 size)
{
	const u32 header[HEADER_WORDS] = {
		0x1eb9f, sizeof(header), 0, size, size, sizeof(strings)
	};
	int fd = memfd_create("types", 0);

	if (write(fd, header, sizeof(header)) < 0 || write(fd, types, size) < 0 ||
	    write(fd, strings, sizeof(strings)) < 0)
		abort();
	return intern_format("/proc/self/fd/%d", fd);
}

TEST(new_kinds_become_old_ones_of_the_same_size)
{
	int fd = plain_btf_open(saved(new_kinds, sizeof(new_kinds)));
	u32 words[64];

	ASSERT_LT(0, pread(fd, words, sizeof(words), 0));
	EXPECT_EQ(sizeof(old_kinds), words[3]);
	EXPECT_EQ(0, memcmp(old_kinds, words + HEADER_WORDS, sizeof(old_kinds)));
	EXPECT_EQ(0, memcmp(strings, (u8 *)(words + HEADER_WORDS) + words[4], sizeof(strings)));
}

TEST(what_is_not_understood_is_not_copied)
{
	const u32 later_kind[] = { A, INFO(0x7f, 0), 0 };
	const char *path = saved(new_kinds, sizeof(new_kinds));

	EXPECT_EQ(-1, plain_btf_open(saved(later_kind, sizeof(later_kind))));
	EXPECT_EQ(-1, plain_btf_open(saved(new_kinds, sizeof(new_kinds) - 4)));
	EXPECT_EQ(-1, plain_btf_open(saved(new_kinds, 8)));
	for (int size = sizeof(new_kinds); size >= 0; size--) {
		ASSERT_EQ(0, truncate(path, size));
		EXPECT_EQ(-1, plain_btf_open(path));
	}
}

#ifdef HAVE_LIBBPF
TEST(members_of_new_kinds_have_their_places)
{
	struct btf *btf = layout_load(saved(new_kinds, sizeof(new_kinds)), NULL);

	ASSERT_NE(NULL, btf);
	ASSERT_EQ(LAYOUT_STRUCT, layout_kind(btf, 5));
	EXPECT_STREQ("thing", layout_name(btf, 5));
	EXPECT_EQ(16, layout_member(btf, 5, ".a").size);
	EXPECT_EQ(8, layout_member(btf, 5, ".b").size);
	EXPECT_EQ(24, layout_member(btf, 5, ".c").start);
	/* Only the copy is without it, and a new libbpf would take the original as well. */
	EXPECT_STREQ("", layout_name(btf, 1));
	layout_free(btf);
}

TEST(types_load_under_a_limit_on_files)
{
	const char *path = saved(old_kinds, sizeof(old_kinds));
	struct rlimit usual;
	struct btf *btf;

	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 0, usual.rlim_max });
	btf = layout_load(path, NULL);
	setrlimit(RLIMIT_FSIZE, &usual);
	ASSERT_NE(NULL, btf);
	ASSERT_EQ(LAYOUT_STRUCT, layout_kind(btf, 5));
	EXPECT_STREQ("thing", layout_name(btf, 5));
	layout_free(btf);
}
#endif

TEST_HARNESS_MAIN
