/* SPDX-License-Identifier: GPL-2.0 */
/* Modules may not call kallsyms_lookup(), but its answer can be read from sprint_symbol()'s. */
#ifndef LOCKSTAT_COMPAT_SYMBOLS_H
#define LOCKSTAT_COMPAT_SYMBOLS_H

#include <linux/kallsyms.h>
#include <linux/kernel.h>
#include <linux/string.h>

struct symbol_place {
	unsigned long offset;
	unsigned long size;
	const char *module; /* in the caller's buffer; empty for the kernel's own */
};

/* Whether a symbol lies at @address. If so, @name, of KSYM_SYMBOL_LEN bytes, has its name. */
static inline bool symbol_at(unsigned long address, char *name, struct symbol_place *place)
{
	char *rest = name;

	/* "name+0x1f/0x80 [module]" */
	sprint_symbol(name, address);
	strsep(&rest, "+");
	if (!rest || sscanf(rest, "%lx/%lx", &place->offset, &place->size) != 2)
		return false;

	strsep(&rest, "[");
	place->module = rest ? strsep(&rest, "]") : "";
	return true;
}

#endif
