/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_CONFIG_H
#define LOCKSTAT_CAPTURE_CONFIG_H

#include <uapi/lockstat.h>

/**
 * struct lockstat_terms - what an event source means for a capture that asks for it
 * @refused_keys: LOCKSTAT_KEY_* bits that its events have no value for
 * @refused_flags: LOCKSTAT_CONFIG_* bits that do not go with it
 * @refuses_types: its events have no lock type to filter by
 * @refuses_locks: nor a lock
 * @replaces_contention: the capture counts its events, and no contention events
 */
struct lockstat_terms {
	u32 refused_keys;
	u32 refused_flags;
	bool refuses_types;
	bool refuses_locks;
	bool replaces_contention;
};

/**
 * struct lockstat_capabilities - what the event sources offer to one configuration
 * @source_flags: the LOCKSTAT_CONFIG_* bits that ask for a source
 * @missing_flags: those whose source this kernel lacks
 * @missing_keys: the keys that only such a source could fill in
 * @terms: of the sources that it asks for, together; the keys of the others are refused
 * @is_standing: the configuration is that of the standing capture
 */
struct lockstat_capabilities {
	u32 source_flags;
	u32 missing_flags;
	u32 missing_keys;
	struct lockstat_terms terms;
	bool is_standing;
};

#define LOCKSTAT_USER_FLAGS (LOCKSTAT_CONFIG_USER_LOCKS | LOCKSTAT_CONFIG_USER_STACKS)
#define LOCKSTAT_ALL_TABLES (LOCKSTAT_MAX_TABLES + LOCKSTAT_MORE_TABLES)

/* Of a struct lockstat_config or lockstat_status. */
#define lockstat_table_config(request, index)                        \
	((index) < LOCKSTAT_MAX_TABLES ? &(request)->tables[index] : \
					 &(request)->more_tables[(index)-LOCKSTAT_MAX_TABLES])

u32 lockstat_config_flags(const struct lockstat_capabilities *capabilities);
u32 lockstat_config_keys(const struct lockstat_capabilities *capabilities);
int lockstat_config_check(const struct lockstat_config *config,
			  const struct lockstat_capabilities *capabilities);

#endif
