/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's symbols from a file, moved to where it has been loaded. */
#ifndef SYMBOLS_KERNEL_FILE_H
#define SYMBOLS_KERNEL_FILE_H

#include "device/device.h"
#include "symbols/symtab.h"

#define NO_VARIABLES \
	"this kernel lacks CONFIG_KALLSYMS_ALL, and its System.map and debug image are not installed or cannot be used"

/* Fatal unless the file is of that kernel. */
void kernel_file_read(struct symtab *symtab, const struct device *device, const char *path,
		      bool is_vmlinux);
/*
 * Reads the variables from the first such file in the usual places, and returns its path. With none
 * it returns NULL, and finds what the kernel's BTF has: the per-CPU ones.
 */
const char *kernel_file_find(struct symtab *symtab, const struct device *device);

/* Fatal if a container hides kallsyms. The message says that we cannot do @what. */
void kallsyms_require(const char *what);

#endif /* SYMBOLS_KERNEL_FILE_H */
