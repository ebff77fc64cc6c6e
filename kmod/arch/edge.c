// SPDX-License-Identifier: GPL-2.0
/* Telling from the stack that an interrupt is running, while the kernel's count does not show it. */
#include <linux/percpu.h>
#include <linux/sched/task_stack.h>
#include <uapi/lockstat.h>

#include "arch/frame_kinds.h"
#include "arch/stack.h"

/* From a handler up through a wake-up that starts a timer, with some to spare. */
#define LOOKED_AT_FRAMES 32

/* An idle CPU comes the same way again and again. */
struct last_look {
	u64 serial;
	u16 guess;
	bool is_edge;
};

static DEFINE_PER_CPU(struct last_look, last_looks);

bool lockstat_stack_is_interrupts(void)
{
	unsigned long *origin = __builtin_frame_address(0);
	struct last_look look = *this_cpu_ptr(&last_looks);
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
	unsigned int i;

	if (!object_is_on_stack(origin))
		return true;
	if (lockstat_stack_repeats(origin, LOOKED_AT_FRAMES, look.guess, look.serial))
		return look.is_edge;

	/* One from user space stays on the task's stack. So does the end of any from 5.8 to 5.11. */
	look.serial = lockstat_stack_save(origin, frames, LOOKED_AT_FRAMES, &look.guess).serial;
	look.is_edge = false;
	for (i = 0; i < LOOKED_AT_FRAMES && frames[i] && !look.is_edge; i++)
		look.is_edge = lockstat_frame_kind(frames[i]) == FRAME_INTERRUPT_EDGE;
	*this_cpu_ptr(&last_looks) = look;
	return look.is_edge;
}
