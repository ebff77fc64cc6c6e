// SPDX-License-Identifier: GPL-2.0
/* /dev/lockstat, as include/uapi/lockstat.h describes it. */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/kernel_stat.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/pid_namespace.h>
#include <linux/security.h>
#include <linux/uaccess.h>

#include "arch/clock.h"
#include "base/memory.h"
#include "capture/config.h"
#include "capture/running.h"
#include "compat/compat.h"
#include "compat/events.h"
#include "control/budget.h"
#include "control/control.h"
#include "control/parking.h"
#include "dev/abi.h"
#include "dev/departed.h"
#include "dev/device.h"
#include "dev/request.h"
#include "dev/snapshot.h"
#include "dev/symbol.h"
#include "dev/unwinder.h"
#include "dev/waiters.h"
#include "key/export.h"
#include "key/slab.h"
#include "object/catalog.h"
#include "object/hierarchy.h"
#include "source/registry.h"
#include "wait/slots.h"

union request {
	struct lockstat_info info;
	struct lockstat_config config;
	struct lockstat_control control;
	struct lockstat_status status;
	struct lockstat_snapshot snapshot;
	struct lockstat_symbol symbol;
	struct lockstat_waiters waiters;
	struct lockstat_object object;
	struct lockstat_hierarchy hierarchy;
	struct lockstat_unwinder unwinder;
};

/* An open file. Requests run under @lock, and may fault or attach to the kernel. */
struct client {
	struct lockstat_opener opener;
	struct mutex lock; /* @request, @account, and the filling of @outbox */
	union request request; /* too large for the stack, by Ubuntu's CONFIG_FRAME_WARN */
	struct lockstat_gift gift; /* of @request */
	struct lockstat_account account;
	struct lockstat_outbox outbox;
};

static struct lockstat_capture *find_capture(struct client *client, u32 id)
{
	switch (id) {
	case LOCKSTAT_CAPTURE_PRIVATE:
		return client->account.capture ?: ERR_PTR(-ENODATA);
	case LOCKSTAT_CAPTURE_STANDING:
		return lockstat_standing() ?: ERR_PTR(-ENODATA);
	default:
		return ERR_PTR(-EINVAL);
	}
}

static int do_info(struct client *client, union request *request)
{
	const struct lockstat_capabilities capabilities = lockstat_sources_offer(0);
	struct lockstat_info *info = &request->info;

	*info = (struct lockstat_info){
		.abi = LOCKSTAT_ABI,
		.flags = LOCKSTAT_INFO_BY_NAME,
		.keys = lockstat_config_keys(&capabilities),
		.config_flags = lockstat_config_flags(&capabilities),
		.max_waiters = lockstat_nr_slots(),
		.nr_captures = lockstat_nr_running(),
		.memory_bytes = lockstat_slots_bytes() + lockstat_stack_bytes() +
				lockstat_slabs_bytes() + lockstat_departed_bytes() +
				lockstat_sources_bytes() + sizeof(lockstat_ledgers),
		/* THIS_MODULE->version is NULL if the loader had no memory to copy it. */
		.version = LOCKSTAT_VERSION,
		.attributes = lockstat_attributes_offered(),
	};
	if (client->opener.addresses_hidden)
		info->flags |= LOCKSTAT_INFO_ADDRESSES_HIDDEN;
	if (client->opener.paths_hidden)
		info->flags |= LOCKSTAT_INFO_PATHS_HIDDEN;
	if (client->opener.programs_hidden)
		info->flags |= LOCKSTAT_INFO_PROGRAMS_HIDDEN;
	if (lockstat_hierarchies_are_readable())
		info->flags |= LOCKSTAT_INFO_CGROUP_V1;
	if (!IS_ENABLED(CONFIG_KALLSYMS_ALL))
		info->flags |= LOCKSTAT_INFO_NAMELESS_VARIABLES;
	if (info->config_flags & LOCKSTAT_CONFIG_RELEASES && !SPINLOCKS_TELL_RELEASES)
		info->flags |= LOCKSTAT_INFO_SILENT_SPINLOCKS;
	if (!client->opener.addresses_hidden)
		info->kstat = (__force unsigned long)&kstat;
	if (lockstat_stack_is_cached())
		info->flags |= LOCKSTAT_INFO_STACK_CACHE;
	if (lockstat_cycles_trusted())
		info->flags |= LOCKSTAT_CYCLES_INFO_FLAG;
	lockstat_sources_describe(info);
	return 0;
}

static int do_configure(struct client *client, union request *request)
{
	if (client->account.capture && lockstat_capture_is_running(client->account.capture))
		return -EBUSY;
	return lockstat_account_configure(&client->account, &request->config, &client->opener);
}

/* Returns NULL for a standing capture that has never been started. */
static struct lockstat_capture *find_controlled(struct client *client,
						const struct lockstat_control *control)
{
	if (control->flags || control->reserved)
		return ERR_PTR(-EINVAL);
	if (control->capture == LOCKSTAT_CAPTURE_STANDING)
		return lockstat_standing();
	return find_capture(client, control->capture);
}

static int do_start(struct client *client, union request *request)
{
	struct lockstat_capture *capture = find_controlled(client, &request->control);

	if (IS_ERR(capture))
		return PTR_ERR(capture);
	return capture ? lockstat_capture_start(capture) : lockstat_standing_start();
}

static int do_stop(struct client *client, union request *request)
{
	struct lockstat_capture *capture = find_controlled(client, &request->control);

	if (!IS_ERR_OR_NULL(capture))
		lockstat_capture_stop(capture);
	return PTR_ERR_OR_ZERO(capture);
}

static int do_reset(struct client *client, union request *request)
{
	struct lockstat_capture *capture = find_controlled(client, &request->control);

	if (!IS_ERR_OR_NULL(capture))
		lockstat_capture_reset(capture);
	return PTR_ERR_OR_ZERO(capture);
}

static bool is_about_private(const struct lockstat_control *control)
{
	return !control->flags && !control->reserved &&
	       control->capture == LOCKSTAT_CAPTURE_PRIVATE;
}

static int do_park(struct client *client, union request *request)
{
	return is_about_private(&request->control) ? lockstat_park(&client->account) : -EINVAL;
}

static int do_unpark(struct client *client, union request *request)
{
	return is_about_private(&request->control) ? lockstat_unpark(&client->account) : -EINVAL;
}

static int do_status(struct client *client, union request *request)
{
	const struct lockstat_control which = { .capture = request->status.capture };
	struct lockstat_capture *capture = find_controlled(client, &which);

	request->status = (struct lockstat_status){ .capture = which.capture };
	if (!IS_ERR_OR_NULL(capture))
		lockstat_capture_status(capture, &request->status);
	return PTR_ERR_OR_ZERO(capture);
}

static bool attributes_are_valid(const struct lockstat_attributes *attributes)
{
	return !(attributes->wanted & ~LOCKSTAT_KNOWN_ATTRIBUTES) && !attributes->reserved;
}

static int do_snapshot(struct client *client, union request *request)
{
	struct lockstat_snapshot *snapshot = &request->snapshot;
	struct lockstat_capture *capture = find_capture(client, snapshot->capture);
	bool standing = snapshot->capture == LOCKSTAT_CAPTURE_STANDING;

	if (snapshot->flags & ~(standing ? LOCKSTAT_SNAPSHOT_BY_NAME : LOCKSTAT_SNAPSHOT_CLEAR) ||
	    snapshot->rows.reserved || !attributes_are_valid(&snapshot->attributes))
		return -EINVAL;
	if (IS_ERR(capture))
		return PTR_ERR(capture);
	if (snapshot->table >= capture->nr_tables)
		return -EINVAL;

	snapshot->table = array_index_nospec(snapshot->table, LOCKSTAT_ALL_TABLES);
	if (standing && client->opener.pid_ns != &init_pid_ns &&
	    capture->tables[snapshot->table]->layout.keys &
		    lockstat_keys_of_form(LOCKSTAT_FORM_TASK))
		return -EXDEV;

	return lockstat_snapshot_take(capture, snapshot, &client->opener, &client->outbox);
}

static int do_waiters(struct client *client, union request *request)
{
	struct lockstat_waiters *waiters = &request->waiters;
	struct lockstat_capture *capture = client->account.capture;
	const u32 flags = LOCKSTAT_WAITERS_FILTERED | LOCKSTAT_WAITERS_INTERRUPT |
			  LOCKSTAT_WAITERS_SEARCH | LOCKSTAT_WAITERS_USER_STACKS;

	if (waiters->flags & ~flags || waiters->reserved ||
	    waiters->user_types & ~(LOCKSTAT_USER_TYPES | BIT(LOCKSTAT_TYPE_UNSORTED)) ||
	    waiters->waiters.reserved || !attributes_are_valid(&waiters->attributes))
		return -EINVAL;
	if (waiters->hierarchy > LOCKSTAT_MAX_HIERARCHY)
		return -ERANGE;
	if (waiters->flags & LOCKSTAT_WAITERS_FILTERED && !capture)
		return -ENODATA;
	if ((waiters->user_types || waiters->flags & LOCKSTAT_WAITERS_SEARCH) &&
	    !(capture && capture->user_beds))
		return -ENODATA;
	if (waiters->flags & LOCKSTAT_WAITERS_USER_STACKS && !(capture && capture->user_stacks))
		return -ENODATA;
	return lockstat_waiters_take(waiters, capture, &client->opener, &client->outbox);
}

static int do_symbol(struct client *client, union request *request)
{
	return lockstat_symbol_name(&client->opener, &request->symbol);
}

static int do_object(struct client *client, union request *request)
{
	struct lockstat_capture *capture = client->account.capture;
	struct lockstat_object *object = &request->object;
	u64 id = object->id, cgroup = object->cgroup, cursor = object->cursor;

	if (!!id + !!cgroup + !!cursor != 1)
		return -EINVAL;
	if (!capture || !capture->catalog)
		return -ENODATA;

	memset(object, 0, sizeof(*object));
	object->id = id;
	object->cgroup = cgroup;
	object->cursor = cursor;
	return lockstat_catalog_read(capture->catalog, object, &client->opener);
}

static int do_hierarchy(struct client *client, union request *request)
{
	return lockstat_hierarchy_describe(&request->hierarchy, request->hierarchy.id);
}

static int do_unwinder(struct client *client, union request *request)
{
	struct lockstat_capture *capture = client->account.capture;
	struct lockstat_unwinder *unwinder = &request->unwinder;
	struct file *file;
	int fd;

	if (unwinder->flags || unwinder->reserved)
		return -EINVAL;
	if (!capture || !capture->user_stacks)
		return -ENODATA;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;
	file = lockstat_unwinder_open(capture->user_stacks, &client->opener);
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	client->gift = (struct lockstat_gift){ file, fd };
	unwinder->fd = fd;
	return 0;
}

static const struct command {
	unsigned int number;
	int (*run)(struct client *client, union request *request);
	u32 first_size;
	u32 size;
} commands[] = {
	{ LOCKSTAT_IOC_INFO, do_info, LOCKSTAT_INFO_SIZE_1, sizeof(struct lockstat_info) },
	{ LOCKSTAT_IOC_CONFIGURE, do_configure, LOCKSTAT_CONFIG_SIZE_1,
	  sizeof(struct lockstat_config) },
	{ LOCKSTAT_IOC_START, do_start, LOCKSTAT_CONTROL_SIZE_1, sizeof(struct lockstat_control) },
	{ LOCKSTAT_IOC_STOP, do_stop, LOCKSTAT_CONTROL_SIZE_1, sizeof(struct lockstat_control) },
	{ LOCKSTAT_IOC_RESET, do_reset, LOCKSTAT_CONTROL_SIZE_1, sizeof(struct lockstat_control) },
	{ LOCKSTAT_IOC_STATUS, do_status, LOCKSTAT_STATUS_SIZE_1, sizeof(struct lockstat_status) },
	{ LOCKSTAT_IOC_SNAPSHOT, do_snapshot, LOCKSTAT_SNAPSHOT_SIZE_1,
	  sizeof(struct lockstat_snapshot) },
	{ LOCKSTAT_IOC_SYMBOL, do_symbol, LOCKSTAT_SYMBOL_SIZE_1, sizeof(struct lockstat_symbol) },
	{ LOCKSTAT_IOC_WAITERS, do_waiters, LOCKSTAT_WAITERS_SIZE_1,
	  sizeof(struct lockstat_waiters) },
	{ LOCKSTAT_IOC_OBJECT, do_object, LOCKSTAT_OBJECT_SIZE_1, sizeof(struct lockstat_object) },
	{ LOCKSTAT_IOC_HIERARCHY, do_hierarchy, LOCKSTAT_HIERARCHY_SIZE_1,
	  sizeof(struct lockstat_hierarchy) },
	{ LOCKSTAT_IOC_PARK, do_park, LOCKSTAT_CONTROL_SIZE_1, sizeof(struct lockstat_control) },
	{ LOCKSTAT_IOC_UNPARK, do_unpark, LOCKSTAT_CONTROL_SIZE_1,
	  sizeof(struct lockstat_control) },
	{ LOCKSTAT_IOC_UNWINDER, do_unwinder, LOCKSTAT_UNWINDER_SIZE_1,
	  sizeof(struct lockstat_unwinder) },
};

static int run_command(struct client *client, const struct command *command, u32 __user *arg)
{
	union request *request = &client->request;
	int size = lockstat_request_get(request, command->first_size, command->size, arg);
	int ret;

	if (size < 0)
		return size;
	ret = command->run(client, request) ?: lockstat_request_put(request, size, arg);
	lockstat_gift_settle(&client->gift, !ret);
	return ret;
}

static long device_ioctl(struct file *file, unsigned int number, unsigned long arg)
{
	struct client *client = file->private_data;
	unsigned int i;
	int ret;

	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		if (commands[i].number != number)
			continue;
		if (mutex_lock_killable(&client->lock))
			return -EINTR;
		ret = run_command(client, &commands[i], (u32 __user *)arg);
		mutex_unlock(&client->lock);
		return ret;
	}
	return -ENOTTY;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct client *client = file->private_data;

	return lockstat_outbox_mmap(&client->outbox, vma);
}

static int device_open(struct inode *inode, struct file *file)
{
	struct client *client;
	int ret;

	if (!perfmon_capable())
		return -EPERM;
	ret = security_locked_down(LOCKDOWN_PERF);
	if (ret)
		return ret;

	client = lockstat_alloc(sizeof(*client));
	if (!client)
		return -ENOMEM;

	client->opener.pid_ns = get_pid_ns(task_active_pid_ns(current));
	client->opener.addresses_hidden = lockstat_addresses_hidden();
	client->opener.paths_hidden = lockstat_paths_hidden();
	client->opener.programs_hidden = lockstat_programs_hidden();
	mutex_init(&client->lock);
	lockstat_outbox_init(&client->outbox, &client->account);
	file->private_data = client;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	if (client->account.capture)
		lockstat_capture_stop(client->account.capture);
	lockstat_outbox_destroy(&client->outbox);
	lockstat_account_close(&client->account);
	put_pid_ns(client->opener.pid_ns);
	lockstat_free(client);
	return 0;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &device_operations,
	.mode = 0600,
};

int lockstat_device_init(void)
{
	return misc_register(&device);
}

void lockstat_device_exit(void)
{
	misc_deregister(&device);
}
