/* SPDX-License-Identifier: GPL-2.0 */
/* The sized structs of ioctls; see include/uapi/lockstat.h. */
#ifndef LOCKSTAT_DEV_REQUEST_H
#define LOCKSTAT_DEV_REQUEST_H

#include <linux/types.h>

/* A file, and the descriptor that is reserved for it until the answer has been stored. */
struct lockstat_gift {
	struct file *file;
	int fd;
};

int lockstat_request_get(void *request, u32 first_size, u32 own_size, u32 __user *arg);
int lockstat_request_put(void *request, u32 size, u32 __user *arg);
void lockstat_gift_settle(struct lockstat_gift *gift, bool was_told);

#endif
