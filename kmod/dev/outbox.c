// SPDX-License-Identifier: GPL-2.0
/* The buffers of records that user space maps, each charged for as long as it lasts. */
#include <linux/kref.h>
#include <linux/mm.h>

#include "base/memory.h"
#include "compat/compat.h"
#include "control/budget.h"
#include "dev/outbox.h"

/* The outbox and each mapping hold a reference. A mapping also holds the file, and so @account. */
struct lockstat_buffer {
	struct kref references;
	struct lockstat_account *account;
	size_t bytes;
	void *records;
};

static void free_buffer(struct kref *references)
{
	struct lockstat_buffer *buffer =
		container_of(references, struct lockstat_buffer, references);

	lockstat_free(buffer->records);
	lockstat_account_refund(buffer->account, buffer->bytes);
	lockstat_free(buffer);
}

static void put_buffer(struct lockstat_buffer *buffer)
{
	if (buffer)
		kref_put(&buffer->references, free_buffer);
}

void lockstat_outbox_init(struct lockstat_outbox *outbox, struct lockstat_account *account)
{
	outbox->account = account;
	mutex_init(&outbox->lock);
}

void lockstat_outbox_destroy(struct lockstat_outbox *outbox)
{
	put_buffer(outbox->latest);
	mutex_destroy(&outbox->lock);
}

/*
 * What publishing will free. A racing mmap() can keep it after all. The file
 * is then over the limit by that buffer, which counts against its next one.
 */
static size_t replaced_bytes(const struct lockstat_outbox *outbox)
{
	const struct lockstat_buffer *latest = outbox->latest;

	return latest && kref_read(&latest->references) == 1 ? latest->bytes : 0;
}

/* Returns zeroed memory, which must then be published, or an ERR_PTR(). @bytes must not be 0. */
void *lockstat_outbox_prepare(struct lockstat_outbox *outbox, size_t bytes)
{
	struct lockstat_buffer *buffer = lockstat_alloc(sizeof(*buffer));
	int ret;

	if (!buffer)
		return ERR_PTR(-ENOMEM);

	kref_init(&buffer->references);
	buffer->account = outbox->account;
	buffer->bytes = PAGE_ALIGN(bytes);
	ret = lockstat_account_charge(buffer->account, buffer->bytes, replaced_bytes(outbox));
	if (ret) {
		lockstat_free(buffer);
		return ERR_PTR(ret);
	}

	buffer->records = lockstat_alloc_mappable(buffer->bytes);
	if (!buffer->records) {
		put_buffer(buffer);
		return ERR_PTR(-ENOMEM);
	}
	outbox->draft = buffer;
	return buffer->records;
}

/* Lets mmap() have the first @length bytes of what was prepared; 0 if nothing was. */
void lockstat_outbox_publish(struct lockstat_outbox *outbox, size_t length)
{
	struct lockstat_buffer *earlier = outbox->latest;

	mutex_lock(&outbox->lock);
	outbox->latest = outbox->draft;
	outbox->length = length;
	mutex_unlock(&outbox->lock);
	outbox->draft = NULL;
	put_buffer(earlier);
}

static void open_mapping(struct vm_area_struct *vma)
{
	struct lockstat_buffer *buffer = vma->vm_private_data;

	kref_get(&buffer->references);
}

static void close_mapping(struct vm_area_struct *vma)
{
	put_buffer(vma->vm_private_data);
}

static const struct vm_operations_struct mapping_operations = {
	.open = open_mapping,
	.close = close_mapping,
};

static int map_latest(struct lockstat_outbox *outbox, struct vm_area_struct *vma)
{
	int ret;

	if (!outbox->length)
		return -ENODATA;
	if (vma->vm_end - vma->vm_start > PAGE_ALIGN(outbox->length))
		return -EINVAL;
	ret = lockstat_map_to_user(vma, outbox->latest->records);
	if (ret)
		return ret;

	vma->vm_private_data = outbox->latest;
	vma->vm_ops = &mapping_operations;
	open_mapping(vma);
	return 0;
}

int lockstat_outbox_mmap(struct lockstat_outbox *outbox, struct vm_area_struct *vma)
{
	int ret;

	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EPERM;
	if (vma->vm_pgoff)
		return -EINVAL;
	vm_flags_clear(vma, VM_MAYWRITE | VM_MAYEXEC);

	mutex_lock(&outbox->lock);
	ret = map_latest(outbox, vma);
	mutex_unlock(&outbox->lock);
	return ret;
}
