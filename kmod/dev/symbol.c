// SPDX-License-Identifier: GPL-2.0
/* Naming a kernel address for user space. */
#include <linux/spinlock.h>

#include "arch/generation.h"
#include "arch/percpu.h"
#include "base/memory.h"
#include "compat/symbols.h"
#include "dev/departed.h"
#include "dev/symbol.h"
#include "key/zones.h"

static void name_module_at(unsigned long address, struct lockstat_symbol *symbol)
{
	struct module *module;

	rcu_read_lock();
	lockstat_for_each_other_module(module) {
		if (within_module(address, module))
			strscpy(symbol->module, module->name, sizeof(symbol->module));
	}
	rcu_read_unlock();
}

/* @symbol has the present name. It was looked up first, so that a change in between is noticed. */
static void name_as_it_was(unsigned long address, struct lockstat_symbol *symbol)
{
	struct lockstat_symbol past = {
		.address = symbol->address,
		.return_address = symbol->return_address,
		.generation = symbol->generation,
	};

	/* Code that the kernel generates, such as BPF's, comes and goes with no generation. */
	if (lockstat_departed_name(address, symbol->generation, &past) || !*symbol->module ||
	    !strcmp(symbol->module, "bpf") || !strncmp(symbol->module, "__builtin__", 11))
		*symbol = past;
}

int lockstat_symbol_name(const struct lockstat_opener *opener, struct lockstat_symbol *symbol)
{
	unsigned long address = lockstat_address_import(opener, symbol->address);
	u32 back = symbol->return_address;
	struct symbol_place place;
	char *text;

	if (back > 1 || symbol->reserved)
		return -EINVAL;

	text = lockstat_alloc(KSYM_SYMBOL_LEN);
	if (!text)
		return -ENOMEM;

	*symbol = (struct lockstat_symbol){
		.address = symbol->address,
		.return_address = back,
		.generation = symbol->generation,
	};
	address -= back;
	if (in_lock_functions(address))
		symbol->flags |= LOCKSTAT_SYMBOL_LOCK_TEXT;
	if (lockstat_is_zone_lock(address))
		symbol->role = LOCKSTAT_ROLE_ZONE_LOCK;
	if (lockstat_percpu_find(address, &symbol->cpu, &address))
		symbol->flags |= LOCKSTAT_SYMBOL_PERCPU;

	/* With no names for a module's variables, some kernels give that of its last function. */
	if (symbol_at(address, text, &place) &&
	    (IS_ENABLED(CONFIG_KALLSYMS_ALL) || place.offset < place.size)) {
		strscpy(symbol->name, text, sizeof(symbol->name));
		strscpy(symbol->module, place.module, sizeof(symbol->module));
		symbol->offset = place.offset;
	} else if (symbol->flags & LOCKSTAT_SYMBOL_PERCPU) {
		/* One that counts from zero gives nothing away. */
		if ((long)address >= 0 || !opener->addresses_hidden)
			symbol->offset = address;
	} else if (!IS_ENABLED(CONFIG_KALLSYMS_ALL) && lockstat_in_module_area(address)) {
		name_module_at(address, symbol);
	}
	if (symbol->generation && lockstat_generation(address))
		name_as_it_was(address, symbol);
	if (*symbol->name)
		symbol->offset += back;

	lockstat_free(text);
	return 0;
}
