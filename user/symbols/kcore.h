/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's memory, through /proc/kcore. Many systems forbid it, so no failure is fatal. */
#ifndef SYMBOLS_KCORE_H
#define SYMBOLS_KCORE_H

#include <gelf.h>

#include "util/util.h"

#define PROC_KCORE "/proc/kcore"

struct kcore {
	int fd;
	GElf_Phdr *segments;
	size_t nr_segments;
};

/* On failure errno is set, and nothing is left to close. */
bool kcore_open(struct kcore *kcore);
void kcore_close(struct kcore *kcore);

bool kcore_read(const struct kcore *kcore, u64 address, void *buffer, size_t size);

#endif /* SYMBOLS_KCORE_H */
