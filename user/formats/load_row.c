// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "formats/load_row.h"
#include "model/program.h"
#include "util/parse.h"
#include "util/transient.h"

static u64 get_address(const struct node *node, const char *name)
{
	u64 address;

	if (!read_number(peek_text(node, name), 16, &address))
		reject(node, name, "a hexadecimal number of at most 64 bits");
	return address;
}

static struct frame get_frame(const struct node *node)
{
	struct frame frame = { get_address(node, "address"), get_text(node, "symbol"), NULL };

	if (member(node, "object"))
		frame.location =
			location_of(peek_text(node, "object"), get_optional_text(node, "file"),
				    get_optional_count(node, "line"));
	return frame;
}

/* A history has only the symbols. */
struct stack get_stack(const struct node *node, const char *name)
{
	struct json_object *array = get_typed(node, name, json_type_array), *element;
	struct frame frames[LOCKSTAT_MAX_FRAMES] = {};
	size_t depth = 0;

	if (json_object_array_length(array) > ARRAY_SIZE(frames))
		reject(node, name, intern_format("at most %d frames", LOCKSTAT_MAX_FRAMES));
	for_each_element(element, array) {
		struct node frame = within(node, element);

		if (json_object_is_type(element, json_type_string))
			frames[depth++].symbol = intern(json_object_get_string(element));
		else
			frames[depth++] = get_frame(&frame);
	}
	return (struct stack){ intern_bytes(frames, depth * sizeof(*frames)), depth };
}

/* A kind is kept as the first of its types. */
static u8 get_type(const struct node *node)
{
	u8 type = type_from_name(get_text(node, "type"));

	if (type == TYPE_MIXED)
		reject(node, "type", "a lock type that this reader knows");
	return type;
}

static const char *get_name(const struct node *node, const char *name)
{
	return (node->is_passing ? transient : intern)(peek_text(node, name));
}

static void get_part(const struct node *node, struct row *row, const struct part *part)
{
	switch (part->type) {
	case PART_NUMBER:
		PART(u32, row, part) = get_integer(node, part->name, 0, UINT32_MAX);
		break;
	case PART_TASK_ID:
		PART(int, row, part) = get_integer(node, part->name, INT_MIN, INT_MAX);
		break;
	case PART_UNKNOWN_TASK:
		if (get_flag(node, part->name))
			PART(int, row, part) = LOCKSTAT_TASK_UNKNOWN;
		break;
	case PART_ADDRESS:
		PART(u64, row, part) = get_address(node, part->name);
		break;
	case PART_TEXT:
		PART(const char *, row, part) = get_name(node, part->name);
		break;
	case PART_OPTIONAL_TEXT:
		PART(const char *, row, part) =
			member(node, part->name) ? get_name(node, part->name) : NULL;
		break;
	case PART_LOCK_TYPE:
		PART(u8, row, part) = get_type(node);
		break;
	case PART_WORD:
		PART(u8, row, part) = word_index(part->words, get_text(node, part->name));
		break;
	case PART_STACK:
		PART(struct stack, row, part) = get_stack(node, part->name);
		break;
	}
}

void get_row_keys(const struct node *node, struct row *row, u32 keys)
{
	for_each_part(part, keys)
		get_part(node, row, part);
}

struct stats get_stats(const struct node *node)
{
	struct json_object *histogram = get_typed(node, "histogram", json_type_array), *element;
	u64 count = get_count(node, "contended"), in_buckets = 0;
	struct lockstat_stats buckets = {};
	struct stats stats;

	for_each_element(element, histogram) {
		struct node entry = within(node, element);
		u64 from_ns = get_count(&entry, "from_ns"), waits = get_count(&entry, "count");
		int bucket = LOCKSTAT_NR_BUCKETS - 1;

		while (LOCKSTAT_BUCKET_START_NS(bucket) > from_ns)
			bucket--;
		buckets.histogram[bucket] += waits;
		in_buckets += waits;
		if (in_buckets > count)
			reject(node, "histogram", "of no more waits than \"contended\"");
	}
	stats = stats_pack(&buckets);
	for (const struct field *field = fields; field < fields + NR_FIELDS; field++) {
		if (field_is_stored(field))
			STORED_FIELD(&stats, field) = get_count(node, field->json_name);
	}
	return stats;
}
