/* SPDX-License-Identifier: GPL-2.0 */
/* How the running kernel lays out its structs, from its BTF. A type is known by its id, never 0. */
#ifndef SYMBOLS_LAYOUT_H
#define SYMBOLS_LAYOUT_H

#include "util/util.h"

struct btf;

struct extent {
	u64 start;
	u64 size;
};

/* NULL, with @why_not set, if the kernel has no BTF or this reader cannot parse it. */
struct btf *layout_load(const char **why_not);
void layout_free(struct btf *btf);

/* 0 if there is no such struct. */
u32 layout_struct(const struct btf *btf, const char *name);
u64 layout_size(const struct btf *btf, u32 type);
/* Where a member such as ".i_data.host" or ".locks[2]" lies. Its size is 0 if there is none. */
struct extent layout_member(const struct btf *btf, u32 type, const char *path);

/*
 * The way from @type to the lock at @offset, such as ".i_data.i_mmap_rwsem". NULL unless exactly
 * one lock is there that has waits of @lock_type, an enum lockstat_type.
 */
const char *layout_lock_at(const struct btf *btf, u32 type, u64 offset, unsigned int lock_type);

#endif /* SYMBOLS_LAYOUT_H */
