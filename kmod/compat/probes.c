// SPDX-License-Identifier: GPL-2.0
/* Never linked: Kbuild.include compiles one section at a time, and compat.h uses the answers. */
#include <linux/types.h>

#ifdef PROBE_VM_FLAGS_CLEAR
#include <linux/mm.h>
void probe(struct vm_area_struct *vma)
{
	vm_flags_clear(vma, VM_MAYWRITE);
}
#endif

#ifdef PROBE_PV_OPS_LOCK
#include <linux/spinlock.h>
void *probe = &pv_ops_lock;
#endif
