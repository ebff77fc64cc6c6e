// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/keys.h"
#include "util/list.h"
#include "util/transient.h"

/* Texts are interned, so most that are equal are the same. */
static int compare_texts(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a ?: "", b ?: "");
}

/*
 * What tells a lock from others that have had its address. The name of a member or a taker will not
 * do, since only some rows get one. Where addresses have been zeroed, as for a comparison across
 * boots, the symbol is all that counts.
 */
static const char *lock_identity(const struct row *row)
{
	if (!row->address || process_lock_struct(row->symbol))
		return row->symbol;
	return row->slab ?: row->variable ?: is_taker_name(row->symbol) ? "" : row->symbol;
}

static int compare_kinds(const struct row *a, const struct row *b)
{
	return compare_u64(type_kind(a->type), type_kind(b->type));
}

static int compare_locks(const struct row *a, const struct row *b)
{
	int order = compare_u64(a->address, b->address) ?:
			    compare_texts(lock_identity(a), lock_identity(b));

	return order ?: compare_kinds(a, b) ?: compare_texts(a->object, b->object);
}

static int compare_names(const struct row *a, const struct row *b)
{
	return compare_texts(a->symbol, b->symbol) ?: compare_kinds(a, b);
}

static int compare_callers(const struct row *a, const struct row *b)
{
	return strcmp(a->caller, b->caller) ?: compare_u64(a->type, b->type);
}

/* In the order in which they break ties. */
const struct key all_keys[] = {
	{ KEY_LOCK, LOCKSTAT_KEY_LOCK, .name = "lock", .compare = compare_locks },
	{ KEY_NAME, LOCKSTAT_KEY_NAME, .name = "name", .derives_from = KEY_LOCK, .format = 2,
	  .compare = compare_names },
	{ KEY_OBJECT, LOCKSTAT_KEY_OBJECT, .name = "object", .derives_from = KEY_LOCK,
	  .format = 2 },
	{ KEY_CALLER, LOCKSTAT_KEY_STACK, .name = "caller", .in_table = "stack",
	  .compare = compare_callers },
	{ KEY_TYPE, .name = "type", .derives_from = KEY_CALLER },
	{ KEY_THREAD, LOCKSTAT_KEY_THREAD, .name = "thread" },
	{ KEY_COMM, LOCKSTAT_KEY_COMM, .name = "comm", .derives_from = KEY_THREAD, .format = 2 },
	{ KEY_PROCESS, LOCKSTAT_KEY_PROCESS, .name = "process" },
	{ KEY_OWNER, LOCKSTAT_KEY_OWNER, .name = "owner" },
	{ KEY_OWNER_COMM, LOCKSTAT_KEY_OWNER_COMM, .name = "owner-comm", .derives_from = KEY_OWNER,
	  .format = 2 },
	{ KEY_OWNER_CGROUP, LOCKSTAT_KEY_OWNER_CGROUP, .name = "owner-cgroup", .format = 2 },
	{ KEY_CGROUP, LOCKSTAT_KEY_CGROUP, .name = "cgroup" },
	{ KEY_CPU, LOCKSTAT_KEY_CPU, .name = "cpu" },
	{ KEY_STACK, .refines = KEY_CALLER, .label = "stack (-v)" },
	{ KEY_OWNER_STACK, LOCKSTAT_KEY_OWNER_STACK, .in_table = "owner_stack",
	  .refines = OWNER_KEYS, .label = "owner's stack (-o -v)" },
	{ KEY_USER_STACK, LOCKSTAT_KEY_USER_STACK, .in_table = "user_stack", .refines = KEY_CALLER,
	  .label = "user stack (-u)" },
	{ KEY_OWNER_USER_STACK, LOCKSTAT_KEY_OWNER_USER_STACK, .in_table = "owner_user_stack",
	  .refines = OWNER_KEYS, .label = "owner's user stack (-o -u)" },
	{},
};

#define IN_ROW(member) .offset = offsetof(struct row, member)
#define IN_BOTH(member) IN_ROW(member), .wait_offset = offsetof(struct lockstat_wait, member)

/* In the order of JSON, and of the columns, except that stacks come last there. */
const struct part all_parts[] = {
	{ KEY_LOCK, PART_ADDRESS, "address", "address", IN_ROW(address) },
	{ KEY_LOCK | KEY_NAME, PART_TEXT, "symbol", "symbol", IN_ROW(symbol) },
	{ KEY_LOCK, PART_OPTIONAL_TEXT, "slab", NULL, IN_ROW(slab) },
	{ KEY_LOCK | KEY_NAME, PART_OPTIONAL_TEXT, "variable", NULL, IN_ROW(variable) },
	{ KEY_LOCK | KEY_NAME | KEY_CALLER | KEY_TYPE, PART_LOCK_TYPE, "type", "type",
	  IN_ROW(type) },
	{ KEY_CALLER, PART_TEXT, "caller", "caller", IN_ROW(caller) },
	{ KEY_STACK, PART_STACK, "stack", "stacktrace", IN_ROW(stack) },
	{ KEY_USER_STACK, PART_STACK, "user_stack", "user stacktrace", IN_ROW(user_stack) },
	{ KEY_THREAD, PART_TASK_ID, "tid", "tid", IN_BOTH(thread) },
	{ KEY_THREAD | KEY_COMM, PART_TEXT, "comm", "comm", IN_ROW(thread.comm) },
	{ KEY_PROCESS, PART_TASK_ID, "pid", "pid", IN_BOTH(process) },
	{ KEY_PROCESS, PART_TEXT, "process", "process", IN_ROW(process.comm) },
	{ KEY_OWNER, PART_TASK_ID, "owner_tid", "pid", IN_BOTH(owner) },
	{ KEY_OWNER | KEY_OWNER_COMM, PART_TEXT, "owner_comm", "owner", IN_ROW(owner.comm) },
	{ KEY_OWNER_CGROUP, PART_TEXT, "owner_cgroup", "owner cgroup", IN_ROW(owner_cgroup) },
	{ KEY_OWNER_COMM | KEY_OWNER_CGROUP, PART_UNKNOWN_TASK, "owner_unknown", NULL,
	  IN_ROW(owner) },
	{ KEY_OWNER_STACK, PART_WORD, "owner_state", "state", IN_ROW(owner_state),
	  .words = owner_states },
	{ KEY_OWNER_STACK, PART_OPTIONAL_TEXT, "owner_throttler", NULL, IN_ROW(owner_throttler) },
	{ KEY_OWNER_STACK, PART_WORD, "owner_origin", "origin", IN_ROW(owner_origin),
	  .words = owner_origins, .is_detail = true },
	{ KEY_OWNER_STACK, PART_STACK, "owner_stack", "owner stacktrace", IN_ROW(owner_stack) },
	{ KEY_OWNER_USER_STACK, PART_STACK, "owner_user_stack", "owner user stacktrace",
	  IN_ROW(owner_user_stack) },
	{ KEY_CGROUP, PART_TEXT, "cgroup", "cgroup", IN_ROW(cgroup) },
	{ KEY_CPU, PART_NUMBER, "cpu", "cpu", IN_BOTH(cpu) },
	{ KEY_LOCK | KEY_OBJECT, PART_OPTIONAL_TEXT, "object", "object", IN_ROW(object),
	  .column_keys = KEY_OBJECT },
	{},
};

u32 key_from_name(const char *name)
{
	for_each_key(key, ~0U) {
		if (key->name && !strcmp(name, key->name))
			return key->bit;
	}
	return 0;
}

const char *keys_text(u32 keys)
{
	const char *text = "";

	for_each_key(key, keys)
		text = with_element(text, key->name ?: key->label);
	return text;
}

const char *key_names(void)
{
	return keys_text(~STACK_KEYS);
}

u32 keys_missing(u32 held, u32 wanted)
{
	for_each_key(key, wanted) {
		if (held & key->derives_from)
			held |= key->bit;
	}
	return wanted & ~held;
}

u32 keys_in_common(u32 a, u32 b)
{
	return (a | b) & ~keys_missing(a, b) & ~keys_missing(b, a);
}

u32 keys_at_source(u32 keys)
{
	for_each_key(key, keys) {
		if (key->in_module && key->derives_from)
			keys = (keys & ~key->bit) | key->derives_from;
	}
	return keys;
}

u32 keys_format(u32 keys)
{
	u32 format = 1;

	for_each_key(key, keys)
		format = max_u64(format, key->format);
	return format;
}

u32 keys_in_module(u32 keys)
{
	u32 in_module = 0;

	for_each_key(key, keys) {
		/* An object is no coarser form of its lock: the module must look it up. */
		if (!(keys & key->derives_from) || key->bit == KEY_OBJECT)
			in_module |= key->in_module;
	}
	return in_module;
}

const char *row_type_name(const struct row *row, u32 keys)
{
	return keys_have_type(keys) ? type_name(row->type) : type_kind_name(row->type);
}

static int compare_frames(const struct frame *a, const struct frame *b)
{
	int order = compare_u64(a->address, b->address) ?: compare_texts(a->symbol, b->symbol);

	return order ?:
		       compare_texts(a->location ? a->location->object : NULL,
				     b->location ? b->location->object : NULL);
}

static int compare_stacks(const struct stack *a, const struct stack *b)
{
	int order = compare_u64(a->depth, b->depth);

	for (size_t i = 0; !order && a->frames != b->frames && i < a->depth; i++)
		order = compare_frames(&a->frames[i], &b->frames[i]);
	return order;
}

static int compare_part(const struct row *a, const struct row *b, const struct part *part)
{
	switch (part->type) {
	case PART_NUMBER:
		return compare_u64(PART(u32, a, part), PART(u32, b, part));
	case PART_TASK_ID:
		return (PART(int, a, part) > PART(int, b, part)) -
		       (PART(int, a, part) < PART(int, b, part));
	case PART_UNKNOWN_TASK:
		return (PART(int, a, part) == LOCKSTAT_TASK_UNKNOWN) -
		       (PART(int, b, part) == LOCKSTAT_TASK_UNKNOWN);
	case PART_ADDRESS:
		return compare_u64(PART(u64, a, part), PART(u64, b, part));
	case PART_TEXT:
	case PART_OPTIONAL_TEXT:
		return compare_texts(PART(char *, a, part), PART(char *, b, part));
	case PART_STACK:
		return compare_stacks(&PART(struct stack, a, part), &PART(struct stack, b, part));
	default:
		return PART(u8, a, part) - PART(u8, b, part);
	}
}

static int compare_parts(const struct row *a, const struct row *b, u32 key)
{
	for_each_part(part, key) {
		int order = compare_part(a, b, part);

		if (order)
			return order;
	}
	return 0;
}

int row_compare(const struct row *a, const struct row *b, u32 keys)
{
	if (a->other || b->other)
		return a->other - b->other;
	for_each_key(key, keys) {
		int order = key->compare ? key->compare(a, b) : compare_parts(a, b, key->bit);

		if (order)
			return order;
	}
	return 0;
}

void row_limit_stacks(struct row *row, size_t depth)
{
	for_each_part(part, STACK_KEYS) {
		if (part->type == PART_STACK && PART(struct stack, row, part).depth > depth)
			PART(struct stack, row, part).depth = depth;
	}
}

/* Frames past a depth that was cut since are never looked at again. */
void stack_keep(const struct stack *stack)
{
	transient_keep_bytes(stack->frames);
	for (size_t i = 0; i < stack->depth; i++)
		transient_keep(stack->frames[i].symbol);
}

void row_keep(const struct row *row)
{
	for_each_part(part, ~0U) {
		if (part->type == PART_TEXT || part->type == PART_OPTIONAL_TEXT)
			transient_keep(PART(char *, row, part));
		if (part->type == PART_STACK)
			stack_keep(&PART(struct stack, row, part));
	}
	transient_keep_bytes(row->stats.buckets);
}
