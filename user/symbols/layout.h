/* SPDX-License-Identifier: GPL-2.0 */
/* How the running kernel lays out its structs, from its BTF. A type is known by its id, never 0. */
#ifndef SYMBOLS_LAYOUT_H
#define SYMBOLS_LAYOUT_H

#include "util/list.h"

/* The types that code declares locks with. */
#define DECLARED_TYPES \
	"spinlock raw_spinlock lockref rwlock_t rw_semaphore mutex ww_mutex rt_mutex semaphore"

struct btf;

enum layout_kind {
	LAYOUT_END, /* past the last id */
	LAYOUT_STRUCT,
	LAYOUT_FUNCTION,
	LAYOUT_VARIABLE,
	LAYOUT_OTHER,
};

struct extent {
	u64 start;
	u64 size;
};

/* The way from a type to a lock inside it. The texts are interned. */
struct lock_path {
	unsigned int matches; /* more than one in a union */
	const char *text; /* such as ".i_data.i_mmap_rwsem"; NULL unless exactly one matches */
	const char *shared_text; /* the same, but with "[]" for any element of a long array */
	const char *structs; /* those that it leads through, with spaces between */
	bool is_in_tail; /* it leads into a flexible array */
};

/* NULL if this reader can parse BTF, and else why not. */
const char *layout_obstacle(void);
/* NULL if @path has no usable types. A module's build on the kernel's, which are then @base. */
struct btf *layout_load(const char *path, struct btf *base);
void layout_free(struct btf *btf);

enum layout_kind layout_kind(const struct btf *btf, u32 id);
/* It lasts as long as @btf, and is empty if there is none. */
const char *layout_name(const struct btf *btf, u32 id);
u32 layout_variable_type(const struct btf *btf, u32 variable);
typedef void percpu_visitor(const char *name, struct extent in_section, void *context);
void layout_visit_percpu(const struct btf *btf, percpu_visitor *visit, void *context);
u64 layout_size(const struct btf *btf, u32 type);
/* Whether it ends in a flexible array, so that its objects are larger than its size. */
bool layout_has_tail(const struct btf *btf, u32 type);
/*
 * Where a member such as ".i_data.host" or ".locks[2]" lies. Its size is 0 if there is none. "[]"
 * stands for the first element of a long or flexible array.
 */
struct extent layout_member(const struct btf *btf, u32 type, const char *path);

/* To the lock at @offset that has waits of @lock_type, an enum lockstat_type. */
struct lock_path layout_lock_at(const struct btf *btf, u32 type, u64 offset,
				unsigned int lock_type);

/*
 * Adds the names of the structs that @function is given pointers to, or returns one to. If
 * @indirect, it adds instead those that their members point to.
 */
void layout_add_parameters(const struct btf *btf, u32 function, bool indirect,
			   struct word_list *structs);

/* Whether @name is among @words, which have spaces between them. */
bool is_one_of(const char *name, const char *words);

#endif /* SYMBOLS_LAYOUT_H */
