// SPDX-License-Identifier: GPL-2.0
#include "model/coverage.h"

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

const char *loss_name(enum lockstat_loss loss)
{
	return losses[loss].name;
}

const char *loss_reason(enum lockstat_loss loss)
{
	return losses[loss].reason;
}
