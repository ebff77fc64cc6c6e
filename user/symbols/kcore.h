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
/* 0 if it cannot be read. */
u64 kcore_u64(const struct kcore *kcore, u64 address);
u32 kcore_u32(const struct kcore *kcore, u64 address);

/* False unless @address is in the kernel's linear map of RAM, where the slabs are. */
bool kcore_physical(const struct kcore *kcore, u64 address, u64 *physical);
/* The address of one of the symbols that the kernel notes for crash dumps, or 0. */
u64 kcore_noted_symbol(const struct kcore *kcore, const char *name);

#endif /* SYMBOLS_KCORE_H */
