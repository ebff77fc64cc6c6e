/* SPDX-License-Identifier: GPL-2.0 */
/* A capture's user stacks by their ids, as its unwinder has reported them. */
#ifndef SYMBOLS_USER_STACKS_H
#define SYMBOLS_USER_STACKS_H

#include "device/device.h"
#include "model/row.h"
#include "unwind/unwinder.h"
#include "util/deputy.h"
#include "util/list.h"

/* How long a name is worth waiting for: while the capture runs, and once it has stopped. */
#define RUNNING_PATIENCE_NS (2 * NSEC_PER_SEC)
#define FINAL_PATIENCE_NS (30 * NSEC_PER_SEC)

/* Where a process has an image. */
struct user_image {
	u64 id;
	u64 bias;
};

/* Its arrays are transient. */
struct user_stack {
	u32 id;
	u8 type; /* of the futex that it waits for; otherwise 0 */
	u8 futex_offset;
	u8 nr_images;
	const struct user_image *images;
	struct stack stack;
};

/* Zero it to begin with. Until it is opened, it knows no stack. */
struct user_stacks {
	const struct device *device;
	struct unwinder unwinder;
	struct deputy deputy;
	struct user_stack *all; /* the latest, by id */
	size_t count;
	void *variables; /* a tsearch() tree, by image */
	u64 patience_ns;

	u64 requests, answered; /* for REPORT_DONE */
	u64 asked_ns; /* when the last was sent; what had been sampled by then is known, or never will be */
	u64 reading, heard_ns; /* the file that the unwinder last spoke of, and when */
	u64 suspect; /* the one over which the unwinder before it ended */
	u32 gaps; /* bits of what could not be told */
	const char *parking; /* a remark on the first runtime that was seen to park a thread */
};

/* For the private capture of @device, which has just been configured. */
void user_stacks_open(struct user_stacks *stacks, const struct device *device,
		      const struct unwinder *wishes);
void user_stacks_close(struct user_stacks *stacks);
/* While the capture runs: takes the reports that have come. Returns when it is next due. */
u64 user_stacks_tend(struct user_stacks *stacks);
/* Waits for those of all the samples so far. */
void user_stacks_await(struct user_stacks *stacks);
/* Spares them from the next transients_sweep(). */
void user_stacks_keep(const struct user_stacks *stacks);

/* NULL if it is not known. @record has or has led to @id, which may be 0. */
const struct user_stack *user_stack_of(struct user_stacks *stacks, u32 id,
				       const struct wait_record *record);
/* That of a wait, with the verdict on it if it ended before that. It may still be unsorted. */
enum lockstat_type user_stacks_type(struct user_stacks *stacks, const struct wait_record *record);
/* As "symbol" or "symbol+0xoffset", and transient; NULL unless a process with @stack has one there. */
const char *user_variable(const struct user_stacks *stacks, const struct user_stack *stack,
			  u64 address);
/* Adds why stacks that were asked for since the last call are missing, and any on parking. */
void user_stacks_remark(struct user_stacks *stacks, struct word_list *remarks);

#endif /* SYMBOLS_USER_STACKS_H */
