// SPDX-License-Identifier: GPL-2.0
#include "symbols/layout.h"

#ifdef HAVE_LIBBPF

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "model/type.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

/* The types that code declares locks with. A name ends at one that begins with the lock. */
#define DECLARED_TYPES \
	"spinlock raw_spinlock lockref rwlock_t rw_semaphore mutex ww_mutex rt_mutex semaphore"

struct lock_search {
	const struct btf *btf;
	const char *structs;
	const char *path;
	unsigned int matches;
};

struct btf *layout_load(const char **why_not)
{
	struct btf *btf;

	libbpf_set_print(NULL);
	btf = btf__parse_raw(KERNEL_BTF);
	if (!libbpf_get_error(btf))
		return btf;
	*why_not = "there are no usable types in " KERNEL_BTF;
	return NULL;
}

void layout_free(struct btf *btf)
{
	btf__free(btf);
}

u32 layout_struct(const struct btf *btf, const char *name)
{
	int id = btf__find_by_name_kind(btf, name, BTF_KIND_STRUCT);

	return id > 0 ? id : 0;
}

u64 layout_size(const struct btf *btf, u32 type)
{
	long long size = btf__resolve_size(btf, type);

	return size > 0 ? size : 0;
}

static struct extent find_element(const struct btf *btf, const struct btf_array *array,
				  const char *path)
{
	char *rest;
	u64 index = strtoull(path + 1, &rest, 10);
	struct extent inner;

	if (!isdigit((u8)path[1]) || *rest != ']' || index >= array->nelems)
		return (struct extent){};
	inner = layout_member(btf, array->type, rest + 1);
	inner.start += index * layout_size(btf, array->type);
	return inner;
}

struct extent layout_member(const struct btf *btf, u32 id, const char *path)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	if (!*path)
		return (struct extent){ .size = layout_size(btf, id) };
	if (btf_is_typedef(type) || btf_is_mod(type))
		return layout_member(btf, type->type, path);
	if (btf_is_array(type) && *path == '[')
		return find_element(btf, btf_array(type), path);

	for (int i = 0; *path == '.' && btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = &btf_members(type)[i];
		const char *name = btf__name_by_offset(btf, member->name_off);
		size_t length = strcspn(path + 1, ".[");
		struct extent inner = {};

		if (!*name)
			inner = layout_member(btf, member->type, path);
		else if (strlen(name) == length && !memcmp(name, path + 1, length))
			inner = layout_member(btf, member->type, path + 1 + length);
		inner.start += btf_member_bit_offset(type, i) / 8;
		if (inner.size)
			return inner;
	}
	return (struct extent){};
}

static bool is_one_of(const char *name, const char *words)
{
	size_t length = strlen(name);

	for (const char *at = words; length && (at = strstr(at, name)); at++) {
		if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	}
	return false;
}

/* Once @named, @path is complete, and what is left is to see that the lock is of the right kind. */
static void find_lock(struct lock_search *search, u32 id, u64 offset, const char *path, bool named)
{
	const struct btf *btf = search->btf;
	const struct btf_type *type = btf__type_by_id(btf, id);
	const char *name = btf__name_by_offset(btf, type->name_off);

	if (offset >= layout_size(btf, id))
		return;
	named |= !offset && is_one_of(name, DECLARED_TYPES);

	if (!offset && btf_is_struct(type) && is_one_of(name, search->structs)) {
		search->path = path;
		search->matches++;
	} else if (btf_is_typedef(type) || btf_is_mod(type)) {
		find_lock(search, type->type, offset, path, named);
	} else if (btf_is_array(type)) {
		u64 size = layout_size(btf, btf_array(type)->type);

		find_lock(search, btf_array(type)->type, offset % size,
			  intern_format("%s[%llu]", path, offset / size), named);
	} else if (btf_is_composite(type)) {
		for (int i = 0; i < btf_vlen(type); i++) {
			const struct btf_member *member = &btf_members(type)[i];
			u64 inner = offset - btf_member_bit_offset(type, i) / 8;

			if (inner >= layout_size(btf, member->type))
				continue;
			name = btf__name_by_offset(btf, member->name_off);
			find_lock(search, member->type, inner,
				  named || !*name ? path : intern_format("%s.%s", path, name),
				  named);
		}
	}
}

const char *layout_lock_at(const struct btf *btf, u32 type, u64 offset, unsigned int lock_type)
{
	struct lock_search search = { .btf = btf, .structs = type_structs(lock_type) };

	if (!search.structs)
		return NULL;
	find_lock(&search, type, offset, "", false);
	return search.matches == 1 ? search.path : NULL;
}

#else /* Nothing is loaded, so nothing is asked. */

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct btf *layout_load(const char **why_not)
{
	*why_not = PROGRAM " was built without libbpf";
	return NULL;
}

void layout_free(struct btf *btf)
{
}

u32 layout_struct(const struct btf *btf, const char *name)
{
	return 0;
}

u64 layout_size(const struct btf *btf, u32 type)
{
	return 0;
}

struct extent layout_member(const struct btf *btf, u32 type, const char *path)
{
	return (struct extent){};
}

const char *layout_lock_at(const struct btf *btf, u32 type, u64 offset, unsigned int lock_type)
{
	return NULL;
}

#endif
