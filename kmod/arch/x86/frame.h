/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_ARCH_X86_FRAME_H
#define LOCKSTAT_ARCH_X86_FRAME_H

/* All kernel text lies in the top 2 GiB. */
static inline unsigned long lockstat_frame_address(lockstat_frame_t frame)
{
	return (long)frame;
}

#endif
