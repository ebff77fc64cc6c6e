// SPDX-License-Identifier: GPL-2.0
#include "arch/generation.h"

struct lockstat_generations lockstat_generations;

/* Callers take turns. */
void lockstat_generations_raise(struct lockstat_generations *generations, unsigned long start,
				size_t size, u32 generation)
{
	unsigned long page;

	for (page = PFN_DOWN(start); page < PFN_UP(start + size); page++) {
		u32 *of_page = &generations->of_page[page % LOCKSTAT_GENERATION_PAGES];

		WRITE_ONCE(*of_page, max(*of_page, generation));
	}
}

/* The code that @frames return to must still be there. */
u32 lockstat_frames_generation(const lockstat_frame_t *frames, unsigned int depth)
{
	u32 newest = 0;

	while (depth--)
		newest =
			max(newest, lockstat_generation(lockstat_frame_address(frames[depth]) - 1));
	return newest;
}
