// SPDX-License-Identifier: GPL-2.0
#include "why/findings.h"
#include "why/schema.h"

#define FIELD_OF(owner, field) (((struct owner *)NULL)->field)
#define ONE(owner, field) \
	.offset = offsetof(struct owner, field), .size = sizeof(FIELD_OF(owner, field))
/* A list begins with its elements. */
#define MANY(owner, field)                                                                    \
	.offset = offsetof(struct owner, field), .size = sizeof(*FIELD_OF(owner, field).all), \
	.most = ARRAY_SIZE(FIELD_OF(owner, field).all),                                       \
	.count_offset =                                                                       \
		offsetof(struct owner, field) + offsetof(typeof(FIELD_OF(owner, field)), count)
#define REQUIRED .is_required = true

static const char *const doings[] = {
	[DOING_UNKNOWN] = "unknown",	   [DOING_RUNNING] = "running",
	[DOING_PREEMPTED] = "preempted",   [DOING_ASLEEP] = "asleep",
	[DOING_THROTTLED] = "throttled",   [DOING_WAITING] = "waiting",
	[DOING_DEADLOCKED] = "deadlocked", NULL,
};

static const char *const bases[] = {
	[LOCKSTAT_BASIS_HELD] = "held",
	[LOCKSTAT_BASIS_RELEASED] = "released",
	[LOCKSTAT_BASIS_LAST_READER] = "last_reader",
	[LOCKSTAT_BASIS_READERS] = "guess",
	NULL,
};

static const struct member share_members[] = {
	{ MEMBER_TEXT, .name = "name", ONE(share, name), REQUIRED },
	{ MEMBER_COUNT, .name = "ns", ONE(share, ns), REQUIRED },
	{},
};

static const struct member object_members[] = {
	{ MEMBER_TEXT, .name = "name", ONE(lock_object, name), REQUIRED },
	{ MEMBER_COUNT, .name = "ns", ONE(lock_object, ns), REQUIRED },
	{ MEMBER_TEXT, .name = "waiter", ONE(lock_object, waiter) },
	{ MEMBER_TEXT, .name = "holder", ONE(lock_object, holder) },
	{},
};

static const struct member code_members[] = {
	{ MEMBER_TEXT, .name = "stack", MANY(code, functions) },
	{ MEMBER_TEXT, .name = "under", ONE(code, under) },
	{ MEMBER_TEXT, .name = "program", ONE(code, program) },
	{ MEMBER_COUNT, .name = "stack_ns", ONE(code, ns) },
	{},
};

static const struct member party_members[] = {
	{ MEMBER_TEXT, .name = "comm", ONE(party, comm), REQUIRED },
	{ MEMBER_COUNT, .name = "id", ONE(party, id) },
	{ MEMBER_COUNT, .name = "pid", ONE(party, pid) },
	{ MEMBER_COUNT, .name = "count", ONE(party, count) },
	{},
};

static const struct member waiting_members[] = {
	{ MEMBER_LOCK_TYPE, .name = "type", ONE(waiting, type), REQUIRED },
	{ MEMBER_COUNT, .name = "ns", ONE(waiting, ns), REQUIRED },
	{ MEMBER_STRUCT, ONE(waiting, code), .members = code_members },
	{ MEMBER_STRUCT, .name = "tasks", MANY(waiting, parties), .members = party_members },
	{ MEMBER_COUNT, .name = "nr_comms", ONE(waiting, nr_parties) },
	{ MEMBER_STRUCT, .name = "queued_writer", ONE(waiting, queued_writer),
	  .members = party_members },
	{},
};

static const struct member holding_members[] = {
	{ MEMBER_STRUCT, ONE(holding, party), .members = party_members },
	{ MEMBER_COUNT, .name = "ns", ONE(holding, ns), REQUIRED },
	{ MEMBER_WORD, .name = "basis", ONE(holding, basis), .words = bases, REQUIRED },
	{ MEMBER_COUNT, .name = "hold_max_ns", ONE(holding, hold_max_ns) },
	{ MEMBER_STRUCT, ONE(holding, code), .members = code_members },
	{ MEMBER_STRUCT, .name = "cgroups", MANY(holding, cgroups), .members = share_members },
	{},
};

static const struct member activity_members[] = {
	{ MEMBER_WORD, .name = "state", ONE(activity, doing), .words = doings, REQUIRED },
	{ MEMBER_COUNT, .name = "ns", ONE(activity, ns), REQUIRED },
	{ MEMBER_STRUCT, ONE(activity, code), .members = code_members },
	{ MEMBER_TEXT, .name = "throttler", ONE(activity, throttler) },
	{ MEMBER_TEXT, .name = "lock", ONE(activity, lock) },
	{ MEMBER_TEXT, .name = "object", ONE(activity, object) },
	{ MEMBER_STRUCT, .name = "behind", ONE(activity, root), .members = party_members },
	{ MEMBER_WORD, .name = "behind_state", ONE(activity, root_doing), .words = doings },
	{ MEMBER_STRUCT, .name = "behind_code", ONE(activity, root_code), .members = code_members },
	{},
};

static const struct member finding_members[] = {
	{ MEMBER_TEXT, .name = "name", ONE(finding, name) },
	{ MEMBER_FLAG, .name = "nameless", ONE(finding, is_nameless) },
	{ MEMBER_TEXT, .name = "call", ONE(finding, call) },
	{ MEMBER_LOCK_KIND, .name = "type", ONE(finding, type), REQUIRED },
	{ MEMBER_COUNT, .name = "wait_ns", ONE(finding, wait_ns), REQUIRED },
	{ MEMBER_COUNT, .name = "spin_ns", ONE(finding, spin_ns), REQUIRED },
	{ MEMBER_COUNT, .name = "waits", ONE(finding, waits), REQUIRED },
	{ MEMBER_COUNT, .name = "longest_ns", ONE(finding, longest_ns), REQUIRED },
	{ MEMBER_COUNT, .name = "stuck_tasks", ONE(finding, stuck_tasks) },
	{ MEMBER_COUNT, .name = "stuck_thread", ONE(finding, stuck_thread) },
	{ MEMBER_FLAG, .name = "at_least", ONE(finding, at_least) },
	{ MEMBER_COUNT, .name = "stalled_ns", ONE(finding, stalled_ns) },
	{ MEMBER_STRUCT, .name = "objects", MANY(finding, objects), .members = object_members },
	{ MEMBER_COUNT, .name = "nr_objects", ONE(finding, nr_objects) },
	{ MEMBER_STRUCT, .name = "waiters", MANY(finding, waiters), .members = waiting_members },
	{ MEMBER_STRUCT, .name = "holders", MANY(finding, holders), .members = holding_members },
	{ MEMBER_COUNT, .name = "nr_holders", ONE(finding, nr_holders) },
	{ MEMBER_COUNT, .name = "blame_ns", ONE(finding, blame_ns) },
	{ MEMBER_COUNT, .name = "unknown_ns", ONE(finding, unknown_ns) },
	{ MEMBER_STRUCT, .name = "activities", MANY(finding, activities),
	  .members = activity_members },
	{ MEMBER_COUNT, .name = "sampled_ns", ONE(finding, sampled_ns) },
	{ MEMBER_FLAG, .name = "of_all_holders", ONE(finding, of_all_holders) },
	{ MEMBER_FLAG, .name = "guessed", ONE(finding, is_guessed) },
	{},
};

static const struct member figures_members[] = {
	{ MEMBER_COUNT, .name = "wait_ns", ONE(figures, wait_ns), REQUIRED },
	{ MEMBER_COUNT, .name = "spin_ns", ONE(figures, spin_ns), REQUIRED },
	{ MEMBER_COUNT, .name = "longest_ns", ONE(figures, longest_ns), REQUIRED },
	{ MEMBER_FLAG, .name = "timed", ONE(figures, is_timed), REQUIRED },
	{ MEMBER_COUNT, .name = "cpu_ns", ONE(figures, cpu_ns), REQUIRED },
	{ MEMBER_COUNT, .name = "sleep_ns", ONE(figures, sleep_ns), REQUIRED },
	{},
};

static const struct member machine_members[] = {
	{ MEMBER_COUNT, .name = "busy_ns", ONE(machine_time, busy_ns), REQUIRED },
	{ MEMBER_COUNT, .name = "kernel_ns", ONE(machine_time, kernel_ns), REQUIRED },
	{},
};

static const struct member children_members[] = {
	{ MEMBER_STRUCT, ONE(offspring, figures), .members = figures_members },
	{ MEMBER_TEXT, .name = "lock", ONE(offspring, lock) },
	{},
};

const struct member findings_members[] = {
	{ MEMBER_TEXT, .name = "host", ONE(findings, host), REQUIRED },
	{ MEMBER_TEXT, .name = "kernel", ONE(findings, kernel), REQUIRED },
	{ MEMBER_TEXT, .name = "time", ONE(findings, time) },
	{ MEMBER_TEXT, .name = "scope", ONE(findings, scope) },
	{ MEMBER_TEXT, .name = "command", ONE(findings, command) },
	{ MEMBER_COUNT, .name = "duration_ns", ONE(findings, duration_ns), REQUIRED },
	{ MEMBER_COUNT, .name = "since_ns", ONE(findings, since_ns) },
	{ MEMBER_COUNT, .name = "until_ns", ONE(findings, until_ns) },
	{ MEMBER_FLAG, .name = "stalls", ONE(findings, has_stalls) },
	{ MEMBER_STRUCT, .name = "figures", ONE(findings, figures), .members = figures_members,
	  REQUIRED },
	{ MEMBER_STRUCT, .name = "machine", ONE(findings, machine), .members = machine_members },
	{ MEMBER_STRUCT, .name = "children", ONE(findings, children), .members = children_members },
	{ MEMBER_STRUCT, .name = "stuck", MANY(findings, stuck), .members = finding_members,
	  REQUIRED },
	{ MEMBER_STRUCT, .name = "locks", MANY(findings, locks), .members = finding_members,
	  REQUIRED },
	{ MEMBER_STRUCT, .name = "sleeps", MANY(findings, sleeps), .members = finding_members,
	  REQUIRED },
	{ MEMBER_COUNT, .name = "nr_locks", ONE(findings, nr_locks) },
	{ MEMBER_FLAG, .name = "tells_spinlock_holders", ONE(findings, tells_spinlock_holders) },
	{ MEMBER_FLAG, .name = "user_locks", ONE(findings, has_user_locks) },
	{ MEMBER_FLAG, .name = "parking", ONE(findings, has_parking) },
	{ MEMBER_TEXT, .name = "unavailable", MANY(findings, unavailable), REQUIRED },
	{ MEMBER_COUNT, .name = "lost_waits", ONE(findings, lost_waits), REQUIRED },
	{ MEMBER_COUNT, .name = "folded_ns", ONE(findings, folded_ns), REQUIRED },
	{ MEMBER_TEXT, .name = "remarks", MANY(findings, remarks), REQUIRED },
	{ MEMBER_TEXT, .name = "closer", ONE(findings, closer) },
	{},
};
