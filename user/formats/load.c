// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <string.h>
#include <time.h>

#include "formats/json.h"
#include "formats/load.h"
#include "formats/load_row.h"
#include "util/moment.h"

/* A type is unavailable for no reason that the file gives, or that this reader knows. */
#define COVERAGE_UNEXPLAINED 0xff

static void get_blame(const struct node *node, struct result *result, struct stats *stats)
{
	struct blame *blame = &stats->blame;

	if (!member(node, "blame_ns")) {
		blame->ns = stats->total_ns;
		result->blames_first_holder = true;
		return;
	}
	blame->ns = get_count(node, "blame_ns");
	blame->hold_max_ns = get_optional_count(node, "hold_max_ns");
	blame->released_ns = get_optional_count(node, "released_ns");
	blame->last_reader_ns = get_optional_count(node, "last_reader_ns");
	if (blame->released_ns + blame->last_reader_ns > blame->ns)
		reject(node, "blame_ns", "at least the sum of its parts");
}

/* Where a file does not tell, it is still known of the types that do nothing but spin. */
static struct spin get_spin(const struct node *node, const struct result *result,
			    const struct row *row)
{
	u32 types = row->type == TYPE_MIXED ? result->types : BIT(row->type);

	if (!row->stats.count)
		return (struct spin){};
	if (member(node, "spin_total_ns"))
		return (struct spin){ get_count(node, "spin_total_ns"), .is_measured = true,
				      .is_incomplete = get_flag(node, "spin_is_lower_bound") };
	if (types & ~spinning_types())
		return (struct spin){ .is_incomplete = true };
	return (struct spin){ row->stats.total_ns, .is_measured = true };
}

/* Stacks are not among the "keys". The first row shows whether all have them; no row, any view. */
static u32 stack_keys(const struct node *first, u32 keys)
{
	bool no_row = !first || get_flag(first, "other");
	u32 stacks = 0;

	for_each_key(key, STACK_KEYS) {
		for_each_part(part, keys & key->refines ? key->bit : 0) {
			if (part->type == PART_STACK && (no_row || member(first, part->name)))
				stacks |= key->bit;
		}
	}
	return stacks;
}

static void get_rows(struct scanner *scanner, struct result *result)
{
	struct node node = { .file = scanner->name };

	while (scan_row(scanner, &node.object)) {
		struct row row = { .type = TYPE_MIXED };

		if (!node.row++)
			result->keys |= stack_keys(&node, result->keys);
		row.other = get_flag(&node, "other");
		get_row_keys(&node, &row, row.other ? 0 : result->keys);
		row.stats = get_stats(&node);
		row.stats.spin = get_spin(&node, result, &row);
		if (result->keys & OWNER_KEYS)
			get_blame(&node, result, &row.stats);
		result_add(result, &row);
	}
	if (!node.row)
		result->keys |= stack_keys(NULL, result->keys);
}

/* A key that a later release adds only splits rows, and regrouping joins them again. */
static u32 get_keys(const struct node *head)
{
	struct json_object *names = get_typed(head, "keys", json_type_array), *name;
	u32 keys = 0;

	for_each_element(name, names)
		keys |= key_from_name(json_object_get_string(name) ?: "");
	if (!keys)
		reject(head, "keys", "a list of the words of --by");
	return keys;
}

static u32 get_types(const struct node *head, const char *name)
{
	struct json_object *words = get_typed(head, name, json_type_array), *word;
	u32 types = 0;

	for_each_element(word, words)
		types |= types_from_name(json_object_get_string(word) ?: "");
	return types;
}

u8 get_coverage(const struct node *head, unsigned int type, bool unavailable)
{
	struct node all = within(head, member(head, "coverage"));
	const char *name = get_optional_text(&all, type_name(type)) ?: "";

	for (unsigned int coverage = 0; coverage < COVERAGE_UNEXPLAINED; coverage++) {
		if (!strcmp(name, coverage_name(coverage)) &&
		    coverage_is_blind(coverage) == unavailable)
			return coverage;
	}
	return unavailable ? COVERAGE_UNEXPLAINED : LOCKSTAT_COVERED;
}

void get_remarks(const struct node *head, struct result *result)
{
	struct json_object *remarks, *remark;

	if (!member(head, "remarks"))
		return;
	remarks = get_typed(head, "remarks", json_type_array);
	if (json_object_array_length(remarks) > MAX_REMARKS)
		reject(head, "remarks", intern_format("at most %d texts", MAX_REMARKS));
	for_each_element(remark, remarks) {
		if (!json_object_is_type(remark, json_type_string))
			reject(head, "remarks", "a list of texts");
		result_remark(result, intern(json_object_get_string(remark)));
	}
}

static void get_hang(const struct node *group, struct hang_list *list)
{
	struct hang hang = { .row.symbol = "" };

	get_row_keys(group, &hang.row, list->keys & ~(get_flag(group, "at_least") ? KEY_LOCK : 0));
	hang.tasks = get_integer(group, "tasks", 1, UINT32_MAX);
	hang.age_ns = get_count(group, "age_ns");
	hang.waited_ns = get_count(group, "waited_ns");
	hang_list_add(list, &hang);
}

static void get_hang_list(const struct node *node, struct hang_list *list)
{
	struct json_object *groups = get_typed(node, "groups", json_type_array), *element;
	u64 tasks, locks;

	list->keys = get_keys(node) | HANG_KEYS;
	for_each_element(element, groups) {
		struct node group = within(node, element);

		if (!index && member(&group, "stack"))
			list->keys |= KEY_STACK;
		if (!index && member(&group, "user_stack"))
			list->keys |= KEY_USER_STACK;
		get_hang(&group, list);
	}
	hang_list_regroup(list, list->keys);
	tasks = hang_list_tasks(list);
	locks = hang_list_locks(list);
	list->more_tasks = get_integer(node, "tasks", tasks, UINT32_MAX) - tasks;
	list->more_locks = max_u64(get_integer(node, "locks", 0, UINT32_MAX), locks) - locks;
}

void get_hangs(const struct node *head, struct hangs *hangs)
{
	hangs->listed = member(head, hang_state_names[HANG_STUCK]);
	hangs->has_breaks = get_flag(head, "broke_off");
	hangs->doubt = get_optional_text(head, "stuck_doubt");
	for (int state = 0; state < NR_HANG_STATES; state++) {
		const char *name = hang_state_names[state];
		struct node list;

		if (!member(head, name))
			continue;
		list = within(head, get_typed(head, name, json_type_object));
		get_hang_list(&list, &hangs->lists[state]);
	}
}

static void get_gaps(const struct node *head, struct result *result)
{
	struct node losses = within(head, get_typed(head, "losses", json_type_object));
	u32 unavailable = get_types(head, "unavailable");

	result->open_waits = get_count(head, "open_waits");
	result->omitted_rows = get_optional_count(head, "omitted_rows");
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++)
		result->losses[loss] = get_optional_count(&losses, loss_name(loss));
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++)
		result->coverage[type] = get_coverage(head, type, unavailable & BIT(type));

	result->types = member(head, "types") ? get_types(head, "types") : KERNEL_TYPES;
	result->stopped = get_flag(head, "stopped");
	result->other_unfiltered = get_flag(head, "other_unfiltered");
	result->blames_first_holder = get_flag(head, "blames_first_holder");
	get_remarks(head, result);
}

static u64 get_time_ns(const struct node *head)
{
	struct tm utc = {};
	const char *text, *rest;
	u64 ns;

	if (member(head, "time_ns") || !member(head, "time"))
		return get_optional_count(head, "time_ns");
	text = peek_text(head, "time");
	rest = strptime(text, "%FT%TZ", &utc);
	if (!rest || *rest || !read_moment(text, 0, &ns))
		reject(head, "time", "of the form 2026-01-31T23:59:59Z");
	return ns;
}

static struct lockstat_table_config get_table(const struct node *head)
{
	struct lockstat_table_config table = {};
	struct json_object *names, *name;
	struct node node;

	if (!member(head, "table"))
		return table;
	node = within(head, get_typed(head, "table", json_type_object));
	table.max_rows = get_integer(&node, "max_rows", 1, UINT32_MAX);
	names = get_typed(&node, "keys", json_type_array);
	for_each_element(name, names) {
		for_each_key(key, ~0U) {
			if (key->in_module &&
			    !strcmp(key_in_table(key), json_object_get_string(name) ?: ""))
				table.keys |= key->in_module;
		}
	}
	return table;
}

static struct origin get_origin(const struct node *head)
{
	return (struct origin){
		.time_ns = get_time_ns(head),
		.since_ns = get_optional_count(head, "since_ns"),
		.command = get_optional_text(head, "command"),
		.scope = get_optional_text(head, "scope"),
		.filters = get_optional_text(head, "filters"),
		.max_stack = min_u64(get_optional_count(head, "max_stack"), LOCKSTAT_MAX_FRAMES),
		.table = get_table(head),
		.is_saved = true,
	};
}

void check_format_number(const struct node *head)
{
	struct json_object *format = member(head, "format");

	if (json_object_is_type(format, json_type_int) &&
	    json_object_get_int(format) > JSON_NEWEST_FORMAT)
		die("%s has format %s, newer than the format %d that this reader knows; upgrade it",
		    head->file, json_object_get_string(format), JSON_NEWEST_FORMAT);
	get_integer(head, "format", 1, JSON_NEWEST_FORMAT);
}

static void check_format(const struct node *head)
{
	struct json_object *format = member(head, "format");

	if (json_object_is_type(format, json_type_int))
		check_format_number(head);
	if (member(head, WHY_MEMBER) && !member(head, "rows"))
		die("%s has the findings of 'why', and no rows; show it with '" PROGRAM " why -i'",
		    head->file);
	if (!format || !member(head, "rows"))
		die("%s is JSON, but not a result of '" PROGRAM " --json': it has no \"%s\"",
		    head->file, format ? "rows" : "format");
	check_format_number(head);
}

void result_load(struct json_object *head, struct scanner *scanner, struct result *result)
{
	const struct node node = { .object = head, .file = scanner->name };

	check_format(&node);
	*result = (struct result){ .origin = get_origin(&node) };
	result->keys = get_keys(&node);
	result->host = get_text(&node, "host");
	result->kernel = get_text(&node, "kernel");
	result->source = get_text(&node, "source");
	result->duration_ns = get_count(&node, "duration_ns");
	result->interval = get_optional_count(&node, "interval");
	get_gaps(&node, result);
	get_hangs(&node, &result->hangs);
	get_typed(&node, "rows", json_type_array);
	get_rows(scanner, result);
}
