/* SPDX-License-Identifier: GPL-2.0 */
/* From a sample to its frames. Nothing in a sample or in its files is trusted. */
#ifndef UNWIND_WALK_H
#define UNWIND_WALK_H

#include "unwind/image.h"

#define NO_SLOT (-1)

/* An image in one process. */
struct loaded {
	struct image *image; /* NULL if it could not be read */
	u64 bias;
};

struct step {
	struct image *image; /* NULL only for the first, if that is in no file */
	u64 address; /* in the image, where the function goes on */
	bool is_return; /* then the call is just before that */
	int slot; /* how far past the stack pointer the address was; or NO_SLOT */
};

struct walk {
	const struct lockstat_sample *sample;
	struct loaded loaded[LOCKSTAT_SAMPLE_MAPPINGS]; /* for each of its mappings */
	struct step steps[LOCKSTAT_MAX_RETURNS]; /* innermost first */
	size_t depth;
	bool is_broken; /* it ended before the stack or the copy of it did */
};

/* The caller has filled in @sample and @loaded. */
void walk_stack(struct walk *walk, const void *stack);

static inline const struct spot *step_spot(const struct step *step, bool with_line)
{
	return image_spot(step->image, step->address - step->is_return, with_line);
}

#endif /* UNWIND_WALK_H */
