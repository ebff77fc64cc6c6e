// SPDX-License-Identifier: GPL-2.0
/* For tests only: /dev/known_turns, which ../known_turns.h describes. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "internal.h"

static int turns_open(struct inode *inode, struct file *file)
{
	struct turns_stage *stage = kzalloc(sizeof(*stage), GFP_KERNEL);

	if (!stage)
		return -ENOMEM;
	init_waitqueue_head(&stage->gates);
	file->private_data = stage;
	return 0;
}

static int turns_close(struct inode *inode, struct file *file)
{
	struct turns_stage *stage = file->private_data;

	while (stage->nr_locks)
		turns_lock_destroy(&stage->locks[--stage->nr_locks]);
	kvfree(stage->locks);
	kfree(stage);
	return 0;
}

/* A test does this before it has any other task use the file. */
static int ioctl_create(struct turns_stage *stage, void __user *argument)
{
	struct turns_locks locks;

	if (copy_from_user(&locks, argument, sizeof(locks)))
		return -EFAULT;
	if (locks.type >= TURNS_NR_TYPES || !locks.count || locks.count > TURNS_MAX_LOCKS)
		return -EINVAL;
	if (stage->locks)
		return -EBUSY;
	stage->locks = kvcalloc(locks.count, sizeof(*stage->locks), GFP_KERNEL);
	if (!stage->locks)
		return -ENOMEM;
	for (; stage->nr_locks < locks.count; stage->nr_locks++)
		if (turns_lock_init(&stage->locks[stage->nr_locks], locks.type))
			return -ENOMEM;

	locks.address = (unsigned long)stage->locks;
	locks.stride = sizeof(*stage->locks);
	return copy_to_user(argument, &locks, sizeof(locks)) ? -EFAULT : 0;
}

static int ioctl_take(struct turns_stage *stage, void __user *argument)
{
	struct turn turn;
	int error;

	if (copy_from_user(&turn, argument, sizeof(turn)))
		return -EFAULT;
	error = turns_take(stage, &turn);
	if (error)
		return error;
	return copy_to_user(argument, &turn, sizeof(turn)) ? -EFAULT : 0;
}

static int ioctl_progress(struct turns_stage *stage, void __user *to)
{
	struct turns_progress progress = {};
	unsigned int i;

	for (i = 0; i < stage->nr_locks; i++)
		turns_add_progress(&stage->locks[i], &progress);
	return copy_to_user(to, &progress, sizeof(progress)) ? -EFAULT : 0;
}

static long turns_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct turns_stage *stage = file->private_data;

	switch (command) {
	case TURNS_IOC_CREATE:
		return ioctl_create(stage, (void __user *)argument);
	case TURNS_IOC_TAKE:
		return ioctl_take(stage, (void __user *)argument);
	case TURNS_IOC_PROGRESS:
		return ioctl_progress(stage, (void __user *)argument);
	case TURNS_IOC_OPEN:
		WRITE_ONCE(stage->open_gate, argument);
		wake_up_all(&stage->gates);
		return 0;
	case TURNS_IOC_POKE:
		if (!stage->nr_locks)
			return -EINVAL;
		turns_poke(stage->locks);
		return 0;
	case TURNS_IOC_SYNCHRONIZE:
		synchronize_rcu();
		return 0;
	}
	return -ENOTTY;
}

static const struct file_operations turns_fops = {
	.owner = THIS_MODULE,
	.open = turns_open,
	.release = turns_close,
	.unlocked_ioctl = turns_ioctl,
};

static struct miscdevice turns_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "known_turns",
	.fops = &turns_fops,
	.mode = 0600,
};
module_misc_device(turns_device);

MODULE_DESCRIPTION("Known hand-overs of locks for lockstat's selftests");
MODULE_LICENSE("GPL");
