/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The types of the kernel and of its modules. They take megabytes, so each part is loaded when it
 * is first asked for. A zeroed struct types is ready for use.
 */
#ifndef SYMBOLS_TYPES_H
#define SYMBOLS_TYPES_H

#include "symbols/layout.h"

struct named_type {
	const char *name;
	u32 id;
	u32 size; /* of a struct */
};

struct type_list {
	struct named_type *all;
	size_t count;
};

/* The kernel's own types, or those that a module adds. */
struct type_unit {
	const char *module; /* interned; NULL for the kernel */
	struct btf *btf; /* NULL if it has none */
	struct type_list lists[LAYOUT_OTHER]; /* by kind */
	struct type_unit *next;
};

struct types {
	const char *directory; /* NULL for that of the running kernel */
	const char *why_not; /* set once it is known that there will be no types */
	struct type_unit *kernel; /* the modules that have been asked for follow it */
	u32 first_module_id;
	bool has_all;
};

#define for_each_named_type(type, unit, kind)                           \
	for (const struct named_type *(type) = (unit)->lists[kind].all; \
	     (type) && (type) < (unit)->lists[kind].all + (unit)->lists[kind].count; (type)++)

/* Loads the kernel's own. Returns NULL, or why there are none. The rest needs it to succeed. */
const char *types_open(struct types *types);
void types_close(struct types *types);

/* @module is NULL for the kernel. Returns NULL if it has no types. */
const struct type_unit *types_of(struct types *types, const char *module);
/* Returns the first of all units, to be followed through @next. Those without types are empty. */
const struct type_unit *types_of_all(struct types *types);
/* False if the kernel was built without types for its modules, as all were before Linux 5.11. */
bool types_cover_modules(struct types *types);

/* The id of the first of that @kind and @name in @unit; 0 if there is none, or @unit is NULL. */
u32 types_find(const struct type_unit *unit, enum layout_kind kind, const char *name);

#endif /* SYMBOLS_TYPES_H */
