// SPDX-License-Identifier: GPL-2.0
/* The limit on the memory of all private captures. Stopped ones count too. */
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>

#include "budget.h"
#include "config.h"

static unsigned int max_memory_mb;
module_param(max_memory_mb, uint, 0644);
MODULE_PARM_DESC(max_memory_mb, "MiB for all private captures (default: 0, a quarter of RAM)");

static DEFINE_MUTEX(budget_lock);
static size_t granted_bytes;

static size_t limit_bytes(void)
{
	struct sysinfo memory;

	si_meminfo(&memory);
	return (size_t)READ_ONCE(max_memory_mb) * SZ_1M ?: memory.totalram * memory.mem_unit / 4;
}

static int resize(struct lockstat_grant *grant, size_t bytes)
{
	int ret = -EDQUOT;

	mutex_lock(&budget_lock);
	/* Giving back must work even after the limit has been lowered. */
	if (bytes <= grant->bytes || granted_bytes - grant->bytes + bytes <= limit_bytes()) {
		granted_bytes += bytes - grant->bytes;
		grant->bytes = bytes;
		ret = 0;
	}
	mutex_unlock(&budget_lock);
	return ret;
}

/* Nearly all of a large capture, and never more than it will hold. */
static size_t row_bytes(const struct lockstat_config *config)
{
	struct lockstat_layout layout;
	size_t bytes = 0;
	unsigned int i;

	for (i = 0; i < LOCKSTAT_MAX_TABLES; i++) {
		lockstat_layout_init(&layout, config->tables[i].keys, config->stack_depth & ~1);
		bytes += config->tables[i].max_rows *
			 (sizeof(struct lockstat_table_row) + layout.nr_words * sizeof(u64));
	}
	return bytes;
}

/* @grant starts out zeroed, and must be destroyed even if this fails. */
int lockstat_grant_create(struct lockstat_grant *grant, const struct lockstat_config *config,
			  const struct lockstat_viewer *viewer)
{
	struct lockstat_capture *capture;
	int ret = lockstat_config_check(config);

	if (ret < 0)
		return ret;
	/* First, so that a request that is far too large takes no memory even for a moment. */
	ret = resize(grant, row_bytes(config));
	if (ret)
		return ret;

	capture = lockstat_capture_create(config, viewer);
	if (IS_ERR(capture))
		return PTR_ERR(capture);
	grant->capture = capture;
	return resize(grant, lockstat_capture_bytes(capture));
}

/* Its capture, if it has one, must be stopped. */
void lockstat_grant_destroy(struct lockstat_grant *grant)
{
	if (grant->capture)
		lockstat_capture_destroy(grant->capture);
	resize(grant, 0);
}
