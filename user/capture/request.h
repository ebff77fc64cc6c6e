/* SPDX-License-Identifier: GPL-2.0 */
/* What a command wants of a capture. */
#ifndef CAPTURE_REQUEST_H
#define CAPTURE_REQUEST_H

#include "model/filter.h"
#include "symbols/names.h"

#define DEFAULT_MAX_ROWS 16384
/* For a capture whose tables have none: those of open waits and of owners' cgroups. */
#define FEW_OBJECTS 512
#define DEFAULT_MAX_STACK 8
/* Frames asked for on top of --max-stack, to make up for the lock functions that are cut. */
#define LOCK_FRAMES 6
#define MAX_STACK (LOCKSTAT_MAX_FRAMES - LOCK_FRAMES)

struct capture_request {
	u32 keys; /* KEY_* */
	u32 more_keys[MAX_TABLES - 1]; /* of a private capture's further tables, or 0 */
	struct scope scope;
	struct filter filter;
	struct symbol_files symbol_files;
	u32 max_rows; /* 0 for the default */
	u32 max_stack; /* likewise */
	u32 user_types; /* of the user locks to count; they are in @filter if that has any types */
	bool user_stacks; /* for kernel locks too, with lines; its keys say whose */
	bool samples_programs; /* without that: the open waits have short ones, if it has user locks */
};

static inline u32 request_max_stack(const struct capture_request *request)
{
	return request->max_stack ?: DEFAULT_MAX_STACK;
}

#endif /* CAPTURE_REQUEST_H */
