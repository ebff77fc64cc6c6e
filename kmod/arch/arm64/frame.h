/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_ARCH_ARM64_FRAME_H
#define LOCKSTAT_ARCH_ARM64_FRAME_H

#include "arch/image.h"

/* The half that a frame leaves out has the signature of a signed address. */
static inline unsigned long lockstat_frame_address(lockstat_frame_t frame)
{
	return frame ? LOCKSTAT_REACH_START + (u32)(frame - LOCKSTAT_REACH_START) : 0;
}

#endif
