/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module is written for the newest kernel, and this header makes the others
 * look like it. Each shim names the release that made it necessary.
 */
#ifndef LOCKSTAT_COMPAT_H
#define LOCKSTAT_COMPAT_H

#include <linux/context_tracking_state.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/futex.h> /* after mutex.h, which 6.12's forgets */
#include <linux/sched/clock.h>
#include <linux/unistd.h>
#include <asm/word-at-a-time.h> /* load_unaligned_zeropad() has no neutral header */

#include "features.h"
#include "linux4.h"

#if defined(CONFIG_ARM64) && !defined(HAVE_CONTENTION_TRACEPOINTS)
#error "On arm64, lockstat needs the lock contention tracepoints of Linux 5.19"
#endif

/* Without CONFIG_SCHEDSTATS, not every kernel keeps these times. */
#ifdef CONFIG_SCHEDSTATS
#define task_run_delay(task) ((task)->sched_info.run_delay)

/* Only the fair class says how long its last turn on a CPU took. */
static inline u64 task_asleep_ns(const struct task_struct *task)
{
	s64 since_arrival = local_clock() - task->sched_info.last_arrival;
	s64 ran = task->se.sum_exec_runtime - task->se.prev_sum_exec_runtime;

	return max_t(s64, since_arrival - (task->prio < MAX_RT_PRIO ? 0 : ran), 0);
}
#else
#define task_run_delay(task) 0
#define task_asleep_ns(task) U64_MAX
#endif

/* 5.10 can do this without a call. @from must be a kernel address. */
static __always_inline bool read_word_nofault(unsigned long *to, const void *from)
{
#ifdef __get_kernel_nofault
	__get_kernel_nofault(to, from, unsigned long, fault);
	return true;
fault:
	return false;
#else
	return !copy_from_kernel_nofault(to, from, sizeof(*to));
#endif
}

/* 5.11 */
#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) ((struct irq_work){ .func = (function) })
#endif

/* 5.12 */
#ifdef CONFIG_KFENCE
#include <linux/kfence.h>
#else
#define is_kfence_address(address) false
#endif

/* 5.14 */
#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2 13
#endif

/* 5.14 */
#ifdef HAVE_TASK_STATE
#define task_raw_state(task) READ_ONCE((task)->__state)
#else
#define task_raw_state(task) READ_ONCE((task)->state)
#endif
#ifndef task_is_running
#define task_is_running(task) (task_raw_state(task) == TASK_RUNNING)
#endif

/*
 * 5.15: before it, a queue's kobject is the child of its disk's, which until 5.11 was inside the
 * disk. @read reads a pointer member.
 */
#ifdef HAVE_QUEUE_DISK
#define queue_disk(queue, read) read((queue)->disk)
#elif defined(HAVE_HD_STRUCT)
#define queue_disk(queue, read) \
	container_of((struct kobject *)read((queue)->kobj.parent), struct gendisk, part0.__dev.kobj)
#else
#define queue_disk(queue, read) NULL
#endif

/* 5.15 */
#ifndef HAVE_RT_MUTEX_BASE
#if defined(CONFIG_PREEMPT_RT) || defined(CONFIG_PREEMPT_RT_FULL)
#error "Before 5.15, lockstat needs CONFIG_PREEMPT_RT off"
#endif
#define rt_mutex_base rt_mutex
#endif

/* 5.19: only with its tracepoints can a writer's wait begin before it has blocked the readers. */
#ifdef HAVE_CONTENTION_TRACEPOINTS
#include <linux/percpu-rwsem.h>
static inline bool percpu_rwsem_admits_readers(struct percpu_rw_semaphore *sem)
{
	int block;

	return !copy_from_kernel_nofault(&block, &sem->block, sizeof(block)) && !block;
}
#else
#define percpu_rwsem_admits_readers(sem) false
#endif

/* 6.3 */
#ifndef HAVE_VM_FLAGS_CLEAR
static inline void vm_flags_clear(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags &= ~flags;
}
#endif

/* 6.4: before it, a module's memory was in two pieces. Returns false past the last. */
struct module_region {
	unsigned long start;
	size_t size;
	bool for_init;
};

static inline bool module_get_region(const struct module *module, unsigned int index,
				     struct module_region *region)
{
#ifdef HAVE_MODULE_MEMORY
	if (index >= MOD_MEM_NUM_TYPES)
		return false;
	*region = (struct module_region){ (unsigned long)module->mem[index].base,
					  module->mem[index].size, mod_mem_type_is_init(index) };
	return true;
#else
	const struct module_layout *layout = index ? &module->init_layout : &module->core_layout;

	*region = (struct module_region){ (unsigned long)layout->base, layout->size, index };
	return index < 2;
#endif
}

/* 6.7 */
#ifndef __NR_futex_wait
#define __NR_futex_wake 454
#define __NR_futex_wait 455
#endif

/* 6.3 */
#ifdef HAVE_FILELOCK_H
#include <linux/filelock.h>
#endif

/* 6.9 */
#ifdef HAVE_FILE_LOCK_CORE
#define file_lock_member(name) c.flc_##name
#else
#define file_lock_member(name) fl_##name
#endif

/* 6.9 */
#ifndef __uninitialized
#define __uninitialized
#endif

/* 6.18 */
#ifdef HAVE_TASK_THROTTLED
#define THROTTLES_ONLY_IN_USER_MODE 1
#else
#define THROTTLES_ONLY_IN_USER_MODE 0
#endif

/* By 7.3 */
#ifdef HAVE_DENTRY_ALIAS
#define dentry_of_alias(node) container_of(node, struct dentry, d_alias)
#else
#define dentry_of_alias(node) container_of(node, struct dentry, d_u.d_alias)
#endif

/* By 7.3. A PREEMPT_RT mutex has no such queue, and waits as an rt-mutex. */
#if defined(HAVE_MUTEX_FIRST_WAITER)
#define mutex_first_waiter(lock) READ_ONCE((lock)->first_waiter)
#elif !defined(CONFIG_PREEMPT_RT)
#define mutex_first_waiter(lock) READ_ONCE((lock)->wait_list.next)
#else
#define mutex_first_waiter(lock) NULL
#endif

#endif
