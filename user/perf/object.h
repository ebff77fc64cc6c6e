/* SPDX-License-Identifier: GPL-2.0 */
/* The programs and libraries that processes map, and their symbols. */
#ifndef PERF_OBJECT_H
#define PERF_OBJECT_H

#include "symbols/symtab.h"

/* As the kernel calls memory that maps no file. */
#define ANONYMOUS_PATH "//anon"

/* An executable range of a process's memory. */
struct mapping {
	u64 start;
	u64 end;
	u64 offset; /* in the file */
	struct object *object;
};

/* The one object of that path and inode, which lasts until exit. Nothing is read yet. */
struct object *object_get(const char *path, u64 inode);
/* The file's name without its directory, or the likes of "[vdso]"; interned. */
const char *object_name(const struct object *object);

/*
 * The symbol at an address of thread @tid, and the @offset into it. The address may lie in any
 * segment of the mapping's object, so this finds variables too. Returns NULL if there is no such
 * symbol, or the file is gone or has been replaced.
 */
const struct symbol *mapping_symbol(const struct mapping *mapping, u32 tid, u64 address,
				    u64 *offset);

#endif /* PERF_OBJECT_H */
