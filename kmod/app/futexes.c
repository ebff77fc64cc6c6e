// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>

#include "app/user_lock.h"
#include "compat/pages.h"
#include "object/peek.h"

/* Of a page's mapping: it is no file's. */
#define MAPPING_FLAGS 3UL
#define MAX_MAPPERS 512
#define MAX_TREE_DEPTH 32

/* As the kernel does, it takes a futex in memory that is not shared for a private one. */
static noinline void find_in_file(struct lockstat_user_lock *lock, const struct lockstat_view *view)
{
	const struct address_space *mapping;
	struct lockstat_page found;
	const struct inode *inode;
	struct page *page, *head;
	u64 index;

	if (!lockstat_view_page(view, lock->address, &found))
		return;
	page = pfn_to_page(found.pfn);
	head = compound_head(page);
	mapping = READ_ONCE(head->mapping);
	if ((unsigned long)mapping & MAPPING_FLAGS)
		return;
	inode = lockstat_peek_pointer(mapping->host);
	if (!inode || lockstat_peek_pointer(inode->i_mapping) != mapping)
		return;

	index = head_page_offset(head) + (page - head);
	lock->address = LOCKSTAT_SHARED_FUTEX | index << PAGE_SHIFT | offset_in_page(lock->address);
	lock->inode = inode;
	lock->object = lockstat_mix((unsigned long)inode + lockstat_peek_number(inode->i_ino),
				    lockstat_peek_number(inode->i_generation)) |
		       1;
}

static noinline void add_object(const struct lockstat_user_lock *lock, struct task_struct *waiter,
				struct lockstat_catalog *catalog)
{
	struct lockstat_sketch sketch;

	lockstat_sketch_init(&sketch);
	if (!lock->inode)
		lockstat_sketch_process(&sketch, waiter);
	else if (!lockstat_sketch_inode(&sketch, lock->inode))
		return;
	lockstat_catalog_add(catalog, lock->object, &sketch, waiter);
}

void lockstat_futex_find(struct lockstat_user_lock *lock, const struct lockstat_view *view,
			 const struct lockstat_request *request, struct lockstat_catalog *catalog)
{
	*lock = (struct lockstat_user_lock){ lockstat_user_data_address(request->futex),
					     lockstat_program_id(view->task) };
	if (unlikely(!request->is_private))
		find_in_file(lock, view);
	if (catalog && unlikely(!lockstat_catalog_has(catalog, lock->object)))
		add_object(lock, view->task, catalog);
}

/* The tree is changing, so this may miss one. */
static bool is_mapped_by(const struct inode *inode, const struct mm_struct *mm)
{
	const struct address_space *mapping = lockstat_peek_pointer(inode->i_mapping);
	const struct rb_node *node = lockstat_peek_pointer(mapping->i_mmap.rb_root.rb_node);
	const struct rb_node *later[MAX_TREE_DEPTH];
	unsigned int steps, depth = 0;

	for (steps = 0; node && steps < MAX_MAPPERS; steps++) {
		const struct vm_area_struct *vma = rb_entry(node, struct vm_area_struct, shared.rb);
		const struct rb_node *right = lockstat_peek_pointer(node->rb_right);

		if (lockstat_peek_pointer(vma->vm_mm) == mm)
			return true;
		if (right && depth < MAX_TREE_DEPTH)
			later[depth++] = right;
		node = lockstat_peek_pointer(node->rb_left);
		if (!node && depth)
			node = later[--depth];
	}
	return false;
}

/*
 * @claimed_id is from the program's memory. It may be garbage, or of another pid namespace, so it
 * counts only for a task that has the lock in its memory.
 */
struct task_struct *lockstat_futex_holder(const struct lockstat_user_lock *lock,
					  struct task_struct *waiter, u32 claimed_id)
{
	struct pid_namespace *ns = task_active_pid_ns(waiter);
	struct task_struct *holder;
	struct mm_struct *mm;

	if (!ns || !claimed_id || claimed_id > PID_MAX_LIMIT)
		return NULL;
	holder = pid_task(find_pid_ns(claimed_id, ns), PIDTYPE_PID);
	mm = holder && !(holder->flags & PF_KTHREAD) ? READ_ONCE(holder->mm) : NULL;
	if (!mm)
		return NULL;
	return mm == waiter->mm || (lock->inode && is_mapped_by(lock->inode, mm)) ? holder : NULL;
}
