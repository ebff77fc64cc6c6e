/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Telling apart the modules that have had one address.
 *
 * The generation grows whenever a module takes or gives up memory, and each page
 * of the modules' area remembers when that last happened to it. A wait keeps the
 * highest generation among its addresses. At that generation each of them meant
 * what it did during the wait, and modules that come and go elsewhere do not
 * make the wait a new key.
 */
#ifndef LOCKSTAT_ARCH_GENERATION_H
#define LOCKSTAT_ARCH_GENERATION_H

#include <linux/mm.h>

#include "arch/image.h"
#include "arch/stack.h"

/* Pages that lie this many apart share a generation, which only makes it newer than it need be. */
#define LOCKSTAT_GENERATION_PAGES 8192

struct lockstat_generations {
	u32 of_page[LOCKSTAT_GENERATION_PAGES];
};

extern struct lockstat_generations lockstat_generations;

void lockstat_generations_raise(struct lockstat_generations *generations, unsigned long start,
				size_t size, u32 generation);
u32 lockstat_frames_generation(const lockstat_frame_t *frames, unsigned int depth);

static __always_inline u32 lockstat_generations_get(const struct lockstat_generations *generations,
						    unsigned long address)
{
	return READ_ONCE(generations->of_page[PHYS_PFN(address) % LOCKSTAT_GENERATION_PAGES]);
}

/* Returns 0 only for an address that no module can have. */
static __always_inline u32 lockstat_generation(unsigned long address)
{
	if (!lockstat_in_module_area(address))
		return 0;
	return lockstat_generations_get(&lockstat_generations, address);
}

#endif
