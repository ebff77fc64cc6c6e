/* SPDX-License-Identifier: GPL-2.0 */
/* A program or a library that processes map. Its addresses are those of the file, as addr2line takes them. */
#ifndef UNWIND_IMAGE_H
#define UNWIND_IMAGE_H

#include <elfutils/libdwfl.h>
#include <lockstat.h>

#include "util/util.h"

struct image {
	u64 file; /* as in struct lockstat_mapping */
	u64 id; /* of its contents: it changes if the file is overwritten */
	const char *path; /* as it was first seen; interned */
	bool is_go;
	bool has_told_variables; /* for whoever uses it */

	/* While it is open. */
	int fd;
	int pid; /* of a process that maps it, under whose root a debug file may be */
	Dwfl *session;
	Dwfl_Module *module;
	Elf *elf;
	const char *dwarf_path; /* its own, or its debug file's */
	bool has_sought_dwarf;
	Dwarf *dwarf; /* NULL if it has none, or only a part */
	Dwarf_Addr dwarf_bias;
	Elf *supplement_file;
	Dwarf *supplement; /* the part that dwz has taken out */

	void *spots; /* a tsearch() tree of what has been looked up */
	size_t nr_spots;
};

/* What is at an address of code. The texts are interned. */
struct spot {
	u64 address;
	const char *function; /* as in the symbol table; NULL if none covers the address */
	u64 offset; /* into that */
	bool has_line; /* the next two have been looked up */
	const char *file; /* NULL without debug information */
	u32 line; /* in @function itself, even where that has inlined another */
};

typedef void variable_visitor(u64 address, u64 size, const char *name, void *context);

/* Opens the file of @mapping, unless it is open. NULL if it is no program that can be read. */
struct image *image_open(const struct lockstat_mapping *mapping, int pid);
/* Closes them all, since an open file keeps its filesystem from being unmounted. */
void images_close(void);

/* How far the loader has moved it, if @mapping is of one of its segments. */
bool image_bias(const struct image *image, const struct lockstat_mapping *mapping, u64 *bias);
/* It lasts until the next call. */
const struct spot *image_spot(struct image *image, u64 address, bool with_line);
/* For an address with no symbol: the nearest functions that have one. Each is NULL if there is none. */
void image_neighbours(struct image *image, u64 address, const char **before, const char **after);
/* Those that could be a lock, or hold one. */
void image_visit_variables(struct image *image, variable_visitor *visit, void *context);

#endif /* UNWIND_IMAGE_H */
