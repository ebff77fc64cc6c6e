/* SPDX-License-Identifier: GPL-2.0 */
/* An image of the running kernel as if it had been linked at another address. */
#ifndef SELFTESTS_VMLINUX_H
#define SELFTESTS_VMLINUX_H

#include <elf.h>
#include <stddef.h>

#include "lib/harness.h"
#include "lib/kallsyms.h"

#define LINKED_TEXT 0xffffffff80200000ULL
#define NAMES "\0_stext\0lock_from_file\0schedule"

static inline unsigned long long linked(unsigned long long address)
{
	return address - kernel_symbol("_stext") + LINKED_TEXT;
}

/* The least that is an ELF file with a symbol table. */
static inline void write_vmlinux(const char *path, unsigned long long lock)
{
	struct image {
		Elf64_Ehdr header;
		Elf64_Shdr sections[3];
		Elf64_Sym symbols[4];
		char names[sizeof(NAMES)];
	} image = {
		.header = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
				     EV_CURRENT },
			.e_type = ET_EXEC,
			.e_version = EV_CURRENT,
			.e_shoff = offsetof(struct image, sections),
			.e_shentsize = sizeof(Elf64_Shdr),
			.e_shnum = ARRAY_SIZE(image.sections),
		},
		.sections[1] = {
			.sh_type = SHT_SYMTAB,
			.sh_offset = offsetof(struct image, symbols),
			.sh_size = sizeof(image.symbols),
			.sh_link = 2,
		},
		.sections[2] = {
			.sh_type = SHT_STRTAB,
			.sh_offset = offsetof(struct image, names),
			.sh_size = sizeof(image.names),
		},
		.symbols[1] = { 1, STT_NOTYPE, 0, SHN_ABS, LINKED_TEXT },
		.symbols[2] = { sizeof("\0_stext"), STT_OBJECT, 0, SHN_ABS, lock, 8 },
		.symbols[3] = { sizeof("\0_stext\0lock_from_file"), STT_FUNC, 0, SHN_ABS, linked(kernel_symbol("schedule")), 4 },
		.names = NAMES,
	};
	FILE *file = fopen(path, "we");

	REQUIRE(file && fwrite(&image, sizeof(image), 1, file) == 1 && !fclose(file));
}

#endif
