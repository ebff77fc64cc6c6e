// SPDX-License-Identifier: GPL-2.0
/* The file through which a capture's user stacks are unwound; see struct lockstat_unwinder. */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/poll.h>

#include "app/samples.h"
#include "app/user_stacks.h"
#include "base/memory.h"
#include "dev/abi.h"
#include "dev/request.h"
#include "dev/unwinder.h"
#include "key/export.h"

struct unwinder {
	struct lockstat_outlet *outlet;
	struct lockstat_opener opener; /* with no namespace */
	struct mutex lock; /* the rest; unlike the outlet's, it is held over faults */
	union {
		struct lockstat_sample sample;
		struct lockstat_verdict verdict;
	};
	struct lockstat_paths paths;
	struct lockstat_gift gifts[LOCKSTAT_SAMPLE_MAPPINGS];
	u8 stack[LOCKSTAT_SAMPLE_STACK];
};

/* O_PATH opens nothing, so no filesystem can hold us up, and reading takes the caller's own rights. */
static int open_path(const struct path *path, struct lockstat_gift *gift)
{
	int fd = get_unused_fd_flags(O_CLOEXEC);
	struct file *file;

	if (fd < 0)
		return -1;
	file = dentry_open(path, O_PATH, current_cred());
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return -1;
	}
	*gift = (struct lockstat_gift){ file, fd };
	return fd;
}

static int take_sample(struct unwinder *unwinder, struct lockstat_samples *samples)
{
	struct lockstat_kept_sample *kept = lockstat_samples_oldest(samples);
	struct lockstat_sample *sample = &unwinder->sample;
	u64 stack = sample->stack;

	WRITE_ONCE(samples->unwinder, current->tgid);
	if (IS_ERR(kept))
		return PTR_ERR(kept);

	*sample = kept->sample;
	sample->stack = stack;
	sample->process = lockstat_address_export(&unwinder->opener, sample->process);
	sample->task = (struct lockstat_task){};
	lockstat_export_task(&sample->task, &kept->sample.task);
	memcpy(unwinder->stack, kept->stack, sample->stack_length);
	lockstat_samples_take_oldest(samples, &unwinder->paths);
	return 0;
}

static int hand_over_sample(struct unwinder *unwinder)
{
	struct lockstat_sample *sample = &unwinder->sample;
	unsigned int i;
	int ret = 0;

	if (copy_to_user(u64_to_user_ptr(sample->stack), unwinder->stack, sample->stack_length))
		ret = -EFAULT;
	for (i = 0; !ret && i < sample->nr_mappings; i++)
		sample->mappings[i].fd = open_path(&unwinder->paths.all[i], &unwinder->gifts[i]);
	lockstat_paths_put(&unwinder->paths);
	return ret;
}

static int run_request(struct unwinder *unwinder, unsigned int number, u32 __user *arg)
{
	struct lockstat_outlet *outlet = unwinder->outlet;
	bool is_sample = number == LOCKSTAT_IOC_SAMPLE;
	int size, ret = -ESTALE;
	unsigned int i;

	size = is_sample ? lockstat_request_get(&unwinder->sample, LOCKSTAT_SAMPLE_SIZE_1,
						sizeof(unwinder->sample), arg) :
			   lockstat_request_get(&unwinder->verdict, LOCKSTAT_VERDICT_SIZE_1,
						sizeof(unwinder->verdict), arg);
	if (size < 0)
		return size;

	mutex_lock(&outlet->lock);
	if (outlet->stacks && outlet->unwinder == unwinder)
		ret = is_sample ? take_sample(unwinder, outlet->stacks->samples) :
				  lockstat_user_stacks_judge(outlet->stacks, &unwinder->verdict);
	mutex_unlock(&outlet->lock);
	if (!ret && is_sample)
		ret = hand_over_sample(unwinder);
	ret = ret ?: lockstat_request_put(&unwinder->sample, size, arg);
	for (i = 0; i < ARRAY_SIZE(unwinder->gifts); i++)
		lockstat_gift_settle(&unwinder->gifts[i], !ret);
	return ret;
}

static long unwinder_ioctl(struct file *file, unsigned int number, unsigned long arg)
{
	struct unwinder *unwinder = file->private_data;
	int ret;

	if (number != LOCKSTAT_IOC_SAMPLE && number != LOCKSTAT_IOC_VERDICT)
		return -ENOTTY;
	if (mutex_lock_killable(&unwinder->lock))
		return -EINTR;
	ret = run_request(unwinder, number, (u32 __user *)arg);
	mutex_unlock(&unwinder->lock);
	return ret;
}

static __poll_t unwinder_poll(struct file *file, poll_table *table)
{
	struct unwinder *unwinder = file->private_data;
	struct lockstat_outlet *outlet = unwinder->outlet;
	__poll_t events = EPOLLHUP;

	poll_wait(file, &outlet->arrivals, table);
	mutex_lock(&outlet->lock);
	if (outlet->stacks && outlet->unwinder == unwinder)
		events = lockstat_samples_have_arrived(outlet->stacks->samples) ? EPOLLIN : 0;
	mutex_unlock(&outlet->lock);
	return events;
}

static void close_unwinder(struct unwinder *unwinder)
{
	struct lockstat_outlet *outlet = unwinder->outlet;

	mutex_lock(&outlet->lock);
	if (outlet->unwinder == unwinder) {
		outlet->unwinder = NULL;
		if (outlet->stacks)
			WRITE_ONCE(outlet->stacks->samples->unwinder, -1);
	}
	mutex_unlock(&outlet->lock);
	lockstat_outlet_drain(outlet);
	lockstat_outlet_put(outlet);
	mutex_destroy(&unwinder->lock);
	lockstat_free(unwinder);
}

static int unwinder_release(struct inode *inode, struct file *file)
{
	close_unwinder(file->private_data);
	return 0;
}

static const struct file_operations unwinder_operations = {
	.owner = THIS_MODULE,
	.release = unwinder_release,
	.unlocked_ioctl = unwinder_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.poll = unwinder_poll,
};

struct file *lockstat_unwinder_open(struct lockstat_user_stacks *stacks,
				    const struct lockstat_opener *opener)
{
	struct lockstat_outlet *outlet = stacks->samples->outlet;
	struct unwinder *unwinder = lockstat_alloc(sizeof(*unwinder));
	struct file *file;

	if (!unwinder)
		return ERR_PTR(-ENOMEM);
	mutex_init(&unwinder->lock);
	unwinder->outlet = outlet;
	unwinder->opener.addresses_hidden = opener->addresses_hidden;
	kref_get(&outlet->references);

	mutex_lock(&outlet->lock);
	outlet->unwinder = unwinder;
	WRITE_ONCE(stacks->samples->unwinder, 0);
	mutex_unlock(&outlet->lock);
	wake_up_all(&outlet->arrivals);
	lockstat_user_stacks_resample(stacks);

	file = anon_inode_getfile("lockstat-unwinder", &unwinder_operations, unwinder, O_RDWR);
	if (IS_ERR(file))
		close_unwinder(unwinder);
	return file;
}
