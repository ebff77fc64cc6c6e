/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_KEY_ADDRESS_H
#define LOCKSTAT_KEY_ADDRESS_H

#include <uapi/lockstat.h>

/* How the opener of a file sees the kernel. Fixed at open. */
struct lockstat_opener {
	struct pid_namespace *pid_ns;
	bool addresses_hidden;
	bool paths_hidden;
	bool programs_hidden;
};

void lockstat_address_init(void);
bool lockstat_addresses_hidden(void);
bool lockstat_paths_hidden(void);
bool lockstat_programs_hidden(void);
u64 lockstat_address_export(const struct lockstat_opener *opener, unsigned long address);
unsigned long lockstat_address_import(const struct lockstat_opener *opener, u64 id);

#endif
