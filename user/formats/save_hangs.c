// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "formats/row_cells.h"
#include "formats/save_hangs.h"

/* Of a group, apart from its keys: itself, and its figures. */
#define VALUES_OF_FIGURES 5
#define VALUES_OF_FRAME 3
#define VALUES_OF_USER_FRAME 6

/* Older readers refuse a result with more than 4096 values outside its rows. */
static const size_t max_values[NR_HANG_STATES] = {
	[HANG_STUCK] = 2400,
	[HANG_WAITING] = 400,
	[HANG_ENDED] = 800,
};

static size_t groups_that_fit(const struct hang_list *list, enum hang_state state)
{
	size_t values = VALUES_OF_FIGURES, in_stacks = 0;

	for_each_part(part, list->keys)
		values++;
	for (size_t i = 0; i < list->count; i++) {
		const struct row *row = &list->all[i].row;

		in_stacks =
			max_u64(in_stacks,
				(list->keys & KEY_STACK ? VALUES_OF_FRAME * row->stack.depth : 0) +
					(list->keys & KEY_USER_STACK ?
						 VALUES_OF_USER_FRAME * row->user_stack.depth :
						 0));
	}
	return max_values[state] / (values + 1 + in_stacks);
}

static struct json_object *group_in_json(const struct hang *hang, u32 keys, bool is_brief)
{
	struct line line = { .medium = MEDIUM_JSON };

	line_add_keys(&line, &hang->row, hang_has_lock(hang) ? keys : keys & ~KEY_LOCK);
	ADD_CELL(&line, .name = "tasks", COUNT(hang->tasks));
	ADD_CELL(&line, .name = "age_ns", TIME(hang->age_ns));
	if (!hang_has_lock(hang))
		ADD_CELL(&line, .name = "at_least", JSON(json_object_new_boolean(true)));
	ADD_CELL(&line, .name = "waited_ns", TIME(hang->waited_ns));
	if (is_brief)
		line_shorten_stacks(&line);
	return line_to_json(&line);
}

/* To name every lock matters more than to tell its waiters apart. */
static void add_list(struct json_object *object, const struct hang_list *whole,
		     enum hang_state state, bool is_brief)
{
	struct json_object *groups;
	struct hang_list list;

	hang_list_copy(&list, whole);
	hang_list_regroup(&list, list.keys);
	if (list.count > groups_that_fit(&list, state))
		hang_list_regroup(&list, HANG_KEYS);
	hang_list_limit(&list, groups_that_fit(&list, state));

	json_add_u64(object, "tasks", hang_list_tasks(&list));
	json_add_u64(object, "locks", hang_list_locks(&list));
	json_add_keys(object, list.keys);
	groups = json_add_array(object, "groups");
	for (size_t i = 0; i < list.count; i++)
		json_append(groups, group_in_json(&list.all[i], list.keys, is_brief));
	free(list.all);
}

static void add_hangs(struct json_object *head, const struct hangs *hangs, bool is_brief)
{
	for (int state = 0; state < NR_HANG_STATES; state++) {
		const struct hang_list *list = &hangs->lists[state];

		if (hang_list_tasks(list) || (state == HANG_STUCK && hangs->listed && !is_brief))
			add_list(json_add_object(head, hang_state_names[state]), list, state,
				 is_brief);
	}
	if (hangs->has_breaks)
		json_add_bool(head, "broke_off", true);
	if (hangs->doubt)
		json_add_text(head, "stuck_doubt", hangs->doubt);
}

void json_add_hangs(struct json_object *head, const struct hangs *hangs)
{
	add_hangs(head, hangs, false);
}

void json_add_brief_hangs(struct json_object *head, const struct hangs *hangs)
{
	add_hangs(head, hangs, true);
}
