// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "perf/object.h"
#include "unwind/debug_file.h"

#define VDSO_PATH "[vdso]"

struct object {
	const char *path;
	const char *name;
	u64 inode;
	bool was_read;
	GElf_Phdr *code; /* its executable segments */
	size_t nr_code;
	struct symtab symtab;
};

static void *objects;

static int compare_objects(const void *left, const void *right)
{
	const struct object *a = left, *b = right;

	return compare_u64(a->inode, b->inode) ?: strcmp(a->path, b->path);
}

struct object *object_get(const char *path, u64 inode)
{
	struct object key = { .path = intern(path), .inode = inode };
	struct object *object = tree_get(&objects, &key, sizeof(key), compare_objects);

	if (!object->name)
		object->name = intern(strcmp(path, ANONYMOUS_PATH) ? basename(path) : "[anon]");
	return object;
}

const char *object_name(const struct object *object)
{
	return object->name;
}

static bool is_vdso(const struct object *object)
{
	return !strcmp(object->path, VDSO_PATH);
}

static Elf *open_elf(char *path, u64 inode)
{
	return elf_from_fd(open_regular(path, inode));
}

/* The path may be a container's, or that of a file deleted since. */
static Elf *open_mapped(const struct mapping *mapping, u32 tid)
{
	const struct object *object = mapping->object;
	Elf *elf = open_elf(format_string("%s", object->path), object->inode);

	if (!elf)
		elf = open_elf(format_string("/proc/%u/root%s", tid, object->path), object->inode);
	if (!elf)
		elf = open_elf(format_string("/proc/%u/map_files/%llx-%llx", tid, mapping->start,
					     mapping->end),
			       object->inode);
	return elf;
}

/* It is no file, but every 64-bit process has the same one as we do. Section headers end it. */
static Elf *open_vdso(void)
{
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	static char *copy; /* libelf takes memory that it may write to */
	size_t size;

	if (!image)
		return NULL;
	size = image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr);
	copy = copy ?: memcpy(zalloc(size), image, size);
	return elf_memory(copy, size);
}

static bool read_debug_symbols(struct object *object, Elf *elf)
{
	Elf *debug = elf_from_fd(debug_file_open(elf, "", object->path));

	if (debug)
		symtab_read_elf(&object->symtab, debug, SHT_SYMTAB);
	elf_end(debug);
	return object->symtab.count;
}

static void read_object(const struct mapping *mapping, u32 tid)
{
	struct object *object = mapping->object;
	GElf_Phdr segment;
	Elf *elf = NULL;

	object->was_read = true;
	elf_version(EV_CURRENT);
	if (is_vdso(object))
		elf = open_vdso();
	else if (object->inode)
		elf = open_mapped(mapping, tid);
	if (!elf)
		return;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
			APPEND(object->code, object->nr_code, segment);
	}
	symtab_read_elf(&object->symtab, elf, SHT_SYMTAB);
	if (!object->symtab.count && !read_debug_symbols(object, elf))
		symtab_read_elf(&object->symtab, elf, SHT_DYNSYM);
	elf_end(elf);
}

static const GElf_Phdr *mapped_segment(const struct mapping *mapping)
{
	for (size_t i = 0; i < mapping->object->nr_code; i++) {
		const GElf_Phdr *segment = &mapping->object->code[i];

		if (mapping->offset < segment->p_offset + segment->p_filesz &&
		    segment->p_offset < mapping->offset + (mapping->end - mapping->start))
			return segment;
	}
	return NULL;
}

const struct symbol *mapping_symbol(const struct mapping *mapping, u32 tid, u64 address,
				    u64 *offset)
{
	const struct symbol *symbol;
	const GElf_Phdr *segment;

	/* A 32-bit process has another vdso. */
	if (mapping->start <= UINT32_MAX && is_vdso(mapping->object))
		return NULL;
	if (!mapping->object->was_read)
		read_object(mapping, tid);
	segment = mapped_segment(mapping);
	if (!segment)
		return NULL;
	/* The loader moves all segments by the same amount, so any one of them tells it. */
	address += (segment->p_vaddr - segment->p_offset) - (mapping->start - mapping->offset);
	symbol = symtab_at(&mapping->object->symtab, address);
	if (symbol)
		*offset = address - symbol->address;
	return symbol;
}
