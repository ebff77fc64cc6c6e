/* SPDX-License-Identifier: GPL-2.0 */
/* NMIs for interrupts.c. Only on x86 can a module send one, and elsewhere no test asks for it. */
#ifndef KNOWN_WAITS_NMI_H
#define KNOWN_WAITS_NMI_H

/* Returns whether the NMI was ours. */
static __maybe_unused bool on_nmi(void);

#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	return on_nmi() ? NMI_HANDLED : NMI_DONE;
}

#define send_nmi(cpu) apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR)
#define catch_nmis() register_nmi_handler(NMI_LOCAL, handle_nmi, 0, KBUILD_MODNAME)
#define release_nmis() unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME)
#else
#define send_nmi(cpu) WARN_ON(1)
#define catch_nmis() 0
#define release_nmis() ((void)0)
#endif

#endif
