// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "symbols/arch.h"
#include "symbols/kcore.h"

#define NO_PHYSICAL_ADDRESS (~0ULL)

bool kcore_open(struct kcore *kcore)
{
	GElf_Phdr segment;
	Elf *elf;

	*kcore = (struct kcore){ .fd = open(PROC_KCORE, O_RDONLY | O_CLOEXEC) };
	if (kcore->fd < 0)
		return false;
	elf_version(EV_CURRENT);
	elf = elf_begin(kcore->fd, ELF_C_READ, NULL);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		APPEND(kcore->segments, kcore->nr_segments, segment);
	elf_end(elf);
	if (kcore->nr_segments)
		return true;

	/* Containers mask the file with /dev/null. */
	close(kcore->fd);
	errno = ENODATA;
	return false;
}

void kcore_close(struct kcore *kcore)
{
	if (kcore->nr_segments)
		close(kcore->fd);
	free(kcore->segments);
	*kcore = (struct kcore){};
}

static const GElf_Phdr *segment_at(const struct kcore *kcore, u64 address)
{
	for (size_t i = 0; i < kcore->nr_segments; i++) {
		const GElf_Phdr *segment = &kcore->segments[i];

		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
			return segment;
	}
	return NULL;
}

bool kcore_read(const struct kcore *kcore, u64 address, void *buffer, size_t size)
{
	const GElf_Phdr *segment = segment_at(kcore, address);
	u64 offset = segment ? address - segment->p_vaddr : 0;

	if (!segment || size > segment->p_filesz - offset)
		return false;
	return pread(kcore->fd, buffer, size, segment->p_offset + offset) == (ssize_t)size;
}

u64 kcore_u64(const struct kcore *kcore, u64 address)
{
	u64 value;

	return kcore_read(kcore, address, &value, sizeof(value)) ? value : 0;
}

u32 kcore_u32(const struct kcore *kcore, u64 address)
{
	u32 value;

	return kcore_read(kcore, address, &value, sizeof(value)) ? value : 0;
}

bool kcore_physical(const struct kcore *kcore, u64 address, u64 *physical)
{
	const GElf_Phdr *segment = segment_at(kcore, address);

	if (!segment || segment->p_paddr == NO_PHYSICAL_ADDRESS || address >= KERNEL_IMAGE_START)
		return false;
	*physical = segment->p_paddr + (address - segment->p_vaddr);
	return true;
}

/* The VMCOREINFO note is text, with lines such as "SYMBOL(mem_section)=ffff88807ffd2000". */
u64 kcore_noted_symbol(const struct kcore *kcore, const char *name)
{
	const char *key = intern_format("\nSYMBOL(%s)=", name);
	u64 address = 0;

	for (size_t i = 0; i < kcore->nr_segments; i++) {
		const GElf_Phdr *segment = &kcore->segments[i];
		char *notes, *line = NULL;

		if (segment->p_type != PT_NOTE)
			continue;
		notes = zalloc(segment->p_filesz + 1);
		if (pread(kcore->fd, notes, segment->p_filesz, segment->p_offset) > 0)
			line = memmem(notes, segment->p_filesz, key, strlen(key));
		if (line)
			address = strtoull(line + strlen(key), NULL, 16);
		free(notes);
	}
	return address;
}
