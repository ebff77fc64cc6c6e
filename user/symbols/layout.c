// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "symbols/layout.h"

bool is_one_of(const char *name, const char *words)
{
	size_t length = strlen(name);

	for (const char *at = words; length && (at = strstr(at, name)); at++) {
		if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	}
	return false;
}

#ifdef HAVE_LIBBPF

#include <ctype.h>
#include <linux/btf.h>
#include <stdlib.h>
#include <unistd.h>

/* libbpf 0.5 uses this in its header, and leaves it to the kernel's, which have it from 5.13. */
#define BTF_KIND_FLOAT 16
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "model/type.h"
#include "symbols/plain_btf.h"

/* The elements of a longer array are instances of one lock, as in a hash table. */
#define MAX_DISTINCT_ELEMENTS 8

struct lock_search {
	const struct btf *btf;
	const char *structs;
	struct lock_path found;
};

/* Into a member or an element. Most ways lead nowhere, so they get no text. */
struct step {
	const struct step *previous;
	const char *from; /* the struct */
	const char *member; /* empty if it adds nothing to the name */
	const struct btf_array *array;
	u64 index;
};

const char *layout_obstacle(void)
{
	return NULL;
}

struct btf *layout_load(const char *path, struct btf *base)
{
	int plain = plain_btf_open(path);
	char *plain_path = format_string("/proc/self/fd/%d", plain);
	struct btf *btf;

	libbpf_set_print(NULL);
	/* It takes a module's types only by a path. */
	btf = btf__parse_raw_split(access(plain_path, R_OK) ? path : plain_path, base);
	free(plain_path);
	if (plain >= 0)
		close(plain);
	return libbpf_get_error(btf) ? NULL : btf;
}

void layout_free(struct btf *btf)
{
	btf__free(btf);
}

enum layout_kind layout_kind(const struct btf *btf, u32 id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	if (!type)
		return LAYOUT_END;
	if (btf_is_struct(type))
		return LAYOUT_STRUCT;
	if (btf_is_func(type))
		return LAYOUT_FUNCTION;
	return btf_is_var(type) ? LAYOUT_VARIABLE : LAYOUT_OTHER;
}

const char *layout_name(const struct btf *btf, u32 id)
{
	return btf__name_by_offset(btf, btf__type_by_id(btf, id)->name_off) ?: "";
}

u32 layout_variable_type(const struct btf *btf, u32 variable)
{
	return btf__type_by_id(btf, variable)->type;
}

void layout_visit_percpu(const struct btf *btf, percpu_visitor *visit, void *context)
{
	int id = btf__find_by_name_kind(btf, ".data..percpu", BTF_KIND_DATASEC);
	const struct btf_type *section = id > 0 ? btf__type_by_id(btf, id) : NULL;

	for (int i = 0; section && i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *variable = &btf_var_secinfos(section)[i];

		visit(layout_name(btf, variable->type),
		      (struct extent){ variable->offset, variable->size }, context);
	}
}

u64 layout_size(const struct btf *btf, u32 type)
{
	long long size = btf__resolve_size(btf, type);

	return size > 0 ? size : 0;
}

static u32 without_qualifiers(const struct btf *btf, u32 id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	return btf_is_typedef(type) || btf_is_mod(type) ? without_qualifiers(btf, type->type) : id;
}

bool layout_has_tail(const struct btf *btf, u32 id)
{
	const struct btf_type *type = btf__type_by_id(btf, without_qualifiers(btf, id));

	if (btf_is_array(type))
		return !btf_array(type)->nelems;
	return btf_is_composite(type) && btf_vlen(type) &&
	       layout_has_tail(btf, btf_members(type)[btf_vlen(type) - 1].type);
}

static bool is_table(const struct btf_array *array)
{
	return !array->nelems || array->nelems > MAX_DISTINCT_ELEMENTS;
}

static struct extent find_element(const struct btf *btf, const struct btf_array *array,
				  const char *path)
{
	char *rest;
	u64 index = strtoull(path + 1, &rest, 10);
	struct extent inner;

	if (is_table(array) && path[1] == ']')
		return layout_member(btf, array->type, path + 2);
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

static void follow(const struct step *step, struct lock_path *path)
{
	if (!step)
		return;
	follow(step->previous, path);
	if (step->array) {
		const char *index = intern_format("[%llu]", step->index);

		path->text = intern_format("%s%s", path->text, index);
		path->shared_text = intern_format("%s%s", path->shared_text,
						  is_table(step->array) ? "[]" : index);
		path->is_in_tail |= !step->array->nelems;
		return;
	}
	path->structs = intern_format("%s %s", step->from, path->structs);
	if (*step->member) {
		path->text = intern_format("%s.%s", path->text, step->member);
		path->shared_text = intern_format("%s.%s", path->shared_text, step->member);
	}
}

/*
 * A name ends at a declared type that begins with the lock. Once it is so @named, what is left is
 * to see that the lock is of the right kind.
 */
static void find_lock(struct lock_search *search, u32 id, u64 offset, const struct step *way,
		      bool named)
{
	const struct btf *btf = search->btf;
	const struct btf_type *type = btf__type_by_id(btf, id);
	const char *name = layout_name(btf, id);
	struct step step = { .previous = way };

	named |= !offset && is_one_of(name, DECLARED_TYPES);

	if (!offset && btf_is_struct(type) && is_one_of(name, search->structs)) {
		search->found = (struct lock_path){ search->found.matches + 1, intern(""),
						    intern(""), intern(name), false };
		follow(way, &search->found);
	} else if (btf_is_typedef(type) || btf_is_mod(type)) {
		find_lock(search, type->type, offset, way, named);
	} else if (btf_is_array(type)) {
		const struct btf_array *array = btf_array(type);
		u64 size = layout_size(btf, array->type);

		if (!size || (array->nelems && offset / size >= array->nelems))
			return;
		step.array = array;
		step.index = offset / size;
		find_lock(search, array->type, offset % size, &step, named);
	} else if (btf_is_composite(type)) {
		for (int i = 0; i < btf_vlen(type); i++) {
			const struct btf_member *member = &btf_members(type)[i];
			u64 start = btf_member_bit_offset(type, i) / 8;

			/* Only at the very end is an array of no elements more than a marker. */
			if (offset < start ||
			    (offset - start >= layout_size(btf, member->type) &&
			     (i + 1 < btf_vlen(type) || !layout_has_tail(btf, member->type))))
				continue;
			step.from = name;
			step.member = named ? "" : btf__name_by_offset(btf, member->name_off);
			find_lock(search, member->type, offset - start, &step, named);
		}
	}
}

struct lock_path layout_lock_at(const struct btf *btf, u32 type, u64 offset, unsigned int lock_type)
{
	struct lock_search search = { .btf = btf, .structs = type_structs(lock_type) };

	if (search.structs)
		find_lock(&search, type, offset, NULL, false);
	if (search.found.matches != 1)
		search.found.text = search.found.shared_text = NULL;
	return search.found;
}

static void add_pointee(const struct btf *btf, u32 id, bool indirect, struct word_list *structs)
{
	const struct btf_type *type = btf__type_by_id(btf, without_qualifiers(btf, id));

	if (!btf_is_ptr(type))
		return;
	id = without_qualifiers(btf, type->type);
	type = btf__type_by_id(btf, id);
	if (!indirect && (btf_is_struct(type) || btf_is_fwd(type)))
		APPEND(structs->words, structs->count, layout_name(btf, id));
	for (int i = 0; indirect && btf_is_struct(type) && i < btf_vlen(type); i++)
		add_pointee(btf, btf_members(type)[i].type, false, structs);
}

void layout_add_parameters(const struct btf *btf, u32 function, bool indirect,
			   struct word_list *structs)
{
	const struct btf_type *prototype =
		btf__type_by_id(btf, btf__type_by_id(btf, function)->type);

	add_pointee(btf, prototype->type, indirect, structs);
	for (int i = 0; i < btf_vlen(prototype); i++)
		add_pointee(btf, btf_params(prototype)[i].type, indirect, structs);
}

#else /* Nothing is loaded, so nothing is asked. */

#pragma GCC diagnostic ignored "-Wunused-parameter"

const char *layout_obstacle(void)
{
	return PROGRAM " was built without libbpf";
}

struct btf *layout_load(const char *path, struct btf *base)
{
	return NULL;
}

void layout_free(struct btf *btf)
{
}

enum layout_kind layout_kind(const struct btf *btf, u32 id)
{
	return LAYOUT_END;
}

const char *layout_name(const struct btf *btf, u32 id)
{
	return "";
}

u32 layout_variable_type(const struct btf *btf, u32 variable)
{
	return 0;
}

void layout_visit_percpu(const struct btf *btf, percpu_visitor *visit, void *context)
{
}

u64 layout_size(const struct btf *btf, u32 type)
{
	return 0;
}

bool layout_has_tail(const struct btf *btf, u32 type)
{
	return false;
}

struct extent layout_member(const struct btf *btf, u32 type, const char *path)
{
	return (struct extent){};
}

struct lock_path layout_lock_at(const struct btf *btf, u32 type, u64 offset, unsigned int lock_type)
{
	return (struct lock_path){};
}

void layout_add_parameters(const struct btf *btf, u32 function, bool indirect,
			   struct word_list *structs)
{
}

#endif
