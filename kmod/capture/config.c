// SPDX-License-Identifier: GPL-2.0
/* Which configurations make sense, and which this kernel can serve. The filter checks its own. */
#include <linux/errno.h>

#include "capture/config.h"
#include "key/key.h"
#include "source/registry.h"

#define KNOWN_FLAGS (2 * LOCKSTAT_CONFIG_STREAM - 1)

u32 lockstat_config_flags(void)
{
	return LOCKSTAT_CONFIG_DESCENDANTS | LOCKSTAT_CONFIG_STREAM | lockstat_source_flags();
}

u32 lockstat_config_keys(void)
{
	if (lockstat_config_flags() & LOCKSTAT_CONFIG_LOCKDEP)
		return lockstat_known_keys();
	return lockstat_known_keys() & ~LOCKSTAT_KEY_CLASS;
}

static bool parts_agree(const struct lockstat_config *config, u32 keys)
{
	bool stream = config->flags & LOCKSTAT_CONFIG_STREAM;

	if (stream != !!config->stream_port || stream != !!config->stream_rate)
		return false;
	if (!stream && !config->tables[0].max_rows)
		return false;
	if (!config->stack_depth && (stream || keys & lockstat_keys_of_form(LOCKSTAT_FORM_STACK) ||
				     config->functions.count))
		return false;

	/* Lockdep's events have a class, and no lock type or owner. */
	if (config->flags & LOCKSTAT_CONFIG_LOCKDEP)
		return !config->types && !(keys & LOCKSTAT_KEY_OWNER) &&
		       !(config->flags & (LOCKSTAT_CONFIG_RELEASES | LOCKSTAT_CONFIG_STREAM));
	return !(keys & LOCKSTAT_KEY_CLASS);
}

/* Returns the keys of all the tables together, or an error. */
int lockstat_config_check(const struct lockstat_config *config)
{
	u32 keys = 0;
	u64 rows = 0;
	int i;

	for (i = 0; i < LOCKSTAT_MAX_TABLES; i++) {
		const struct lockstat_table_config *table = &config->tables[i];

		if (table->max_rows ? i && !table[-1].max_rows : table->keys)
			return -EINVAL;
		if (table->keys & LOCKSTAT_KEY_OWNER_STACK && !(table->keys & LOCKSTAT_KEY_OWNER))
			return -EINVAL;
		keys |= table->keys;
		rows += table->max_rows;
	}

	if (config->reserved || config->flags & ~KNOWN_FLAGS || keys & ~lockstat_known_keys())
		return -EINVAL;
	if (config->flags & ~lockstat_config_flags() || keys & ~lockstat_config_keys())
		return -EOPNOTSUPP;
	if (rows > LOCKSTAT_MAX_ROWS || config->stack_depth > LOCKSTAT_MAX_FRAMES ||
	    config->stream_rate > LOCKSTAT_MAX_RATE)
		return -ERANGE;
	return parts_agree(config, keys) ? keys : -EINVAL;
}
