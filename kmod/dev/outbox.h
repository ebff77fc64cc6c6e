/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_DEV_OUTBOX_H
#define LOCKSTAT_DEV_OUTBOX_H

#include <linux/mutex.h>

struct lockstat_account;
struct lockstat_buffer;
struct vm_area_struct;

/*
 * Where an open file's records wait to be mapped. Its requests fill it, one at
 * a time. They may fault, and mmap() comes with mmap_lock held, so the outbox
 * has a lock of its own.
 */
struct lockstat_outbox {
	struct lockstat_account *account;
	struct lockstat_buffer *draft; /* between prepare and publish */
	struct mutex lock; /* changes to the next two, and their use by mmap() */
	struct lockstat_buffer *latest;
	size_t length;
};

void lockstat_outbox_init(struct lockstat_outbox *outbox, struct lockstat_account *account);
void lockstat_outbox_destroy(struct lockstat_outbox *outbox);
void *lockstat_outbox_prepare(struct lockstat_outbox *outbox, size_t bytes);
void lockstat_outbox_publish(struct lockstat_outbox *outbox, size_t length);
int lockstat_outbox_mmap(struct lockstat_outbox *outbox, struct vm_area_struct *vma);

#endif
