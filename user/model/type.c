// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/type.h"
#include "util/list.h"

#define USER "user"

/* How much of a wait burns a CPU, and whether the module can tell. */
enum spinning {
	SPINS_ALWAYS,
	SPINS_NEVER,
	SPINS_MARKED, /* the tracepoints mark where it stops, but the probes do not */
	SPINS_UNMARKED,
};

/* In the order of their types. A kind with two modes has two types, the reader's first. */
static const struct kind {
	enum lockstat_type first;
	enum spinning spinning;
	const char *name;
	const char *structs; /* those whose address is in the kernel's event */
	const char *modes[2];
	const char *aliases[2]; /* perf's */
} kinds[] = {
	{ LOCKSTAT_TYPE_SPINLOCK, SPINS_ALWAYS, "spinlock", "qspinlock", {}, {} },
	{ LOCKSTAT_TYPE_RWLOCK_READ,
	  SPINS_ALWAYS,
	  "rwlock",
	  "qrwlock",
	  { "rwlock:R", "rwlock:W" },
	  {} },
	{ LOCKSTAT_TYPE_RWSEM_READ,
	  SPINS_UNMARKED,
	  "rwsem",
	  "rw_semaphore",
	  { "rwsem:R", "rwsem:W" },
	  {} },
	{ LOCKSTAT_TYPE_MUTEX, SPINS_MARKED, "mutex", "mutex", {}, { "mutex-spin", "mutex:spin" } },
	{ LOCKSTAT_TYPE_RT_MUTEX,
	  SPINS_UNMARKED,
	  "rt-mutex",
	  "rt_mutex_base rt_mutex",
	  {},
	  { "rtmutex" } },
	{ LOCKSTAT_TYPE_RWLOCK_RT_READ, SPINS_UNMARKED, "rwlock-rt", "rwbase_rt",
	  .modes = { "rwlock-rt:R", "rwlock-rt:W" } },
	{ LOCKSTAT_TYPE_PERCPU_RWSEM_READ, SPINS_NEVER, "pcpu-sem", "percpu_rw_semaphore",
	  .modes = { "pcpu-sem:R", "pcpu-sem:W" }, .aliases = { "percpu-rwsem" } },
	{ LOCKSTAT_TYPE_SEMAPHORE, SPINS_NEVER, "semaphore", "semaphore", {}, {} },
	{ LOCKSTAT_TYPE_PTHREAD_MUTEX, SPINS_NEVER, "pthread-mutex", .aliases = { USER } },
	{ LOCKSTAT_TYPE_PTHREAD_RWLOCK, SPINS_NEVER, "pthread-rwlock", .aliases = { USER } },
	{ LOCKSTAT_TYPE_MALLOC, SPINS_NEVER, "malloc", .aliases = { USER } },
	{ LOCKSTAT_TYPE_POSIX_SEM, SPINS_NEVER, "posix-sem", .aliases = { USER } },
	{ LOCKSTAT_TYPE_FILE_LOCK, SPINS_NEVER, "file-lock", .aliases = { USER } },
	{ LOCKSTAT_TYPE_FUTEX, SPINS_NEVER, "futex", .aliases = { USER } },
	{ LOCKSTAT_TYPE_CONDVAR, SPINS_NEVER, .name = "condvar" },
};

/* NULL if it is no lock's type. */
static const struct kind *kind_of(unsigned int type)
{
	const struct kind *kind = &kinds[ARRAY_SIZE(kinds) - 1];

	while (kind->first > type)
		kind--;
	return type < TYPE_MIXED && (KERNEL_TYPES | USER_TYPES) & BIT(type) ? kind : NULL;
}

const char *type_name(unsigned int type)
{
	const struct kind *kind = kind_of(type);

	return kind ? kind->modes[type - kind->first] ?: kind->name : "unknown";
}

const char *type_kind_name(unsigned int type)
{
	return kind_of(type) ? kind_of(type)->name : "unknown";
}

const char *type_structs(unsigned int type)
{
	return kind_of(type) ? kind_of(type)->structs : NULL;
}

unsigned int type_kind(unsigned int type)
{
	return kind_of(type) ? kind_of(type)->first : type;
}

u32 spinning_types(void)
{
	u32 set = 0;

	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++)
		set |= kind_of(type)->spinning == SPINS_ALWAYS ? BIT(type) : 0;
	return set;
}

const char *type_kind_names(void)
{
	const char *text = "";

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		text = with_element(text, kinds[i].name);
	return with_element(text, USER);
}

u32 types_from_name(const char *name)
{
	u32 set = 0;

	for_each_type(type, KERNEL_TYPES | USER_TYPES) {
		const struct kind *kind = kind_of(type);
		const char *const names[] = { type_name(type), kind->name, kind->aliases[0],
					      kind->aliases[1] };

		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			set |= names[i] && !strcasecmp(name, names[i]) ? BIT(type) : 0;
	}
	return set;
}

unsigned int type_from_name(const char *name)
{
	return next_type(types_from_name(name), 0);
}

bool type_spin_is_lower_bound(const struct lockstat_info *info, unsigned int type)
{
	const struct kind *kind = kind_of(type);

	if (kind && kind->spinning == SPINS_MARKED)
		return info->source != LOCKSTAT_SOURCE_TRACEPOINTS;
	return !kind || kind->spinning == SPINS_UNMARKED;
}
