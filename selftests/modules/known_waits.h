/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KNOWN_WAITS_H
#define KNOWN_WAITS_H

#include <linux/ioctl.h>

#define KNOWN_DEVICE "/dev/known_waits"

enum known_kind {
	KNOWN_MUTEX,
	KNOWN_RWSEM_READ,
	KNOWN_RWSEM_WRITE,
	KNOWN_RT_MUTEX,
	KNOWN_SEMAPHORE,
	KNOWN_PERCPU_READ,
	KNOWN_PERCPU_WRITE,
	KNOWN_NR_KINDS,
};

#define KNOWN_HOLD_US 2000

/*
 * One thread calls HOLD and another WAIT, with the same enum known_kind as the argument: that
 * makes one wait, whose length in microseconds WAIT returns. One pair runs at a time.
 */
#define KNOWN_IOC_HOLD _IO(0xBC, 0)
#define KNOWN_IOC_WAIT _IO(0xBC, 1)

#endif
