// SPDX-License-Identifier: GPL-2.0
/* The event source of kernels without the contention tracepoints: it wraps the lock slow paths. */
#include <linux/percpu-rwsem.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include "compat/compat.h"
#include "compat/symbols.h"
#include "source/source.h"
#include "source/wrapper.h"

#ifndef HAVE_CONTENTION_TRACEPOINTS

/* Many times the size of the locking code, and far quicker to search than the whole kernel. */
#define SEARCH_RADIUS SZ_256K

/**
 * struct probe - a slow path that we look for
 * @path: its address is 0 if this kernel does not have it
 * @name: must match exactly, since a clone made by the compiler may take other arguments
 * @other_name: what older kernels, or other configurations, call it
 * @optional: a kernel without it has no waits that would go that way
 */
struct probe {
	struct lockstat_slow_path path;
	const char *name;
	const char *other_name;
	bool optional;
};

#define PROBE_SIDES(writer, reader, returns, ...)                                                \
	{                                                                                        \
		.path.type = LOCKSTAT_TYPE_##writer, .path.reader_type = LOCKSTAT_TYPE_##reader, \
		.path.outcome = LOCKSTAT_RETURNS_##returns, .name = __VA_ARGS__                  \
	}
#define PROBE(type, ...) PROBE_SIDES(type, type, __VA_ARGS__)
#define PROBE_WHOLE_RT_LOCK(returns, name) \
	PROBE(RT_MUTEX, returns, name, .optional = true, .path.is_whole_rt_lock = true)

static struct probe probes[] = {
	PROBE(SPINLOCK, NOTHING, "native_queued_spin_lock_slowpath", "queued_spin_lock_slowpath"),
	PROBE(SPINLOCK, NOTHING, "__pv_queued_spin_lock_slowpath",
	      .optional = !IS_ENABLED(CONFIG_PARAVIRT_SPINLOCKS)),
	PROBE(RWLOCK_READ, NOTHING, "queued_read_lock_slowpath"),
	PROBE(RWLOCK_WRITE, NOTHING, "queued_write_lock_slowpath"),
	PROBE(MUTEX, NOTHING, "__mutex_lock_slowpath"),
	PROBE(MUTEX, ERRNO, "__mutex_lock_killable_slowpath"),
	PROBE(MUTEX, ERRNO, "__mutex_lock_interruptible_slowpath"),
	PROBE(MUTEX, ERRNO, "__ww_mutex_lock_slowpath"),
	PROBE(MUTEX, ERRNO, "__ww_mutex_lock_interruptible_slowpath"),
	PROBE(RWSEM_READ, POINTER, "rwsem_down_read_slowpath", "rwsem_down_read_failed"),
	PROBE(RWSEM_READ, POINTER, "rwsem_down_read_failed_killable", .optional = true),
	PROBE(RWSEM_WRITE, POINTER, "rwsem_down_write_slowpath", "rwsem_down_write_failed"),
	PROBE(RWSEM_WRITE, POINTER, "rwsem_down_write_failed_killable", .optional = true),
	/* That clone lacks only constant arguments, and the lock is not one. */
	PROBE(RT_MUTEX, ERRNO, "rt_mutex_slowlock", "rt_mutex_slowlock.constprop.0",
	      .optional = true),
	PROBE_WHOLE_RT_LOCK(NOTHING, "rt_mutex_lock"),
	PROBE_WHOLE_RT_LOCK(ERRNO, "rt_mutex_lock_killable"),
	PROBE_WHOLE_RT_LOCK(ERRNO, "rt_mutex_lock_interruptible"),
	PROBE(SEMAPHORE, NOTHING, "__down"),
	PROBE(SEMAPHORE, ERRNO, "__down_killable"),
	PROBE(SEMAPHORE, ERRNO, "__down_interruptible"),
	PROBE(SEMAPHORE, ERRNO, "__down_timeout"),
	PROBE_SIDES(PERCPU_RWSEM_WRITE, PERCPU_RWSEM_READ, NOTHING, "percpu_rwsem_wait"),
};

#define for_each_probe(probe) for (probe = probes; probe < probes + ARRAY_SIZE(probes); probe++)

/* Masks of types. One bad path turns its whole type off: part of a count would pass for all. */
static u32 missing_types __ro_after_init;
static u32 taken_types; /* at the last attach */

static u32 types_of(const struct probe *probe)
{
	return BIT(probe->path.type) | BIT(probe->path.reader_type);
}

static bool is_called(const struct probe *probe, const char *name)
{
	return !strcmp(name, probe->name) ||
	       (probe->other_name && !strcmp(name, probe->other_name));
}

/* Modules cannot look a name up, but they can ask what lies at an address, and how long it is. */
static void find_slow_paths_near(const void *neighbour)
{
	unsigned long address = (unsigned long)neighbour - SEARCH_RADIUS;
	char name[KSYM_SYMBOL_LEN];

	while (address < (unsigned long)neighbour + SEARCH_RADIUS) {
		struct symbol_place place;
		struct probe *probe;

		if (!symbol_at(address, name, &place) || place.offset >= place.size) {
			address += SZ_256;
			continue;
		}
		for_each_probe(probe)
			if (is_called(probe, name))
				probe->path.address = address - place.offset;
		address += place.size - place.offset;
	}
}

/*
 * Since 5.15 the compiler may leave nothing of an rt-mutex's slow path that ftrace can hook. The
 * lock functions themselves are wrapped only then.
 */
static void choose_rt_mutex_paths(void)
{
	bool has_slow_path = false;
	struct probe *probe;

	for_each_probe(probe) {
		if (probe->path.type != LOCKSTAT_TYPE_RT_MUTEX)
			continue;
		if (!probe->path.is_whole_rt_lock)
			has_slow_path = probe->path.address;
		else if (has_slow_path)
			probe->path.address = 0;
	}
}

static int probes_init(void)
{
	u32 found_types = 0;
	struct probe *probe;

	/* The locking code is in two places: among ordinary text, and with the scheduler's. */
	find_slow_paths_near(__percpu_init_rwsem);
	find_slow_paths_near(schedule);
	choose_rt_mutex_paths();

	for_each_probe(probe) {
		if (probe->path.address && !lockstat_wrapper_add(&probe->path))
			found_types |= types_of(probe);
		else if (probe->path.address || !probe->optional)
			missing_types |= types_of(probe);
	}
	missing_types |= ~found_types;
	return 0;
}

/* Wraps every path of @types. */
static int wrap(u32 types)
{
	struct probe *probe;
	int ret;

	lockstat_wrapper_clear();
	for_each_probe(probe) {
		if (!probe->path.address || !(types_of(probe) & types))
			continue;
		ret = lockstat_wrapper_add(&probe->path);
		if (ret)
			return ret;
	}
	return lockstat_wrapper_attach();
}

/* ftrace does not say which path it refused, so each type is tried alone. */
static u32 find_taken_types(void)
{
	unsigned long candidates = ~missing_types;
	unsigned int type;
	u32 taken = 0;

	for_each_set_bit(type, &candidates, LOCKSTAT_NR_LOCK_TYPES) {
		if (wrap(BIT(type)))
			taken |= BIT(type);
		else
			lockstat_wrapper_detach();
	}
	return taken;
}

static int probes_attach(void)
{
	int ret = wrap(~missing_types);
	u32 taken = 0;

	if (ret == -EBUSY) {
		taken = find_taken_types();
		ret = wrap(~(missing_types | taken));
	}
	WRITE_ONCE(taken_types, taken);
	if (!ret)
		lockstat_wrapper_enable();
	else if (ret == -ENODEV)
		pr_err("ftrace can hook no lock slow path; is kernel.ftrace_enabled 0?\n");
	return ret;
}

static enum lockstat_coverage probes_coverage(enum lockstat_type type)
{
	if (missing_types & BIT(type))
		return LOCKSTAT_SLOW_PATH_MISSING;
	return READ_ONCE(taken_types) & BIT(type) ? LOCKSTAT_SLOW_PATH_TAKEN : LOCKSTAT_COVERED;
}

const struct lockstat_event_source lockstat_contention_source = {
	.id = LOCKSTAT_SOURCE_PROBES,
	.types = LOCKSTAT_KERNEL_TYPES,
	.coverage = probes_coverage,
	.attach = probes_attach,
	.detach = lockstat_wrapper_detach,
	.init = probes_init,
	.exit = lockstat_wrapper_drain,
	.take_missed = lockstat_wrapper_take_missed,
};

#endif
