// SPDX-License-Identifier: GPL-2.0
/* Facts about the running kernel that it does not export, worked out from some that it does. */
#include <linux/kvm_para.h>
#include <linux/percpu.h>
#include <linux/spinlock.h>
#include <asm/hypervisor.h>

#include "arch/machine.h"
#include "compat/compat.h"

/* The probes see a spinlock however it spins. */
#ifdef HAVE_CONTENTION_TRACEPOINTS

static bool guest_chose_queueing(void)
{
#ifdef CONFIG_PARAVIRT_SPINLOCKS
	/* Both are the same empty function until paravirtual spinlocks are set up. */
	if ((void *)pv_ops_lock.wait != (void *)pv_ops_lock.kick)
		return true;
	if (kvm_para_available() && kvm_para_has_hint(KVM_HINTS_REALTIME))
		return true;
	return hypervisor_is_type(X86_HYPER_XEN_PV) || hypervisor_is_type(X86_HYPER_XEN_HVM);
#else
	return false;
#endif
}

bool lockstat_spinlocks_queue(void)
{
	return !IS_ENABLED(CONFIG_PARAVIRT) || !boot_cpu_has(X86_FEATURE_HYPERVISOR) ||
	       guest_chose_queueing();
}

#endif

/* Modules' per-CPU variables follow the kernel's own, so this lies past all of those. */
static DEFINE_PER_CPU(char, past_static_percpu);

bool lockstat_percpu_find(unsigned long address, unsigned int *cpu, unsigned long *symbol)
{
	unsigned long end = (__force unsigned long)&past_static_percpu;
	unsigned long early = (__force unsigned long)&this_cpu_off;
	/* The section is linked at zero, or among kernel data with this_cpu_off at its head. */
	unsigned long start = early < __START_KERNEL_map ? 0 : early & PAGE_MASK;
	unsigned int candidate;

	for_each_possible_cpu(candidate) {
		unsigned long linked = address - per_cpu_offset(candidate);

		if (linked >= start && linked < end) {
			*cpu = candidate;
			*symbol = linked;
			return true;
		}
	}
	return false;
}
