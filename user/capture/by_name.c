// SPDX-License-Identifier: GPL-2.0
#include "capture/by_name.h"
#include "capture/capture.h"
#include "model/stable.h"

/* kptr_restrict hides the per-CPU symbols. Their waits must not pass through the unnamed ones'. */
static const char *lack_of_name(const struct names *names, u64 address)
{
	struct lockstat_symbol symbol;

	device_symbol(names->device, address, false, 0, &symbol);
	/* Only one that counts from zero is the same after a boot, and gives nothing away. */
	if (symbol.flags & LOCKSTAT_SYMBOL_PERCPU && symbol.offset &&
	    !is_kernel_address(symbol.offset))
		return intern_format("percpu+0x%llx", symbol.offset);
	return UNNAMED_LABEL;
}

/* Never by its takers: they come and go with the rows, and would move waits between names. */
static const char *lasting_name(struct names *names, const struct wait_record *record)
{
	struct row row = {};

	if (*record->wait->class_name)
		return intern(record->wait->class_name);
	names_set_lock(names, record, &row);
	if (!row.slab)
		return *row.symbol ? stable_lock(row.symbol) :
				     lack_of_name(names, record->wait->lock);
	if (heap_has_one_type(&record->slab))
		names_set_member(names, &row);
	return intern(row.symbol);
}

static void add_totals(struct capture *capture, struct result *result)
{
	struct lockstat_snapshot snapshot = {
		.flags = LOCKSTAT_SNAPSHOT_BY_NAME,
		.capture = capture->id,
		.table = capture->table,
	};
	struct records records;

	device_snapshot(&capture->device, &snapshot, &records);
	for (size_t i = 0; i < records.layout.count; i++) {
		const struct lockstat_row *total = records_at(&records, i);
		struct wait_record record = records_wait(&records, i, &total->wait);
		struct row row = {
			.other = total->flags & LOCKSTAT_ROW_OTHER,
			.type = total->wait.type,
			.stats = stats_pack(&total->stats),
		};

		if (!row.other)
			row.symbol = lasting_name(&capture->names, &record);
		result_add(result, &row);
	}
	records_unmap(&records);
}

bool capture_read_by_name(struct result *result)
{
	const struct capture_request request = { .keys = KEY_LOCK };
	struct capture capture;
	bool is_kept;

	*result = (struct result){ .keys = KEY_NAME };
	capture_open(&capture, &request);
	is_kept = capture.device.info.flags & LOCKSTAT_INFO_BY_NAME;
	if (is_kept) {
		capture_use_standing(&capture);
		add_totals(&capture, result);
	}
	capture_close(&capture);
	return is_kept;
}
