// SPDX-License-Identifier: GPL-2.0
/*
 * Telling an unlock from its stack.
 *
 * A waiter is also woken by signals, by timers, by another waiter that gives up, and by
 * whatever it was about to sleep for. Nothing in the event tells those from a release, and
 * the lock may have been taken again by then. But only a release comes through one of the
 * kernel's unlock functions. A kernel that renames one loses a name, and gets no wrong one.
 */
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/string.h>

#include "arch/generation.h"
#include "source/unlocks.h"

/* From the handler to the caller of any unlock, with some to spare. */
#define LOOKED_AT_FRAMES 14
#define MEMORY_BITS 11

#define TYPE(name) BIT(LOCKSTAT_TYPE_##name)
#define RT_LOCKS (TYPE(RT_MUTEX) | TYPE(RWLOCK_RT_READ) | TYPE(RWLOCK_RT_WRITE))
#define MUTEXES (TYPE(MUTEX) | TYPE(RT_MUTEX))
#define RWSEMS (TYPE(RWSEM_READ) | TYPE(RWSEM_WRITE) | RT_LOCKS)
#define PERCPU_RWSEMS (TYPE(PERCPU_RWSEM_READ) | TYPE(PERCPU_RWSEM_WRITE))

/* The outermost one in a stack decides. */
static const struct function {
	const char *name;
	u32 types; /* whose waiters it may wake */
	enum lockstat_unlocker unlocker;
} functions[] = {
	{ "" },
	{ "__mutex_unlock_slowpath", MUTEXES, LOCKSTAT_SOLE_HOLDER },
	{ "mutex_unlock", MUTEXES, LOCKSTAT_SOLE_HOLDER },
	{ "ww_mutex_unlock", MUTEXES, LOCKSTAT_SOLE_HOLDER },
	{ "rt_mutex_slowunlock", RT_LOCKS, LOCKSTAT_SOLE_HOLDER },
	{ "rt_mutex_unlock", RT_LOCKS, LOCKSTAT_SOLE_HOLDER },
	{ "rt_spin_unlock", RT_LOCKS, LOCKSTAT_SOLE_HOLDER },
	{ "rt_write_unlock", RT_LOCKS, LOCKSTAT_SOLE_HOLDER },
	{ "rt_read_unlock", RT_LOCKS, LOCKSTAT_READER },
	{ "__rwbase_read_unlock", RT_LOCKS, LOCKSTAT_READER },
	{ "rwsem_wake", RWSEMS, LOCKSTAT_READER_OR_WRITER },
	{ "rwsem_downgrade_wake", RWSEMS, LOCKSTAT_SOLE_HOLDER },
	{ "downgrade_write", RWSEMS, LOCKSTAT_SOLE_HOLDER },
	{ "__up_write", RWSEMS, LOCKSTAT_SOLE_HOLDER },
	{ "up_write", RWSEMS, LOCKSTAT_SOLE_HOLDER },
	{ "__up_read", RWSEMS, LOCKSTAT_READER },
	{ "up_read", RWSEMS, LOCKSTAT_READER },
	{ "up", TYPE(SEMAPHORE), LOCKSTAT_SOLE_HOLDER },
	{ "percpu_up_write", PERCPU_RWSEMS, LOCKSTAT_SOLE_HOLDER },
	{ "__percpu_up_read", PERCPU_RWSEMS, LOCKSTAT_READER },
	{ "rcuwait_wake_up", TYPE(PERCPU_RWSEM_WRITE), LOCKSTAT_READER },
	{ "locks_unlink_lock_ctx", TYPE(FILE_LOCK), LOCKSTAT_SOLE_HOLDER },
	{ "locks_delete_lock_ctx", TYPE(FILE_LOCK), LOCKSTAT_SOLE_HOLDER },
	{ "flock_lock_inode", TYPE(FILE_LOCK), LOCKSTAT_SOLE_HOLDER },
	{ "posix_lock_inode", TYPE(FILE_LOCK), LOCKSTAT_SOLE_HOLDER },

	/* A reader that is turned away wakes the writer as one that leaves does. */
	{ "__percpu_down_read", PERCPU_RWSEMS, LOCKSTAT_BYSTANDER },
	/* Whoever thaws a filesystem has not held it. Before 5.7 its lock waits as an rwsem. */
	{ "sb_freeze_unlock", PERCPU_RWSEMS | RWSEMS, LOCKSTAT_BYSTANDER },
	{ "thaw_super_locked", PERCPU_RWSEMS | RWSEMS, LOCKSTAT_BYSTANDER },
	{ "thaw_super", PERCPU_RWSEMS | RWSEMS, LOCKSTAT_BYSTANDER },
};

/* Return addresses in the kernel's own text, which never changes hands. Each is a single word. */
union memory {
	struct {
		lockstat_frame_t frame;
		u32 function;
	};
	u64 word;
};

static union memory memories[1 << MEMORY_BITS];

/* The kernel's symbol table can be read in any context, but that takes microseconds. */
static noinline u32 look_up(unsigned long address)
{
	char name[KSYM_SYMBOL_LEN];
	u32 i;

	/* A call that ends a function returns to the first byte of the next one. */
	sprint_symbol_no_offset(name, address - 1);
	/* The compiler gives its clones and fragments of a function a suffix. */
	name[strcspn(name, ".")] = '\0';
	for (i = 1; i < ARRAY_SIZE(functions); i++)
		if (!strcmp(name, functions[i].name))
			return i;
	return 0;
}

static const struct function *function_at(lockstat_frame_t frame)
{
	union memory *place = &memories[hash_32(frame, MEMORY_BITS)];
	union memory memory = { .word = READ_ONCE(place->word) };

	if (lockstat_generation(lockstat_frame_address(frame)))
		return functions;
	if (memory.frame != frame) {
		memory.frame = frame;
		memory.function = look_up(lockstat_frame_address(frame));
		WRITE_ONCE(place->word, memory.word);
	}
	return &functions[memory.function];
}

/**
 * lockstat_find_unlock() - find out whether a stack is in the unlock of a sleeping lock
 * @frames: the stack, of LOCKSTAT_MAX_FRAMES
 * @type: in which the lock is waited for
 * @outermost: gets the number of the last frame that belongs to the unlock
 *
 * Return: who lets go there.
 */
enum lockstat_unlocker lockstat_find_unlock(const lockstat_frame_t *frames, enum lockstat_type type,
					    unsigned int *outermost)
{
	enum lockstat_unlocker unlocker = LOCKSTAT_NO_UNLOCKER;
	unsigned int i;

	for (i = 0; i < LOOKED_AT_FRAMES && frames[i]; i++) {
		const struct function *function = function_at(frames[i]);

		if (!(function->types & BIT(type)))
			continue;
		unlocker = function->unlocker;
		*outermost = i;
	}
	return unlocker;
}

size_t lockstat_unlocks_bytes(void)
{
	return sizeof(memories);
}
