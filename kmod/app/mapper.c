// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the files that a sample points into. That takes the process's mmap_lock, which may be the
 * lock under study. Only a fatal signal ends a wait for it, so this is a thread, which can take one.
 */
#include <linux/fs.h>
#include <linux/kthread.h>
#include <linux/sched/mm.h>

#include "app/samples.h"
#include "app/stack_ring.h"
#include "base/memory.h"
#include "base/workqueue.h"

#define PATIENCE (HZ / 4)
#define IMPATIENT_FOR HZ

struct funeral {
	struct work_struct work;
	struct mm_struct *mm;
};

static void bury(struct work_struct *work)
{
	struct funeral *funeral = container_of(work, struct funeral, work);

	mmput(funeral->mm);
	lockstat_free(funeral);
}

/* Tearing down a process takes long, and other locks. Older kernels do not export mmput_async(). */
static void let_go_of(struct mm_struct *mm)
{
	struct funeral *funeral;

	if (atomic_add_unless(&mm->mm_users, -1, 1))
		return;
	funeral = lockstat_alloc(sizeof(*funeral));
	if (!funeral) {
		mmput(mm);
		return;
	}
	INIT_WORK(&funeral->work, bury);
	funeral->mm = mm;
	queue_work(lockstat_workqueue, &funeral->work);
}

static void interrupt_mapper(struct work_struct *work)
{
	struct lockstat_samples *samples = container_of(work, struct lockstat_samples, alarm.work);

	send_sig(SIGKILL, samples->mapper, 1);
}

static bool lock_memory(struct lockstat_samples *samples, const struct lockstat_kept_sample *kept)
{
	bool is_locked;

	if (mmap_read_trylock(kept->mm))
		return true;
	if (kthread_should_stop() || time_is_after_jiffies(samples->impatient_until))
		return false;

	flush_signals(current);
	queue_delayed_work(lockstat_workqueue, &samples->alarm, PATIENCE);
	is_locked = !mmap_read_lock_killable(kept->mm);
	cancel_delayed_work_sync(&samples->alarm);
	flush_signals(current);
	/* Or many samples of stuck programs would hold up those of all others. */
	if (!is_locked)
		samples->impatient_until = jiffies + IMPATIENT_FOR;
	return is_locked;
}

static void add_mapping_at(struct lockstat_kept_sample *kept, unsigned long address)
{
	struct lockstat_mapping *mapping = kept->sample.mappings;
	struct lockstat_mapping *end = mapping + kept->sample.nr_mappings;
	struct vm_area_struct *vma;
	struct inode *inode;

	for (; mapping < end; mapping++)
		if (address >= mapping->start && address < mapping->end)
			return;
	if (kept->sample.nr_mappings == LOCKSTAT_SAMPLE_MAPPINGS || address >= LOCKSTAT_USER_END)
		return;
	vma = find_vma(kept->mm, address);
	if (!vma || address < vma->vm_start || !(vma->vm_flags & VM_EXEC) || !vma->vm_file)
		return;

	inode = file_inode(vma->vm_file);
	*mapping = (struct lockstat_mapping){
		.start = vma->vm_start,
		.end = vma->vm_end,
		.offset = (u64)vma->vm_pgoff << PAGE_SHIFT,
		.file = lockstat_mix(lockstat_mix(inode->i_sb->s_dev, inode->i_ino),
				     inode->i_generation),
	};
	kept->paths[kept->sample.nr_mappings] = vma->vm_file->f_path;
	path_get(&kept->paths[kept->sample.nr_mappings++]);
}

static void find_mappings(struct lockstat_samples *samples, struct lockstat_kept_sample *kept)
{
	size_t i;

	if (!lock_memory(samples, kept)) {
		lockstat_user_stack_want_sample(samples->stacks, kept->sample.id);
		return;
	}
	add_mapping_at(kept, kept->sample.ip);
	add_mapping_at(kept, lockstat_sample_link(&kept->sample));
	/* Its variables name locks, even in a thread that runs only a library's code. */
	add_mapping_at(kept, kept->mm->start_code);
	for (i = 0; i < kept->sample.stack_length / sizeof(long); i++)
		add_mapping_at(kept, lockstat_user_code_address(kept->stack[i]));
	mmap_read_unlock(kept->mm);
}

/* Returns false if the next sample is not there yet. */
static bool map_next(struct lockstat_samples *samples)
{
	struct lockstat_kept_sample *kept = lockstat_sample_at(samples, samples->mapped);

	if (!smp_load_acquire(&kept->is_filled)) /* the handler's filling comes first */
		return false;
	__set_current_state(TASK_RUNNING);

	if (kept->sample.id)
		find_mappings(samples, kept);
	let_go_of(kept->mm);
	WRITE_ONCE(kept->is_filled, false);
	smp_store_release(&samples->mapped, samples->mapped + 1); /* after all of that */
	wake_up(&samples->outlet->arrivals);
	lockstat_outlet_drain(samples->outlet);
	return true;
}

static int run_mapper(void *samples)
{
	allow_signal(SIGKILL);
	/* An exit is not complete until we let go of its memory. */
	set_user_nice(current, MIN_NICE);
	for (;;) {
		set_current_state(TASK_IDLE);
		if (map_next(samples))
			cond_resched();
		else if (!kthread_should_stop())
			schedule();
		else
			break;
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

static void wake_mapper(struct irq_work *kick)
{
	wake_up_process(container_of(kick, struct lockstat_samples, kick)->mapper);
}

int lockstat_mapper_start(struct lockstat_samples *samples)
{
	/* PREEMPT_RT leaves other kinds to a thread, which stops before its CPU does. */
	samples->kick = IRQ_WORK_INIT_HARD(wake_mapper);
	samples->impatient_until = jiffies;
	INIT_DELAYED_WORK(&samples->alarm, interrupt_mapper);
	samples->mapper = kthread_run(run_mapper, samples, LOCKSTAT_MAPPER_NAME);
	return PTR_ERR_OR_ZERO(samples->mapper);
}

/* No handler may be running. It leaves every sample mapped. */
void lockstat_mapper_stop(struct lockstat_samples *samples)
{
	struct lockstat_kept_sample *kept;

	irq_work_sync(&samples->kick);
	kthread_stop(samples->mapper);
	/* A thread that is stopped before its first turn never runs. */
	for (; (kept = lockstat_sample_at(samples, samples->mapped))->is_filled;
	     samples->mapped++) {
		let_go_of(kept->mm);
		kept->is_filled = false;
	}
}
