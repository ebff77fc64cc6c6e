// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/mm.h>

#include "app/samples.h"
#include "app/stack_ring.h"
#include "base/memory.h"
#include "base/ring.h"
#include "key/describe.h"

static size_t ring_bytes(const struct lockstat_samples *samples)
{
	return LOCKSTAT_NR_SAMPLES * (sizeof(struct lockstat_kept_sample) + samples->length);
}

size_t lockstat_samples_bytes(const struct lockstat_samples *samples)
{
	return sizeof(*samples) + ring_bytes(samples);
}

static void free_outlet(struct kref *references)
{
	struct lockstat_outlet *outlet =
		container_of(references, struct lockstat_outlet, references);

	mutex_destroy(&outlet->lock);
	lockstat_free(outlet);
}

void lockstat_outlet_put(struct lockstat_outlet *outlet)
{
	kref_put(&outlet->references, free_outlet);
}

/* @length is that of the longest stack. The caller keeps @ns. */
struct lockstat_samples *lockstat_samples_create(struct lockstat_user_stacks *stacks, u32 length,
						 struct pid_namespace *ns)
{
	struct lockstat_samples *samples = lockstat_alloc(sizeof(*samples));
	struct lockstat_outlet *outlet = lockstat_alloc(sizeof(*outlet));
	int ret = -ENOMEM;

	if (!samples || !outlet)
		goto err_free;
	kref_init(&outlet->references);
	mutex_init(&outlet->lock);
	init_waitqueue_head(&outlet->arrivals);
	outlet->stacks = stacks;

	samples->stacks = stacks;
	samples->pid_ns = ns;
	samples->outlet = outlet;
	samples->unwinder = -1;
	samples->length = length;
	samples->ring = lockstat_alloc(ring_bytes(samples));
	if (samples->ring)
		ret = lockstat_mapper_start(samples);
	if (!ret)
		return samples;

	lockstat_free(samples->ring);
err_free:
	lockstat_free(outlet);
	lockstat_free(samples);
	return ERR_PTR(ret);
}

/* No handler may be running. */
void lockstat_samples_destroy(struct lockstat_samples *samples)
{
	struct lockstat_outlet *outlet = samples->outlet;

	lockstat_mapper_stop(samples);
	mutex_lock(&outlet->lock);
	outlet->stacks = NULL;
	mutex_unlock(&outlet->lock);
	while (!IS_ERR(lockstat_samples_oldest(samples))) {
		struct lockstat_paths paths;

		lockstat_samples_take_oldest(samples, &paths);
		lockstat_paths_put(&paths);
	}
	wake_up_all(&outlet->arrivals);
	lockstat_outlet_put(outlet);
	lockstat_free(samples->ring);
	lockstat_free(samples);
}

static struct lockstat_kept_sample *take_place(struct lockstat_samples *samples, s32 room)
{
	u32 next;

	if (!lockstat_ring_claim(&samples->next, &samples->oldest, room, &next))
		return NULL;
	return lockstat_sample_at(samples, next);
}

/* Returns NULL if it must wait for another time. Otherwise lockstat_samples_pass_on() must follow. */
struct lockstat_kept_sample *lockstat_samples_fill(struct lockstat_samples *samples, u32 length,
						   const struct lockstat_view *view,
						   const struct lockstat_request *request)
{
	bool is_futex = request->occasion == LOCKSTAT_AT_FUTEX_WAIT;
	struct lockstat_kept_sample *kept;
	struct lockstat_sample *sample;
	struct pt_regs regs;

	if (READ_ONCE(samples->unwinder) < 0)
		return NULL;
	/* A futex has not even a type without its sample, so others get only half the ring. */
	kept = take_place(samples, is_futex ? LOCKSTAT_NR_SAMPLES : LOCKSTAT_NR_SAMPLES / 2);
	if (!kept)
		return NULL;

	regs = *task_pt_regs(view->task); /* another task may change its own */
	sample = &kept->sample;
	memset(sample, 0, sizeof(*sample));
	sample->occasion = request->occasion;
	sample->process = lockstat_program_id(view->task);
	sample->ip = instruction_pointer(&regs);
	sample->sp = user_stack_pointer(&regs);
	sample->nr_registers = lockstat_copy_registers(sample->registers, &regs);
	sample->stack_length = lockstat_view_copy(view, kept->stack, sample->sp,
						  min(length, samples->length) / sizeof(long)) *
			       sizeof(long);
	if (is_futex) {
		sample->futex = request->futex;
		sample->futex_operation = request->operation;
		sample->futex_value = request->value;
	}
	rcu_read_lock();
	lockstat_describe_task(&sample->task, view->task->tgid, view->task->group_leader);
	lockstat_make_id_local(&sample->task, samples->pid_ns);
	rcu_read_unlock();

	mmget(view->mm);
	kept->mm = view->mm;
	return kept;
}

/* With an @id of 0 it is of no stack, and only goes round to free its place. */
void lockstat_samples_pass_on(struct lockstat_samples *samples, struct lockstat_kept_sample *kept,
			      u32 id)
{
	kept->sample.id = id;
	smp_store_release(&kept->is_filled, true); /* see map_next() */
	irq_work_queue(&samples->kick);
}

static void free_oldest(struct lockstat_samples *samples)
{
	/* Our use of it comes before the next handler's filling. */
	smp_store_release(&samples->oldest, samples->oldest + 1);
}

/* Even one of no stack counts, or whoever was told that it is on its way would wait for ever. */
bool lockstat_samples_have_arrived(const struct lockstat_samples *samples)
{
	return samples->oldest != smp_load_acquire(&samples->mapped); /* see map_next() */
}

struct lockstat_kept_sample *lockstat_samples_oldest(struct lockstat_samples *samples)
{
	while (lockstat_samples_have_arrived(samples)) {
		struct lockstat_kept_sample *kept = lockstat_sample_at(samples, samples->oldest);

		if (kept->sample.id)
			return kept;
		free_oldest(samples);
	}
	return ERR_PTR(samples->oldest == READ_ONCE(samples->next) ? -EAGAIN : -EINPROGRESS);
}

/* The caller gets its references. */
void lockstat_samples_take_oldest(struct lockstat_samples *samples, struct lockstat_paths *paths)
{
	const struct lockstat_kept_sample *kept = lockstat_sample_at(samples, samples->oldest);

	paths->count = kept->sample.nr_mappings;
	memcpy(paths->all, kept->paths, paths->count * sizeof(*paths->all));
	free_oldest(samples);
}

void lockstat_paths_put(struct lockstat_paths *paths)
{
	while (paths->count)
		path_put(&paths->all[--paths->count]);
}

/* With no unwinder to take them, the samples would keep their files' mounts busy. */
void lockstat_outlet_drain(struct lockstat_outlet *outlet)
{
	struct lockstat_kept_sample *kept;
	struct lockstat_paths paths = {};

	do {
		mutex_lock(&outlet->lock);
		kept = outlet->stacks && !outlet->unwinder ?
			       lockstat_samples_oldest(outlet->stacks->samples) :
			       NULL;
		if (!IS_ERR_OR_NULL(kept)) {
			lockstat_user_stack_want_sample(outlet->stacks, kept->sample.id);
			lockstat_samples_take_oldest(outlet->stacks->samples, &paths);
		}
		mutex_unlock(&outlet->lock);
		lockstat_paths_put(&paths);
	} while (!IS_ERR_OR_NULL(kept));
}
