// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "capture/waiters.h"
#include "inquiry/look.h"
#include "inquiry/reader.h"

void look_take(struct look *look, const struct capture *capture)
{
	*look = (struct look){};
	device_waiters(&capture->device, LOCKSTAT_WAITERS_FILTERED | LOCKSTAT_WAITERS_INTERRUPT,
		       &look->own);
	if (look->own.layout.count && !scope_is_machine(&capture->request->scope))
		device_waiters(&capture->device, 0, &look->others);
}

static const struct lockstat_waiter *waiter_at(const struct records *records, size_t index)
{
	return records_at(records, index);
}

void look_name(struct look *look, struct capture *capture, u32 more_keys)
{
	struct id_list *in_scope = &look->in_scope;
	u32 keys = USER_STACK_KEYS | more_keys;

	for (size_t i = 0; i < look->own.layout.count; i++) {
		waiters_add_record(&look->waiters, capture, keys, &look->own, i);
		APPEND(in_scope->ids, in_scope->count, waiter_at(&look->own, i)->wait.thread.id);
	}
	ids_sort(in_scope);
	for (size_t i = 0; i < look->others.layout.count; i++) {
		if (!sorted_ids_have(in_scope, waiter_at(&look->others, i)->wait.thread.id))
			waiters_add_record(&look->waiters, capture, keys, &look->others, i);
	}
	waiters_link(&look->waiters);
}

void look_free(struct look *look)
{
	records_unmap(&look->own);
	records_unmap(&look->others);
	waiters_free(&look->waiters);
	free(look->in_scope.ids);
}
