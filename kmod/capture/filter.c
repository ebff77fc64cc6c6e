// SPDX-License-Identifier: GPL-2.0
/* Building a capture's filter from its configuration, and following forks. */
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "arch/image.h"
#include "base/memory.h"
#include "capture/filter.h"
#include "compat/compat.h"
#include "key/types.h"
#include "key/zones.h"

#define PID_BITMAP_BYTES (PID_MAX_LIMIT / BITS_PER_BYTE)
#define MAX_RANGES (1 << 20) /* after per-CPU ones have been multiplied out */

/* Returns NULL for an empty list. */
static void *copy_list(const struct lockstat_list *list, size_t element_size, u32 max_count)
{
	size_t bytes = list->count * element_size;
	void *copy;

	if (list->reserved)
		return ERR_PTR(-EINVAL);
	if (list->count > max_count)
		return ERR_PTR(-ERANGE);
	if (!list->count)
		return NULL;

	copy = lockstat_alloc(bytes);
	if (!copy)
		return ERR_PTR(-ENOMEM);
	if (copy_from_user(copy, u64_to_user_ptr(list->address), bytes)) {
		lockstat_free(copy);
		return ERR_PTR(-EFAULT);
	}
	return copy;
}

/* These three turn a number from user space into a bit number, or an error. */
static int cpu_bit(u32 cpu, struct pid_namespace *ns)
{
	return cpu < nr_cpu_ids && cpu_possible(cpu) ? cpu : -ERANGE;
}

static int thread_bit(u32 id, struct pid_namespace *ns)
{
	int global;

	rcu_read_lock();
	global = pid_nr(find_pid_ns(id, ns));
	rcu_read_unlock();
	return global ?: -ESRCH;
}

static int process_bit(u32 id, struct pid_namespace *ns)
{
	struct task_struct *task;
	int global;

	rcu_read_lock();
	task = pid_task(find_pid_ns(id, ns), PIDTYPE_PID);
	global = task ? task->tgid : -ESRCH;
	rcu_read_unlock();
	return global;
}

static int init_bitmap(unsigned long **bitmap, size_t bytes, const struct lockstat_list *list,
		       int (*bit_of)(u32 number, struct pid_namespace *ns),
		       struct pid_namespace *ns)
{
	u32 *numbers = copy_list(list, sizeof(*numbers), LOCKSTAT_MAX_LIST);
	int ret;
	u32 i;

	if (IS_ERR_OR_NULL(numbers))
		return PTR_ERR_OR_ZERO(numbers);

	*bitmap = lockstat_alloc(bytes);
	ret = *bitmap ? 0 : -ENOMEM;
	for (i = 0; i < list->count && ret >= 0; i++) {
		ret = bit_of(numbers[i], ns);
		if (ret >= 0)
			__set_bit(ret, *bitmap);
	}
	lockstat_free(numbers);
	return min(ret, 0);
}

static int init_cgroups(struct lockstat_filter *filter, const struct lockstat_list *list)
{
	u64 *ids = copy_list(list, sizeof(*ids), LOCKSTAT_MAX_CGROUPS);

	if (IS_ERR(ids))
		return PTR_ERR(ids);
	filter->cgroups = ids;
	filter->nr_cgroups = list->count;
	return 0;
}

static int init_comms(struct lockstat_filter *filter, const struct lockstat_list *list)
{
	void *comms = copy_list(list, LOCKSTAT_COMM_LEN, LOCKSTAT_MAX_COMMS);

	if (IS_ERR(comms))
		return PTR_ERR(comms);
	filter->comms = comms;
	for (; filter->nr_comms < list->count; filter->nr_comms++)
		if (!memchr(filter->comms[filter->nr_comms], 0, LOCKSTAT_COMM_LEN))
			return -EINVAL;
	return 0;
}

static bool slab_range_is_valid(const struct lockstat_slab_range *range)
{
	size_t name_length = strnlen(range->cache, sizeof(range->cache));

	return !(range->flags & ~(LOCKSTAT_SLAB_MERGED | LOCKSTAT_SLAB_INODE)) && range->length &&
	       name_length < sizeof(range->cache) &&
	       !name_length == !!(range->flags & LOCKSTAT_SLAB_INODE);
}

static int init_slabs(struct lockstat_filter *filter, const struct lockstat_list *list)
{
	struct lockstat_slab_range *ranges =
		copy_list(list, sizeof(*ranges), LOCKSTAT_MAX_SLAB_RANGES);

	if (IS_ERR(ranges))
		return PTR_ERR(ranges);
	filter->slabs = ranges;
	for (; filter->nr_slabs < list->count; filter->nr_slabs++)
		if (!slab_range_is_valid(&ranges[filter->nr_slabs]))
			return -EINVAL;
	return 0;
}

static bool range_is_valid(const struct lockstat_range *range, const struct lockstat_opener *opener)
{
	if (range->flags == LOCKSTAT_RANGE_MODULES)
		return !range->start && range->length == 1;
	/* Wider ranges would let the opener measure the distance between two ids. */
	if (opener->addresses_hidden)
		return !range->flags && range->length == 1;
	return !(range->flags & ~LOCKSTAT_RANGE_PERCPU) && range->length;
}

static void add_area(struct lockstat_ranges *set, struct lockstat_area area)
{
	if (area.end > area.start)
		lockstat_ranges_add(set, area.start, area.end - area.start);
}

static void add_other_modules(struct lockstat_ranges *set)
{
	struct lockstat_area below, above;

	lockstat_other_module_areas(&below, &above);
	add_area(set, below);
	add_area(set, above);
}

static void import_range(struct lockstat_ranges *set, const struct lockstat_range *range,
			 const struct lockstat_opener *opener)
{
	unsigned long start = lockstat_address_import(opener, range->start);
	unsigned int cpu;

	if (range->flags & LOCKSTAT_RANGE_MODULES)
		add_other_modules(set);
	else if (range->flags & LOCKSTAT_RANGE_PERCPU)
		for_each_possible_cpu(cpu)
			lockstat_ranges_add(set, start + per_cpu_offset(cpu), range->length);
	else
		lockstat_ranges_add(set, start, range->length);
}

/* Leaves room for @spare more ranges, and the set to be sealed. */
static int init_ranges(struct lockstat_ranges *set, const struct lockstat_list *list, size_t spare,
		       const struct lockstat_opener *opener)
{
	struct lockstat_range *ranges = copy_list(list, sizeof(*ranges), LOCKSTAT_MAX_LIST);
	size_t count = spare;
	int ret = -EINVAL;
	u32 i;

	if (IS_ERR(ranges))
		return PTR_ERR(ranges);

	for (i = 0; i < list->count; i++) {
		if (!range_is_valid(&ranges[i], opener))
			goto out;
		count += ranges[i].flags & LOCKSTAT_RANGE_PERCPU ? num_possible_cpus() : 1;
		count += !!(ranges[i].flags & LOCKSTAT_RANGE_MODULES);
	}

	ret = count > MAX_RANGES ? -ERANGE : lockstat_ranges_reserve(set, count);
	for (i = 0; i < list->count && !ret; i++)
		import_range(set, &ranges[i], opener);
out:
	lockstat_free(ranges);
	return ret;
}

static int init_locks(struct lockstat_filter *filter, const struct lockstat_list *list,
		      const struct lockstat_opener *opener)
{
	size_t nr_zones = filter->roles & BIT(LOCKSTAT_ROLE_ZONE_LOCK) ? lockstat_nr_zones() : 0;
	int ret = init_ranges(&filter->locks, list, nr_zones, opener);
	size_t i;

	for (i = 0; i < nr_zones && !ret; i++)
		lockstat_ranges_add(&filter->locks, lockstat_zone_lock(i), 1);
	return ret;
}

/* @filter starts out zeroed, and must be freed even if this fails. */
int lockstat_filter_init(struct lockstat_filter *filter, const struct lockstat_config *config,
			 const struct lockstat_opener *opener)
{
	struct pid_namespace *ns = opener->pid_ns;
	u32 types = LOCKSTAT_KERNEL_TYPES;
	int ret;

	if (config->flags & LOCKSTAT_CONFIG_USER_LOCKS)
		types |= LOCKSTAT_USER_TYPES;
	if (config->types & ~types ||
	    config->roles & ~GENMASK(LOCKSTAT_NR_ROLES - 1, LOCKSTAT_ROLE_NONE + 1))
		return -EINVAL;

	filter->types = config->types;
	filter->roles = config->roles;
	filter->descendants = config->flags & LOCKSTAT_CONFIG_DESCENDANTS;
	filter->children = config->flags & LOCKSTAT_CONFIG_CHILDREN;

	ret = init_bitmap(&filter->cpus, cpumask_size(), &config->cpus, cpu_bit, ns);
	if (ret)
		return ret;
	ret = init_bitmap(&filter->processes, PID_BITMAP_BYTES, &config->processes, process_bit,
			  ns);
	if (ret)
		return ret;
	ret = init_bitmap(&filter->threads, PID_BITMAP_BYTES, &config->threads, thread_bit, ns);
	if (ret)
		return ret;
	ret = init_cgroups(filter, &config->cgroups);
	if (ret)
		return ret;
	ret = init_comms(filter, &config->comms);
	if (ret)
		return ret;
	ret = init_slabs(filter, &config->slabs);
	if (ret)
		return ret;
	ret = init_locks(filter, &config->locks, opener);
	if (ret)
		return ret;
	ret = init_ranges(&filter->functions, &config->functions, 0, opener);
	if (ret)
		return ret;

	lockstat_ranges_seal(&filter->locks);
	lockstat_ranges_seal(&filter->functions);
	filter->picks_waiters = filter->cpus || lockstat_filter_picks_tasks(filter);
	filter->selective = filter->picks_waiters || filter->types || filter->roles ||
			    filter->slabs || filter->locks.count;
	return 0;
}

void lockstat_filter_free(struct lockstat_filter *filter)
{
	lockstat_ranges_free(&filter->functions);
	lockstat_ranges_free(&filter->locks);
	lockstat_free(filter->slabs);
	lockstat_free(filter->comms);
	lockstat_free(filter->cgroups);
	lockstat_free(filter->threads);
	lockstat_free(filter->processes);
	lockstat_free(filter->cpus);
}

size_t lockstat_filter_bytes(const struct lockstat_filter *filter)
{
	return (!!filter->processes + !!filter->threads) * PID_BITMAP_BYTES +
	       filter->nr_slabs * sizeof(*filter->slabs) +
	       (filter->locks.capacity + filter->functions.capacity) * sizeof(struct range);
}

/* Runs in the parent. A pid that comes round again loses its predecessor's bit. */
void lockstat_filter_fork(struct lockstat_filter *filter, struct task_struct *child)
{
	if (filter->threads && test_bit(child->pid, filter->threads))
		clear_bit(child->pid, filter->threads);
	if (!filter->processes || !thread_group_leader(child))
		return;

	smp_mb(); /* the child is in the list first; see lockstat_filter_adopt() */
	if (filter->descendants && test_bit(current->tgid, filter->processes))
		set_bit(child->pid, filter->processes);
	else if (test_bit(child->pid, filter->processes))
		clear_bit(child->pid, filter->processes);
}

static bool has_ancestor(const struct lockstat_filter *filter, struct task_struct *task)
{
	/* A task that has been released may have outlived its parent. */
	while (task->pid && pid_alive(task)) {
		task = rcu_dereference(task->real_parent);
		if (test_bit(task->tgid, filter->processes))
			return true;
	}
	return false;
}

/* Forks are being followed already, so no child falls between the two. */
void lockstat_filter_adopt(struct lockstat_filter *filter)
{
	struct task_struct *process;

	if (!filter->children || !filter->processes)
		return;
	smp_mb(); /* a fork that does not see the capture has its child in the list */
	rcu_read_lock();
	for_each_process(process) {
		if (!has_ancestor(filter, process))
			continue;
		set_bit(process->pid, filter->processes);
		smp_mb__after_atomic(); /* its next fork sees the bit, or we see the child */
	}
	rcu_read_unlock();
}
