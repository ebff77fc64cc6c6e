/* SPDX-License-Identifier: GPL-2.0 */
/* Opening ELF files at paths that any user may have chosen, and finding their debug files. */
#ifndef UNWIND_DEBUG_FILE_H
#define UNWIND_DEBUG_FILE_H

#include <elfutils/libdw.h>

#include "util/util.h"

/* Returns -1 unless it is a regular file, and has that @inode if one is given. It frees @path. */
int open_regular(char *path, u64 inode);
/* Of @fd, which it closes; NULL unless that is an ELF file. */
Elf *elf_from_fd(int fd);
/* For the file @elf, which is at @path under @root ("" for our own). Returns -1 if it has none. */
int debug_file_open(Elf *elf, const char *root, const char *path);
/* Likewise the file into which dwz has moved a part of @dwarf, which is at @path. */
int debug_supplement_open(Dwarf *dwarf, const char *root, const char *path);

#endif /* UNWIND_DEBUG_FILE_H */
