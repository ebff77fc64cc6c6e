// SPDX-License-Identifier: GPL-2.0
/* For tests only: /dev/known_waits, which ../known_waits.h describes. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "internal.h"

static int known_open(struct inode *inode, struct file *file)
{
	struct known_stage *stage = kzalloc(sizeof(*stage), GFP_KERNEL);

	if (!stage)
		return -ENOMEM;
	known_stage_init(stage);
	file->private_data = stage;
	return 0;
}

static int known_close(struct inode *inode, struct file *file)
{
	struct known_stage *stage = file->private_data;

	known_field_destroy(stage->field);
	known_stage_destroy(stage);
	kfree(stage);
	return 0;
}

static int ioctl_start(struct known_stage *stage, const void __user *from, bool stays_open)
{
	struct known_round round;

	if (copy_from_user(&round, from, sizeof(round)))
		return -EFAULT;
	return known_start(stage, &round, stays_open);
}

static int ioctl_end(struct known_stage *stage, void __user *to)
{
	int error = known_end(stage);

	if (error)
		return error;
	return copy_to_user(to, &stage->measure, sizeof(stage->measure)) ? -EFAULT : 0;
}

static int ioctl_link(struct known_stage *stage, const void __user *from)
{
	struct known_link link;

	return copy_from_user(&link, from, sizeof(link)) ? -EFAULT : known_link(stage, &link);
}

static int ioctl_scatter(struct known_stage *stage, const void __user *from)
{
	struct known_scatter scatter;

	if (copy_from_user(&scatter, from, sizeof(scatter)))
		return -EFAULT;
	return known_scatter(stage, &scatter);
}

static int ioctl_addresses(void __user *to)
{
	struct known_addresses addresses = known_addresses();

	return copy_to_user(to, &addresses, sizeof(addresses)) ? -EFAULT : 0;
}

static long known_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct known_stage *stage = file->private_data;

	switch (command) {
	case KNOWN_IOC_HOLD:
		return known_hold(stage);
	case KNOWN_IOC_WAIT:
		return known_wait(stage);
	case KNOWN_IOC_QUIT:
		known_quit(stage);
		return 0;
	case KNOWN_IOC_PLAY:
	case KNOWN_IOC_BEGIN:
		return ioctl_start(stage, (void __user *)argument, command == KNOWN_IOC_BEGIN);
	case KNOWN_IOC_END:
		return ioctl_end(stage, (void __user *)argument);
	case KNOWN_IOC_ADDRESSES:
		return ioctl_addresses((void __user *)argument);
	case KNOWN_IOC_LINK:
		return ioctl_link(stage, (void __user *)argument);
	case KNOWN_IOC_LINK_STEPS:
		return atomic_read(&stage->link_steps);
	case KNOWN_IOC_HOLD_BRIEFLY:
		return known_hold_briefly();
	case KNOWN_IOC_TIME_OUT:
		return known_time_out(argument);
	case KNOWN_IOC_TIME_OUT_DISTINCT:
		return known_time_out_distinct(argument);
	case KNOWN_IOC_FIELD:
		return known_field_create(stage, argument);
	case KNOWN_IOC_SCATTER:
		return ioctl_scatter(stage, (void __user *)argument);
	case KNOWN_IOC_FIELD_COUNTS:
		return known_field_counts(stage, (void __user *)argument);
	}
	return -ENOTTY;
}

static const struct file_operations known_fops = {
	.owner = THIS_MODULE,
	.open = known_open,
	.release = known_close,
	.unlocked_ioctl = known_ioctl,
	.compat_ioctl = known_ioctl,
};

static struct miscdevice known_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "known_waits",
	.fops = &known_fops,
	.mode = 0600,
};

static int __init known_init(void)
{
	int error;

	known_kinds_init();
	error = known_interrupts_init();
	if (error)
		return error;
	error = misc_register(&known_device);
	if (error)
		known_interrupts_exit();
	return error;
}
module_init(known_init);

static void __exit known_exit(void)
{
	misc_deregister(&known_device);
	known_interrupts_exit();
}
module_exit(known_exit);

MODULE_DESCRIPTION("Known lock waits for lockstat's selftests");
MODULE_LICENSE("GPL");
