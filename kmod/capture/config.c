// SPDX-License-Identifier: GPL-2.0
/* Which configurations make sense, and which this kernel can serve. The filter checks its own. */
#include <linux/errno.h>

#include "capture/config.h"
#include "key/export.h"
#include "key/slab.h"

static u32 known_flags(const struct lockstat_capabilities *capabilities)
{
	return LOCKSTAT_CONFIG_DESCENDANTS | LOCKSTAT_CONFIG_CHILDREN | LOCKSTAT_CONFIG_STREAM |
	       LOCKSTAT_CONFIG_SAMPLED | LOCKSTAT_CONFIG_USER_STACKS | capabilities->source_flags;
}

/* These two return the bits that can be used on this kernel. */
u32 lockstat_config_flags(const struct lockstat_capabilities *capabilities)
{
	return known_flags(capabilities) & ~capabilities->missing_flags;
}

u32 lockstat_config_keys(const struct lockstat_capabilities *capabilities)
{
	return lockstat_known_keys() & ~capabilities->missing_keys;
}

static bool parts_agree(const struct lockstat_config *config, u32 keys)
{
	bool stream = config->flags & LOCKSTAT_CONFIG_STREAM;

	if (stream != !!config->stream_port || stream != !!config->stream_rate)
		return false;
	if (!stream && !config->tables[0].max_rows && !config->max_objects)
		return false;
	if (keys & LOCKSTAT_KEY_OBJECT && !config->max_objects)
		return false;
	if (keys & LOCKSTAT_USER_STACK_KEYS && !(config->flags & LOCKSTAT_USER_FLAGS))
		return false;
	if (config->flags & LOCKSTAT_CONFIG_USER_LOCKS &&
	    (!config->max_objects || config->functions.count))
		return false;
	return config->stack_depth ||
	       !(stream || keys & lockstat_keys_of_form(LOCKSTAT_FORM_STACK) ||
		 config->functions.count);
}

static bool keys_agree(u32 keys)
{
	if (keys & (LOCKSTAT_KEY_OWNER_STACK | LOCKSTAT_KEY_OWNER_USER_STACK) &&
	    !(keys & LOCKSTAT_OWNER_KEYS))
		return false;
	return !(keys & LOCKSTAT_KEY_NAME && keys & LOCKSTAT_KEY_LOCK) &&
	       !(keys & LOCKSTAT_KEY_COMM && keys & LOCKSTAT_KEY_THREAD) &&
	       !(keys & LOCKSTAT_KEY_OWNER_COMM && keys & LOCKSTAT_KEY_OWNER);
}

static bool has_filter(const struct lockstat_config *config)
{
	return config->types || config->min_wait_ns || config->roles || config->cpus.count ||
	       config->processes.count || config->threads.count || config->cgroups.count ||
	       config->locks.count || config->functions.count || config->slabs.count ||
	       config->comms.count;
}

static bool can_be_sampled(const struct lockstat_config *config)
{
	const u32 optional = LOCKSTAT_KEY_THREAD | LOCKSTAT_KEY_PROCESS | LOCKSTAT_KEY_CGROUP |
			     LOCKSTAT_KEY_OBJECT | LOCKSTAT_KEY_OWNER_CGROUP;
	const u32 by_place = LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK;

	return config->flags == LOCKSTAT_CONFIG_SAMPLED && !has_filter(config) &&
	       config->tables[0].keys == by_place && !config->tables[2].max_rows &&
	       (config->tables[1].keys & ~optional) == (by_place | LOCKSTAT_KEY_OWNER);
}

static bool meets_terms(const struct lockstat_config *config, u32 keys,
			const struct lockstat_terms *terms)
{
	return !(keys & terms->refused_keys) && !(config->flags & terms->refused_flags) &&
	       !(config->types && terms->refuses_types) &&
	       !((config->locks.count || config->slabs.count || config->roles) &&
		 terms->refuses_locks) &&
	       (config->tables[0].max_rows || !terms->replaces_contention);
}

/* Returns the keys of all the tables together, or an error. */
int lockstat_config_check(const struct lockstat_config *config,
			  const struct lockstat_capabilities *capabilities)
{
	u32 keys = 0;
	u64 rows = 0;
	int i;

	for (i = 0; i < LOCKSTAT_ALL_TABLES; i++) {
		const struct lockstat_table_config *table = lockstat_table_config(config, i);

		if (table->max_rows ? i && !lockstat_table_config(config, i - 1)->max_rows :
				      table->keys)
			return -EINVAL;
		if (!keys_agree(table->keys))
			return -EINVAL;
		keys |= table->keys;
		rows += table->max_rows;
	}

	if (config->reserved || config->padding || config->flags & ~known_flags(capabilities) ||
	    keys & ~lockstat_known_keys() || config->attributes & ~LOCKSTAT_KNOWN_ATTRIBUTES)
		return -EINVAL;
	if (config->flags & capabilities->missing_flags || keys & capabilities->missing_keys ||
	    (config->slabs.count && !lockstat_slabs_are_readable()))
		return -EOPNOTSUPP;
	if (rows > LOCKSTAT_MAX_ROWS || config->max_objects > LOCKSTAT_MAX_ROWS ||
	    config->stack_depth > LOCKSTAT_MAX_FRAMES || config->stream_rate > LOCKSTAT_MAX_RATE)
		return -ERANGE;
	if (!parts_agree(config, keys) || !meets_terms(config, keys, &capabilities->terms))
		return -EINVAL;
	if (config->flags & LOCKSTAT_CONFIG_SAMPLED && !can_be_sampled(config))
		return -EINVAL;
	return keys;
}
