// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "names/kcore.h"

bool kcore_open(struct kcore *kcore)
{
	GElf_Phdr segment;
	Elf *elf;

	*kcore = (struct kcore){ .fd = open("/proc/kcore", O_RDONLY | O_CLOEXEC) };
	if (kcore->fd < 0)
		return false;
	elf_version(EV_CURRENT);
	elf = elf_begin(kcore->fd, ELF_C_READ, NULL);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			APPEND(kcore->segments, kcore->nr_segments, segment);
	}
	elf_end(elf);
	if (!kcore->nr_segments)
		close(kcore->fd);
	return kcore->nr_segments;
}

void kcore_close(struct kcore *kcore)
{
	free(kcore->segments);
	close(kcore->fd);
}

bool kcore_read(const struct kcore *kcore, u64 address, void *buffer, size_t size)
{
	for (size_t i = 0; i < kcore->nr_segments; i++) {
		const GElf_Phdr *segment = &kcore->segments[i];
		u64 offset = address - segment->p_vaddr;

		if (offset < segment->p_memsz && size <= segment->p_memsz - offset)
			return pread(kcore->fd, buffer, size, segment->p_offset + offset) ==
			       (ssize_t)size;
	}
	return false;
}
