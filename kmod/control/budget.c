// SPDX-License-Identifier: GPL-2.0
/* The limit on the memory of all private captures, stopped ones too, and of all records. */
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>

#include "capture/config.h"
#include "control/budget.h"
#include "key/export.h"
#include "object/catalog.h"
#include "source/registry.h"

/*
 * Records for which no capture has room get this much before they count. It
 * keeps the standing capture and the open waits readable at the limit.
 */
#define COMMON_ROOM SZ_16M

static unsigned int max_memory_mb;
module_param(max_memory_mb, uint, 0644);
MODULE_PARM_DESC(max_memory_mb,
		 "MiB for all private captures and snapshots (default: 0, a quarter of RAM)");

/* Guards these two and the amounts in each account. munmap() takes it under mmap_lock. */
static DEFINE_MUTEX(budget_lock);
static size_t all_reserved;
static size_t all_overflow; /* of records, from their files' rooms */

static size_t limit_bytes(void)
{
	struct sysinfo memory;

	si_meminfo(&memory);
	return (size_t)READ_ONCE(max_memory_mb) * SZ_1M ?: memory.totalram * memory.mem_unit / 4;
}

static size_t excess(size_t bytes, size_t room)
{
	return bytes - min(bytes, room);
}

static size_t counted_bytes(void)
{
	return all_reserved + excess(all_overflow, COMMON_ROOM);
}

/* What adds nothing must pass, even after the limit has been lowered. */
static bool may_change(size_t counted_before, size_t counted_after)
{
	return counted_after <= counted_before || counted_after <= limit_bytes();
}

static void book(struct lockstat_account *account, size_t room, size_t records)
{
	lockdep_assert_held(&budget_lock);
	all_overflow += excess(records, room) - excess(account->records, account->room);
	account->room = room;
	account->records = records;
}

static int change_reservation(size_t *reserved, size_t bytes)
{
	int ret = -EDQUOT;

	mutex_lock(&budget_lock);
	if (may_change(counted_bytes(), counted_bytes() - *reserved + bytes)) {
		all_reserved += bytes - *reserved;
		*reserved = bytes;
		ret = 0;
	}
	mutex_unlock(&budget_lock);
	return ret;
}

/* Of a full table, with a row of other waits for each type. */
static size_t snapshot_max_bytes(const struct lockstat_layout *layout, u32 max_rows, u64 attributes)
{
	return (max_rows + LOCKSTAT_NR_ALL_TYPES) * lockstat_row_stride(layout, attributes);
}

/* Nearly all of what a large capture reserves, and never more than that. */
static size_t estimate_bytes(const struct lockstat_config *config)
{
	struct lockstat_layout layout;
	size_t bytes = config->max_objects ? lockstat_catalog_bytes(config->max_objects) : 0,
	       room = 0;
	unsigned int i;

	for (i = 0; i < LOCKSTAT_ALL_TABLES && lockstat_table_config(config, i)->max_rows; i++) {
		const struct lockstat_table_config *table = lockstat_table_config(config, i);
		u32 rows = table->max_rows;

		lockstat_layout_init(&layout, table->keys, config->stack_depth & ~1);
		bytes += rows * (sizeof(struct lockstat_table_row) + layout.nr_words * sizeof(u64));
		room = max(room, snapshot_max_bytes(&layout, rows, config->attributes));
	}
	return bytes + room;
}

/* Enough for a snapshot of any one table. */
static size_t room_bytes(const struct lockstat_capture *capture)
{
	size_t room = 0;
	unsigned int i;

	for (i = 0; i < capture->nr_tables; i++)
		room = max(room,
			   snapshot_max_bytes(&capture->tables[i]->layout,
					      capture->tables[i]->max_rows, capture->attributes));
	return PAGE_ALIGN(room);
}

/* @reserved is in the total already. */
static void replace_capture(struct lockstat_account *account, struct lockstat_capture *capture,
			    size_t reserved)
{
	if (account->capture)
		lockstat_capture_destroy(account->capture);
	account->capture = capture;

	mutex_lock(&budget_lock);
	all_reserved -= account->reserved;
	account->reserved = reserved;
	book(account, capture ? room_bytes(capture) : 0, account->records);
	mutex_unlock(&budget_lock);
}

/* Replaces the account's capture, which must be stopped. A failure changes nothing. */
int lockstat_account_configure(struct lockstat_account *account,
			       const struct lockstat_config *config,
			       const struct lockstat_opener *opener)
{
	const struct lockstat_capabilities capabilities = lockstat_sources_offer(config->flags);
	int ret = lockstat_config_check(config, &capabilities);
	struct lockstat_capture *capture;
	size_t reserved = 0;

	if (ret < 0)
		return ret;
	/* First, so that a request that is far too large takes no memory even for a moment. */
	ret = change_reservation(&reserved, estimate_bytes(config));
	if (ret)
		return ret;

	capture = lockstat_capture_create(config, &capabilities, opener);
	if (IS_ERR(capture)) {
		ret = PTR_ERR(capture);
		goto err_give_back;
	}
	ret = change_reservation(&reserved, lockstat_capture_bytes(capture) + room_bytes(capture));
	if (ret)
		goto err_destroy;

	replace_capture(account, capture, reserved);
	return 0;

err_destroy:
	lockstat_capture_destroy(capture);
err_give_back:
	change_reservation(&reserved, 0);
	return ret;
}

/* Moves the capture, with what it has reserved. @to has none. */
void lockstat_account_move(struct lockstat_account *to, struct lockstat_account *from)
{
	swap(to->capture, from->capture);

	mutex_lock(&budget_lock);
	swap(to->reserved, from->reserved);
	book(to, from->room, to->records);
	book(from, 0, from->records);
	mutex_unlock(&budget_lock);
}

/* Its capture, if it has one, must be stopped. */
void lockstat_account_close(struct lockstat_account *account)
{
	replace_capture(account, NULL, 0);
}

/**
 * lockstat_account_charge() - count a new buffer of records
 * @account: of the file that will hold it
 * @bytes: its size
 * @replaced: the size of one that is freed as soon as this one is filled, and so
 *	does not stand in its way
 *
 * Return: 0 or -EDQUOT.
 */
int lockstat_account_charge(struct lockstat_account *account, size_t bytes, size_t replaced)
{
	size_t counted, before;
	bool fits;

	mutex_lock(&budget_lock);
	counted = counted_bytes();
	before = account->records;
	book(account, account->room, before - replaced + bytes);
	fits = may_change(counted, counted_bytes());
	book(account, account->room, fits ? before + bytes : before);
	mutex_unlock(&budget_lock);
	return fits ? 0 : -EDQUOT;
}

void lockstat_account_refund(struct lockstat_account *account, size_t bytes)
{
	mutex_lock(&budget_lock);
	book(account, account->room, account->records - bytes);
	mutex_unlock(&budget_lock);
}
