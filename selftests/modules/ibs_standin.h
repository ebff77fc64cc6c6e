/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IBS_STANDIN_H
#define IBS_STANDIN_H

#include <linux/types.h>

#define IBS_STANDIN_NAME "ibs_standin"
#define IBS_STANDIN_DEVICE "/dev/" IBS_STANDIN_NAME
#define IBS_STANDIN_MAX_REGISTERS 9

/*
 * Written to the device, it makes @count samples of the writer on its CPU, if an event is active
 * there. The second register, the instruction's address, grows by one from each to the next.
 */
struct ibs_standin_request {
	__u32 is_fetch;
	__u32 count;
	__u32 nr_registers;
	__u32 caps; /* from here on it is the raw sample */
	__u64 registers[IBS_STANDIN_MAX_REGISTERS];
};

#endif
