/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_SOURCE_UNLOCKS_H
#define LOCKSTAT_SOURCE_UNLOCKS_H

#include <uapi/lockstat.h>

#include "arch/stack.h"

enum lockstat_unlocker {
	LOCKSTAT_NO_UNLOCKER,
	LOCKSTAT_BYSTANDER, /* it goes through an unlock, but has held nothing */
	LOCKSTAT_SOLE_HOLDER,
	LOCKSTAT_READER,
	LOCKSTAT_READER_OR_WRITER,
};

enum lockstat_unlocker lockstat_find_unlock(const lockstat_frame_t *frames, enum lockstat_type type,
					    unsigned int *outermost);
size_t lockstat_unlocks_bytes(void);

#endif
