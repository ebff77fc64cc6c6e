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

/* The ways through a lock's slow path that raise no event. */
static const struct description tracepoint_gaps[LOCKSTAT_NR_LOCK_TYPES] = {
	[LOCKSTAT_TYPE_SPINLOCK] = { "first_waiter",
				     "the first waiter is not seen, unless spinlocks are paravirtual" },
	[LOCKSTAT_TYPE_RWLOCK_READ] = { "in_interrupt",
					"a reader in an interrupt, or with softirqs off, is not seen" },
	[LOCKSTAT_TYPE_RWSEM_WRITE] = { "optimistic_spin",
					"a writer is not seen while it spins before queueing" },
	[LOCKSTAT_TYPE_PERCPU_RWSEM_WRITE] = { "behind_readers",
					       "newer kernels hide a writer that waits only for readers" },
};

static const struct description probe_gaps[LOCKSTAT_NR_LOCK_TYPES] = {
	[LOCKSTAT_TYPE_PERCPU_RWSEM_WRITE] = { "behind_readers",
					       "a writer is not seen while it waits for readers" },
};

static const struct source {
	enum lockstat_source id;
	const char *name;
	const struct description *gaps;
} sources[] = {
	{ LOCKSTAT_SOURCE_TRACEPOINTS, "tracepoints", tracepoint_gaps },
	{ LOCKSTAT_SOURCE_PROBES, "probes", probe_gaps },
};

static const struct description coverages[] = {
	[LOCKSTAT_COVERED] = { "covered", "covered" },
	[LOCKSTAT_NOT_IN_KERNEL] = { "not_in_kernel", "this kernel has no such lock" },
	[LOCKSTAT_HIDDEN_BY_HYPERVISOR] = { "hidden_by_hypervisor",
					    "under this hypervisor the kernel spins without queueing" },
	[LOCKSTAT_SLOW_PATH_MISSING] = { "slow_path_missing",
					 "this kernel has no slow path function to probe" },
	[LOCKSTAT_SLOW_PATH_TAKEN] = { "slow_path_taken",
				       "a live patch or another tracer holds the slow path" },
};

static const struct description losses[LOCKSTAT_NR_LOSSES] = {
	[LOCKSTAT_LOSS_NO_SLOT] = { "no_slot", "no memory came in time for so many waiters" },
	[LOCKSTAT_LOSS_NO_END] = { "no_end", "the kernel reported no end" },
	[LOCKSTAT_LOSS_REENTERED] = { "reentered", "interrupts nested too deeply" },
	[LOCKSTAT_LOSS_MISSED_PROBE] = { "missed_probe", "a probe did not fire" },
	[LOCKSTAT_LOSS_32_BIT] = { "in_32_bit", "the user locks of 32-bit programs are not seen" },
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

const char *coverage_name(unsigned int coverage)
{
	return coverage < ARRAY_SIZE(coverages) ? coverages[coverage].name : "hidden";
}

const char *coverage_reason(unsigned int coverage)
{
	return coverage < ARRAY_SIZE(coverages) ? coverages[coverage].reason :
						  "the kernel does not report them";
}

bool coverage_is_blind(unsigned int coverage)
{
	return coverage != LOCKSTAT_COVERED && coverage != LOCKSTAT_NOT_IN_KERNEL;
}

void coverage_add(u8 *span, const u8 *part)
{
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (coverage_is_blind(part[type]))
			span[type] = part[type];
	}
}

static const struct source *source_of(const struct lockstat_info *info)
{
	const struct source *source = &sources[ARRAY_SIZE(sources) - 1];

	while (source > sources && source->id != info->source)
		source--;
	return source;
}

const char *source_name(const struct lockstat_info *info)
{
	return source_of(info)->name;
}

const struct description *coverage_gap(const struct lockstat_info *info, unsigned int type)
{
	const struct description *gap = &source_of(info)->gaps[type];

	return info->coverage[type] == LOCKSTAT_COVERED && gap->name ? gap : NULL;
}

bool type_spin_is_lower_bound(const struct lockstat_info *info, unsigned int type)
{
	const struct kind *kind = kind_of(type);

	if (kind && kind->spinning == SPINS_MARKED)
		return info->source != LOCKSTAT_SOURCE_TRACEPOINTS;
	return !kind || kind->spinning == SPINS_UNMARKED;
}

const char *loss_name(enum lockstat_loss loss)
{
	return losses[loss].name;
}

const char *loss_reason(enum lockstat_loss loss)
{
	return losses[loss].reason;
}
