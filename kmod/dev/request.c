// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "compat/compat.h"
#include "dev/request.h"

/* Returns the size that both sides know, for lockstat_request_put(); or an error. */
int lockstat_request_get(void *request, u32 first_size, u32 own_size, u32 __user *arg)
{
	u32 size;
	int ret;

	if (get_user(size, arg))
		return -EFAULT;
	if (size < first_size)
		return -EINVAL;
	if (size > SZ_4K)
		return -E2BIG;
	ret = copy_struct_from_user(request, own_size, arg, size);
	if (ret)
		return ret;

	/* Never more than was given, not even in @size: the program may use its struct again. */
	size = min(size, own_size);
	/* A request whose answer cannot be stored must fail before it has had its effect. */
	return copy_to_user(arg, request, size) ? -EFAULT : size;
}

int lockstat_request_put(void *request, u32 size, u32 __user *arg)
{
	*(u32 *)request = size;
	return copy_to_user(arg, request, size) ? -EFAULT : 0;
}

/* A program that was not told a descriptor could never close it. */
void lockstat_gift_settle(struct lockstat_gift *gift, bool was_told)
{
	if (!gift->file)
		return;
	if (was_told) {
		fd_install(gift->fd, gift->file);
	} else {
		put_unused_fd(gift->fd);
		fput(gift->file);
	}
	gift->file = NULL;
}
