/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_DEV_UNWINDER_H
#define LOCKSTAT_DEV_UNWINDER_H

#include "app/user_stacks.h"
#include "key/address.h"

struct file *lockstat_unwinder_open(struct lockstat_user_stacks *stacks,
				    const struct lockstat_opener *opener);

#endif
