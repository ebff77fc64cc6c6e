// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/types.h"

#define BTF_DIRECTORY "/sys/kernel/btf"
#define KERNEL_FILE "vmlinux"

static const char *path_of(const struct types *types, const char *file)
{
	return intern_format("%s/%s", types->directory ?: BTF_DIRECTORY, file);
}

/* Returns the id that follows its last. */
static u32 list_types(struct type_unit *unit, u32 id)
{
	for (enum layout_kind kind; (kind = layout_kind(unit->btf, id)) != LAYOUT_END; id++) {
		const char *name = kind == LAYOUT_OTHER ? "" : layout_name(unit->btf, id);

		if (*name)
			APPEND(unit->lists[kind].all, unit->lists[kind].count,
			       (struct named_type){
				       name, id,
				       kind == LAYOUT_STRUCT ? layout_size(unit->btf, id) : 0 });
	}
	return id;
}

const char *types_open(struct types *types)
{
	struct btf *btf;

	if (types->kernel || types->why_not)
		return types->why_not;
	btf = layout_load(path_of(types, KERNEL_FILE), NULL);
	if (!btf) {
		types->why_not = layout_obstacle() ?:
						     intern_format("there are no usable types in %s",
								   path_of(types, KERNEL_FILE));
		return types->why_not;
	}
	types->kernel = zalloc(sizeof(*types->kernel));
	types->kernel->btf = btf;
	types->first_module_id = list_types(types->kernel, 1);
	return NULL;
}

/* The modules' types point into the kernel's, so they go first. */
static void free_units(struct type_unit *unit)
{
	if (!unit)
		return;
	free_units(unit->next);
	for (size_t kind = 0; kind < ARRAY_SIZE(unit->lists); kind++)
		free(unit->lists[kind].all);
	layout_free(unit->btf);
	free(unit);
}

void types_close(struct types *types)
{
	free_units(types->kernel);
}

const struct type_unit *types_of(struct types *types, const char *module)
{
	struct type_unit **link = &types->kernel;

	module = module ? intern(module) : NULL;
	while (*link && (*link)->module != module)
		link = &(*link)->next;
	if (!*link) {
		*link = zalloc(sizeof(**link));
		(*link)->module = module;
		(*link)->btf = layout_load(path_of(types, module), types->kernel->btf);
		if ((*link)->btf)
			list_types(*link, types->first_module_id);
	}
	return (*link)->btf ? *link : NULL;
}

static int is_module_file(const struct dirent *entry)
{
	return *entry->d_name != '.' && strcmp(entry->d_name, KERNEL_FILE) != 0;
}

/* Returns whether there are any. */
static bool visit_modules(struct types *types, bool load)
{
	struct dirent **entries = NULL;
	int count = scandir(path_of(types, "."), &entries, is_module_file, alphasort);

	for (int i = 0; i < count; i++) {
		if (load)
			types_of(types, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return count > 0;
}

const struct type_unit *types_of_all(struct types *types)
{
	if (!types->has_all)
		visit_modules(types, true);
	types->has_all = true;
	return types->kernel;
}

bool types_cover_modules(struct types *types)
{
	return visit_modules(types, false);
}

u32 types_find(const struct type_unit *unit, enum layout_kind kind, const char *name)
{
	if (!unit)
		return 0;
	for_each_named_type(type, unit, kind) {
		if (*type->name == *name && !strcmp(type->name, name))
			return type->id;
	}
	return 0;
}
