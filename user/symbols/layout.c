// SPDX-License-Identifier: GPL-2.0
#include "symbols/layout.h"

#ifdef HAVE_LIBBPF

#include <bpf/btf.h>
#include <bpf/libbpf.h>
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

static const struct btf_type *find_type(const struct btf *btf, const char *name, u32 kind, u32 *id)
{
	int found = btf__find_by_name_kind(btf, name, kind);

	*id = found > 0 ? found : 0;
	return *id ? btf__type_by_id(btf, *id) : NULL;
}

u32 layout_struct(const struct btf *btf, const char *name)
{
	u32 id;

	find_type(btf, name, BTF_KIND_STRUCT, &id);
	return id;
}

u64 layout_size(const struct btf *btf, u32 type)
{
	long long size = btf__resolve_size(btf, type);

	return size > 0 ? size : 0;
}

static const struct btf_type *element_type(const struct btf *btf, u32 id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	while (btf_is_typedef(type) || btf_is_mod(type) || btf_is_array(type))
		type = btf__type_by_id(btf,
				       btf_is_array(type) ? btf_array(type)->type : type->type);
	return type;
}

long layout_offset(const struct btf *btf, u32 id, const char *path)
{
	const struct btf_type *type = element_type(btf, id);
	const char *dot = strchr(path, '.');
	size_t length = strcspn(path, ".[");

	for (int i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = &btf_members(type)[i];
		const char *name = btf__name_by_offset(btf, member->name_off);
		long inner = -1;

		if (!*name)
			inner = layout_offset(btf, member->type, path);
		else if (strlen(name) == length && !memcmp(name, path, length))
			inner = dot ? layout_offset(btf, member->type, dot + 1) : 0;
		if (inner >= 0)
			return btf_member_bit_offset(type, i) / 8 + inner;
	}
	return -1;
}

long layout_constant(const struct btf *btf, const char *enumeration, const char *name)
{
	u32 id;
	const struct btf_type *type = find_type(btf, enumeration, BTF_KIND_ENUM, &id);

	for (int i = 0; type && i < btf_vlen(type); i++) {
		if (!strcmp(btf__name_by_offset(btf, btf_enum(type)[i].name_off), name))
			return btf_enum(type)[i].val;
	}
	return -1;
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

long layout_offset(const struct btf *btf, u32 type, const char *path)
{
	return -1;
}

long layout_constant(const struct btf *btf, const char *enumeration, const char *name)
{
	return -1;
}

const char *layout_lock_at(const struct btf *btf, u32 type, u64 offset, unsigned int lock_type)
{
	return NULL;
}

#endif
