/* SPDX-License-Identifier: GPL-2.0 */
/* An ioctl of lockstat's device that the benchmark cannot do without. */
#ifndef BENCH_REQUEST_H
#define BENCH_REQUEST_H

#include <err.h>
#include <sys/ioctl.h>

#include "../../include/uapi/lockstat.h"

static inline void request(int device, unsigned long command, void *argument)
{
	if (ioctl(device, command, argument))
		err(1, "ioctl %lu", _IOC_NR(command));
}

#endif
