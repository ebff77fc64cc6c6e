/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The keys, and the parts of a row that they bring. Comparing, showing, saving and loading rows,
 * and the words of --by, all follow these two tables.
 */
#ifndef MODEL_KEYS_H
#define MODEL_KEYS_H

#include "model/row.h"

struct key {
	u32 bit;
	u32 in_module; /* the LOCKSTAT_KEY_* bit of a table that has it, if it needs one */
	const char *name; /* for --by and JSON; a stack has none */
	const char *in_table; /* what such a table calls it, if not @name */
	u32 derives_from; /* rows with that key have this one too */
	u32 refines; /* a stack comes only with one of those */
	const char *label; /* for messages, if it has no name */
	u32 format; /* the first saved format that has it, if not 1 */
	/* NULL to compare its parts, in their order. */
	int (*compare)(const struct row *a, const struct row *b);
};

enum part_type {
	PART_NUMBER, /* a u32 */
	PART_TASK_ID, /* of a struct task */
	PART_UNKNOWN_TASK, /* of such an id, only whether it is LOCKSTAT_TASK_UNKNOWN */
	PART_ADDRESS,
	PART_TEXT,
	PART_OPTIONAL_TEXT,
	PART_LOCK_TYPE,
	PART_WORD, /* a u8, for one of @words */
	PART_STACK,
};

/* A member of struct row. */
struct part {
	u32 keys; /* any of which brings it */
	enum part_type type;
	const char *name; /* in JSON */
	const char *heading; /* NULL if only JSON has it */
	size_t offset;
	size_t wait_offset; /* of a number or a task that struct lockstat_wait has ready; else 0 */
	const char *const *words;
	u32 column_keys; /* if not 0, it has a column only with one of these */
	bool is_detail; /* left out of tables and comparisons */
};

extern const struct key all_keys[];
extern const struct part all_parts[];

static inline const struct key *next_key(const struct key *key, u32 set)
{
	while (key->bit && !(key->bit & set))
		key++;
	return key->bit ? key : NULL;
}

static inline const struct part *next_part(const struct part *part, u32 set)
{
	while (part->keys && !(part->keys & set))
		part++;
	return part->keys ? part : NULL;
}

#define for_each_key(at, set) \
	for (const struct key *(at) = next_key(all_keys, set); (at); (at) = next_key((at) + 1, set))

#define for_each_part(at, set)                                          \
	for (const struct part *(at) = next_part(all_parts, set); (at); \
	     (at) = next_part((at) + 1, set))

#define PART(type, row, part) (*(type *)((char *)(row) + (part)->offset))

/* An unknown word gives 0. */
u32 key_from_name(const char *name);
/* All the words of --by, between commas. */
const char *key_names(void);
/* For messages: "lock, caller, stack (-v)". */
const char *keys_text(u32 keys);
/* Those of @wanted that rows with the keys @held cannot be regrouped by. */
u32 keys_missing(u32 held, u32 wanted);
/* Those of either that rows with both can be regrouped by. */
u32 keys_in_common(u32 a, u32 b);
/* With each key that a table can count by replaced by the one that it derives from, if any. */
u32 keys_at_source(u32 keys);
/* The oldest saved format whose readers know them all. */
u32 keys_format(u32 keys);
/* As LOCKSTAT_KEY_* bits. Of a key and its coarser form, only the former. */
u32 keys_in_module(u32 keys);

/* The word for the key of the module's tables that @key needs, or NULL if it needs none. */
static inline const char *key_in_table(const struct key *key)
{
	return key->in_module ? key->in_table ?: key->name : NULL;
}

static inline bool keys_have_type(u32 keys)
{
	return !keys_missing(keys, KEY_TYPE);
}

static inline bool keys_have_field(u32 keys, enum field_id field)
{
	return keys & OWNER_KEYS || !fields[field].needs_owner;
}

/* The field that weighs rows by @keys, and by default sorts them. */
static inline enum field_id keys_weight(u32 keys)
{
	return keys & OWNER_KEYS ? FIELD_BLAME : FIELD_WAIT_TOTAL;
}

/* With its mode if the keys tell modes apart, else the kind. */
const char *row_type_name(const struct row *row, u32 keys);
int row_compare(const struct row *a, const struct row *b, u32 keys);
void row_limit_stacks(struct row *row, size_t depth);
/* These spare what they refer to from the next transients_sweep(). */
void stack_keep(const struct stack *stack);
void row_keep(const struct row *row);

#endif /* MODEL_KEYS_H */
