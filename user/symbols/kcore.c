// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "symbols/kcore.h"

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
