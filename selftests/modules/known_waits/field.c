// SPDX-License-Identifier: GPL-2.0
/* Waits scattered over many locks and many stacks, by any number of threads, and their counts. */
#include <linux/mm.h>
#include <linux/semaphore.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "internal.h"

struct known_object {
	atomic_t waits;
	struct semaphore taken;
};

struct known_field {
	unsigned int count;
	struct known_object *objects[];
};

void known_field_destroy(struct known_field *field)
{
	while (field && field->count)
		kfree(field->objects[--field->count]);
	kvfree(field);
}

int known_field_create(struct known_stage *stage, unsigned long count)
{
	struct known_field *field;
	int error = -ENOMEM;

	if (!count || count > KNOWN_MAX_FIELD_LOCKS)
		return -EINVAL;
	field = kvzalloc(struct_size(field, objects, count), GFP_KERNEL);
	if (!field)
		return -ENOMEM;
	while (field->count < count) {
		struct known_object *object = kzalloc(sizeof(*object), GFP_KERNEL);

		if (!object)
			goto err_destroy;
		sema_init(&object->taken, 1);
		down(&object->taken);
		field->objects[field->count++] = object;
	}
	if (!cmpxchg(&stage->field, NULL, field))
		return 0;
	error = -EBUSY;
err_destroy:
	known_field_destroy(field);
	return error;
}

static noinline __noclone int known_take_scattered(struct known_object *object)
{
	if (down_timeout(&object->taken, 0) != -ETIME)
		return -EIO;
	atomic_inc(&object->waits);
	return 0;
}

/*
 * Each bit of @path below its highest chooses between two return addresses. The comments in
 * assembly keep the compiler from merging the two calls, and from making jumps of them.
 */
static noinline __noclone int known_descend(struct known_object *object, unsigned int path)
{
	int error;

	if (path == 1)
		return known_take_scattered(object);
	if (path & 1) {
		error = known_descend(object, path >> 1);
		asm volatile("/* odd */");
	} else {
		error = known_descend(object, path >> 1);
		asm volatile("/* even */");
	}
	return error;
}

static u32 pick(u64 *random, u32 count)
{
	*random = *random * 6364136223846793005ULL + 1442695040888963407ULL;
	return reciprocal_scale(*random >> 32, count);
}

int known_scatter(struct known_stage *stage, const struct known_scatter *scatter)
{
	struct known_field *field = READ_ONCE(stage->field);
	u64 random = scatter->seed;
	int error = 0;
	u32 i;

	if (!field || !scatter->stacks || scatter->stacks > KNOWN_MAX_STACKS)
		return -EINVAL;
	for (i = 0; i < scatter->waits && !error; i++) {
		struct known_object *object = field->objects[pick(&random, field->count)];

		error = known_descend(object, scatter->stacks + pick(&random, scatter->stacks));
		cond_resched();
		if (fatal_signal_pending(current))
			return -EINTR;
	}
	return error;
}

int known_field_counts(struct known_stage *stage, struct known_field_lock __user *to)
{
	struct known_field *field = READ_ONCE(stage->field);
	unsigned int i;

	if (!field)
		return -EINVAL;
	for (i = 0; i < field->count; i++) {
		struct known_field_lock lock = {
			.address = (unsigned long)&field->objects[i]->taken,
			.waits = atomic_read(&field->objects[i]->waits),
		};

		if (copy_to_user(to + i, &lock, sizeof(lock)))
			return -EFAULT;
	}
	return 0;
}
