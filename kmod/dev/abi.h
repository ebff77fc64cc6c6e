/* SPDX-License-Identifier: GPL-2.0 */
/* The layouts that programs have been built with. No number here ever changes. */
#ifndef LOCKSTAT_DEV_ABI_H
#define LOCKSTAT_DEV_ABI_H

#include <linux/stddef.h>
#include <uapi/lockstat.h>

#include "compat/compat.h"

/*
 * Requests grow at the end. A program may send any size from the first one up,
 * and what it leaves out reads as zero, so zero must mean "as before".
 */
#define LOCKSTAT_INFO_SIZE_1 88
#define LOCKSTAT_CONFIG_SIZE_1 168
#define LOCKSTAT_CONTROL_SIZE_1 16
#define LOCKSTAT_STATUS_SIZE_1 152
#define LOCKSTAT_SNAPSHOT_SIZE_1 48
#define LOCKSTAT_SYMBOL_SIZE_1 360
#define LOCKSTAT_WAITERS_SIZE_1 32
#define LOCKSTAT_OBJECT_SIZE_1 1168
#define LOCKSTAT_HIERARCHY_SIZE_1 272
#define LOCKSTAT_UNWINDER_SIZE_1 16
#define LOCKSTAT_SAMPLE_SIZE_1 992
#define LOCKSTAT_VERDICT_SIZE_1 496

static_assert(offsetofend(struct lockstat_info, version) == LOCKSTAT_INFO_SIZE_1);
static_assert(offsetofend(struct lockstat_config, reserved) == LOCKSTAT_CONFIG_SIZE_1);
static_assert(offsetofend(struct lockstat_control, reserved) == LOCKSTAT_CONTROL_SIZE_1);
static_assert(offsetofend(struct lockstat_status, memory_bytes) == LOCKSTAT_STATUS_SIZE_1);
static_assert(offsetofend(struct lockstat_snapshot, rows) == LOCKSTAT_SNAPSHOT_SIZE_1);
static_assert(offsetofend(struct lockstat_symbol, module) == LOCKSTAT_SYMBOL_SIZE_1);
static_assert(offsetofend(struct lockstat_waiters, waiters) == LOCKSTAT_WAITERS_SIZE_1);
static_assert(offsetofend(struct lockstat_object, text) == LOCKSTAT_OBJECT_SIZE_1);
static_assert(offsetofend(struct lockstat_hierarchy, name) == LOCKSTAT_HIERARCHY_SIZE_1);
static_assert(offsetofend(struct lockstat_unwinder, reserved) == LOCKSTAT_UNWINDER_SIZE_1);
static_assert(offsetofend(struct lockstat_sample, mappings) == LOCKSTAT_SAMPLE_SIZE_1);
static_assert(offsetofend(struct lockstat_verdict, offsets) == LOCKSTAT_VERDICT_SIZE_1);

/* So do records, since programs are told their stride and where their frames are. */
static_assert(offsetofend(struct lockstat_row, stats) == 768);
static_assert(offsetofend(struct lockstat_waiter, wait) == 160);

/* These lie inside other structs, or in arrays that have no stride, and cannot grow. */
static_assert(sizeof(struct lockstat_table_config) == 8);
static_assert(sizeof(struct lockstat_list) == 16);
static_assert(sizeof(struct lockstat_range) == 16);
static_assert(sizeof(struct lockstat_task) == 24);
static_assert(sizeof(struct lockstat_wait) == 152);
static_assert(sizeof(struct lockstat_stats) == 608);
static_assert(sizeof(struct lockstat_records) == 24);
static_assert(sizeof(struct lockstat_attributes) == 16);
static_assert(sizeof(struct lockstat_slab_range) == 64);
static_assert(sizeof(struct lockstat_object_facts) == 112);
static_assert(sizeof(struct lockstat_mapping) == 40);

#endif
