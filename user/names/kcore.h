/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's memory, through /proc/kcore. Many systems forbid it, so no failure is fatal. */
#ifndef NAMES_KCORE_H
#define NAMES_KCORE_H

#include <gelf.h>

#include "util/util.h"

struct kcore {
	int fd;
	GElf_Phdr *segments;
	size_t nr_segments;
};

/* Close it only if this succeeds. */
bool kcore_open(struct kcore *kcore);
void kcore_close(struct kcore *kcore);
bool kcore_read(const struct kcore *kcore, u64 address, void *buffer, size_t size);

#endif /* NAMES_KCORE_H */
