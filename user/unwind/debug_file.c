// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unwind/debug_file.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"
#define MAX_BUILD_ID 64

/*
 * Merely opening a device may do harm, and the path may lead to one a moment after it was checked.
 * Overlayfs may set the upper half of an inode number.
 */
int open_regular(char *path, u64 inode)
{
	int path_fd = open(path, O_PATH | O_CLOEXEC), fd = -1;
	char *link = format_string("/proc/self/fd/%d", path_fd);
	struct stat status;

	if (path_fd >= 0 && !fstat(path_fd, &status) && S_ISREG(status.st_mode) &&
	    (!inode || (u32)status.st_ino == (u32)inode))
		fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (path_fd >= 0)
		close(path_fd);
	free(link);
	free(path);
	return fd;
}

Elf *elf_from_fd(int fd)
{
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD)) {
		elf_end(elf);
		elf = NULL;
	}
	close(fd);
	return elf;
}

static const char *id_text(const u8 *bytes, size_t size)
{
	char text[2 * MAX_BUILD_ID + 1] = "";

	for (size_t i = 0; i < min_u64(size, MAX_BUILD_ID); i++)
		sprintf(text + 2 * i, "%02x", bytes[i]);
	return intern(text);
}

static const char *build_id_in(Elf_Data *notes)
{
	size_t next = 0, name, id;
	GElf_Nhdr note;

	while ((next = gelf_getnote(notes, next, &note, &name, &id))) {
		const u8 *bytes = notes->d_buf;

		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			return id_text(bytes + id, note.n_descsz);
	}
	return NULL;
}

/* In hexadecimal and interned; "" if it has none. A file may have lost either kind of header. */
static const char *build_id(Elf *elf)
{
	Elf_Scn *section = NULL;
	const char *id = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;

	while (!id && (section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
			id = build_id_in(elf_getdata(section, NULL));
	}
	for (int i = 0; !id && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			id = build_id_in(elf_getdata_rawchunk(elf, segment.p_offset,
							      segment.p_filesz, ELF_T_NHDR));
	}
	return id ?: intern("");
}

/* The name of the debug file, or NULL. */
static const char *debug_link(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section))) {
		const Elf_Data *link;

		if (!gelf_getshdr(section, &header) ||
		    strcmp(elf_strptr(elf, names, header.sh_name) ?: "", ".gnu_debuglink") != 0)
			continue;
		link = elf_rawdata(section, NULL);
		if (link && link->d_buf && memchr(link->d_buf, '\0', link->d_size))
			return link->d_buf;
	}
	return NULL;
}

static int open_if_built_as(char *path, const char *id)
{
	int fd = open_regular(path, 0);
	Elf *elf = fd < 0 ? NULL : elf_from_fd(dup(fd));
	bool is_same = elf && build_id(elf) == id;

	elf_end(elf);
	if (fd >= 0 && !is_same)
		close(fd);
	return is_same ? fd : -1;
}

static int open_by_build_id(const char *root, const char *id)
{
	if (!*id)
		return -1;
	return open_if_built_as(format_string("%s" DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", root,
					      id, id + 2),
				id);
}

/*
 * Looks where gdb does: by build id, and then by the name in .gnu_debuglink. libdwfl's own search
 * would block on a FIFO that a user left there, and might ask a debuginfod server.
 */
int debug_file_open(Elf *elf, const char *root, const char *path)
{
	static const char *const beside[][2] = { { "", "" },
						 { "", ".debug/" },
						 { DEBUG_DIRECTORY, "" } };
	const char *id = build_id(elf), *name = debug_link(elf);
	int length = basename(path) - path, fd = open_by_build_id(root, id);

	for (size_t i = 0; name && fd < 0 && i < ARRAY_SIZE(beside); i++)
		fd = open_if_built_as(format_string("%s%s%.*s%s%s", root, beside[i][0], length,
						    path, beside[i][1], name),
				      id);
	return fd;
}

int debug_supplement_open(Dwarf *dwarf, const char *root, const char *path)
{
	const char *id, *name;
	const void *bytes;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &bytes);
	int length, fd;

	if (size <= 0)
		return -1;
	id = id_text(bytes, size);
	fd = open_by_build_id(root, id);
	if (fd >= 0)
		return fd;
	length = *name == '/' ? 0 : (int)(basename(path) - path);
	return open_if_built_as(format_string("%s%.*s%s", root, length, path, name), id);
}
