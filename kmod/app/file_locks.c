// SPDX-License-Identifier: GPL-2.0
/* flock, POSIX and OFD locks. The lists are read without their spinlock, so each step is a peek. */
#include <linux/fdtable.h>
#include <linux/fs.h>

#include "app/user_lock.h"
#include "key/task.h"
#include "object/peek.h"

#define MAX_LOCKS 256
#define MAX_FDS 1024

#define peek_lock(lock, name) lockstat_peek_number((lock)->file_lock_member(name))
#define peek_lock_pointer(lock, name) lockstat_peek_pointer((lock)->file_lock_member(name))

/* What a request asks for. */
struct claim {
	const struct file *file;
	const struct inode *inode;
	const void *owner; /* whose own locks are not in its way */
	short type;
	loff_t start, end;
};

/* A large table is in vmalloc()'s memory. Returns how many it has room for. */
static unsigned int files_of(const struct task_struct *task, const struct file *const **all)
{
	const struct files_struct *files = READ_ONCE(task->files);
	const struct fdtable *table = lockstat_peek_pointer(files->fdt);
	unsigned int count = lockstat_peek_number(table->max_fds);

	*all = lockstat_peek_pointer(table->fd);
	smp_rmb(); /* those were read before the task let go of them */
	return files && READ_ONCE(task->files) == files ? count : 0;
}

static const struct file *file_at(const struct file *const *place)
{
	unsigned long word;

	return read_word_nofault(&word, place) ? (const struct file *)word : NULL;
}

static bool has_open(const struct task_struct *task, const struct file *file)
{
	const struct file *const *all;
	unsigned int count = min_t(unsigned int, files_of(task, &all), MAX_FDS);

	while (count--)
		if (file_at(all + count) == file)
			return true;
	return false;
}

/* One that cannot be read is taken to be for the whole file. */
static void read_range(struct claim *claim, const struct lockstat_view *view, unsigned long address)
{
	union {
		unsigned long words[sizeof(struct flock) / sizeof(long)];
		struct flock range;
	} copy;

	if (!IS_ALIGNED(address, sizeof(long)) ||
	    lockstat_view_copy(view, copy.words, address, ARRAY_SIZE(copy.words)) <
		    ARRAY_SIZE(copy.words))
		return;

	claim->type = copy.range.l_type;
	claim->start = copy.range.l_start;
	if (copy.range.l_whence == SEEK_CUR)
		claim->start += lockstat_peek_number(claim->file->f_pos);
	if (copy.range.l_whence == SEEK_END)
		claim->start += lockstat_peek_number(claim->inode->i_size);
	if (copy.range.l_len > 0)
		claim->end = claim->start + copy.range.l_len - 1;
	if (copy.range.l_len < 0) {
		claim->end = claim->start - 1;
		claim->start += copy.range.l_len;
	}
}

static bool read_claim(struct claim *claim, const struct lockstat_view *view,
		       const struct lockstat_request *request)
{
	const struct file *const *all;
	unsigned int count = files_of(view->task, &all);

	*claim = (struct claim){ .type = F_WRLCK, .end = OFFSET_MAX };
	if (request->fd < count)
		claim->file = file_at(all + array_index_nospec(request->fd, count));
	claim->inode = lockstat_peek_pointer(claim->file->f_inode);
	claim->owner = request->operation == F_SETLKW ? (void *)view->task->files : claim->file;
	if (request->operation)
		read_range(claim, view, request->range);
	else if (request->value == LOCK_SH)
		claim->type = F_RDLCK;
	return claim->inode;
}

/* Returns false if another thread has closed the file. */
bool lockstat_file_lock_find(struct lockstat_user_lock *lock, const struct lockstat_view *view,
			     const struct lockstat_request *request,
			     struct lockstat_catalog *catalog)
{
	struct lockstat_sketch sketch;
	struct claim claim;

	lockstat_sketch_init(&sketch);
	if (!read_claim(&claim, view, request) || !lockstat_sketch_open_file(&sketch, claim.file))
		return false;

	*lock = (struct lockstat_user_lock){
		.address = lockstat_peek_number(claim.inode->i_ino) ?: 1,
		.object = lockstat_sketch_id(&sketch),
		.inode = claim.inode,
		/* flock() has locks of its own. */
		.start = request->operation ? claim.start : -1,
	};
	if (catalog && !lockstat_catalog_has(catalog, lock->object))
		lockstat_catalog_add(catalog, lock->object, &sketch, view->task);
	return true;
}

static bool is_in_the_way(const struct file_lock *held, const struct claim *claim)
{
	return peek_lock_pointer(held, owner) != claim->owner &&
	       (peek_lock(held, type) == F_WRLCK || claim->type == F_WRLCK) &&
	       lockstat_peek_number(held->fl_start) <= claim->end &&
	       lockstat_peek_number(held->fl_end) >= claim->start;
}

static const struct file_lock *find_obstacle(const struct claim *claim, bool is_flock)
{
	const struct file_lock_context *context = lockstat_peek_pointer(claim->inode->i_flctx);
	const struct list_head *head = is_flock ? &context->flc_flock : &context->flc_posix;
	const struct list_head *at = lockstat_peek_pointer(head->next);
	unsigned int steps;

	for (steps = 0; at && at != head && steps < MAX_LOCKS; steps++) {
		const struct file_lock *held =
			list_entry(at, struct file_lock, file_lock_member(list));
		const struct file *file = peek_lock_pointer(held, file);

		/* It has left the list. */
		if (lockstat_peek_pointer(file->f_inode) != claim->inode)
			break;
		if (is_in_the_way(held, claim))
			return held;
		at = lockstat_peek_pointer(at->next);
	}
	return NULL;
}

/**
 * lockstat_file_lock_holder() - find the process whose lock a request waits for
 * @view: of the waiter
 * @request: what it asks for
 * @heir: NULL, or what lockstat_file_lock_find_heir() last found. It gets the file to search for if
 *	whoever took the lock has left it to others, as flock(1) does to a shell.
 *
 * Return: its leader, or NULL.
 */
struct task_struct *lockstat_file_lock_holder(const struct lockstat_view *view,
					      const struct lockstat_request *request,
					      struct lockstat_heir *heir)
{
	const struct file_lock *held;
	struct task_struct *taker;
	const struct file *file;
	struct claim claim;

	held = read_claim(&claim, view, request) ? find_obstacle(&claim, !request->operation) :
						   NULL;
	if (!held)
		return NULL;

	file = peek_lock_pointer(held, file);
	taker = lockstat_find_task(peek_lock(held, pid));
	if (peek_lock_pointer(held, owner) != file)
		return taker && READ_ONCE(taker->files) == peek_lock_pointer(held, owner) ? taker :
											    NULL;
	if (taker && has_open(taker, file))
		return taker;
	if (heir && heir->file != file)
		*heir = (struct lockstat_heir){ file, LOCKSTAT_TASK_UNKNOWN };
	return heir && heir->pid > 0 ? lockstat_find_task(heir->pid) : NULL;
}

/* The oldest process that has the file. That takes too long for interrupts to be off. */
void lockstat_file_lock_find_heir(struct lockstat_heir *heir)
{
	struct task_struct *process;

	heir->pid = 0;
	for_each_process(process) {
		if (has_open(process, heir->file)) {
			heir->pid = process->pid;
			return;
		}
	}
}

/* Such a task wakes those that queued behind it, without having had the lock. */
bool lockstat_asks_for_file_lock(const struct lockstat_view *view)
{
	struct lockstat_request request;
	struct claim claim;

	return lockstat_request_of(&request, view->task) &&
	       request.occasion == LOCKSTAT_AT_FILE_LOCK_WAIT &&
	       read_claim(&claim, view, &request) && claim.type != F_UNLCK;
}
