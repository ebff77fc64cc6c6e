// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <string.h>

#include "symbols/variables.h"

/* Before the next variable: most are aligned to at most a cache line, and a few to a page. */
#define USUAL_PADDING 63
#define MAX_PADDING 4095

/* As rcu_state is a struct rcu_state, and init_net a struct net. */
static bool ends_with_struct(const char *struct_name, const void *argument)
{
	const char *symbol = argument;
	size_t length = strlen(struct_name), total = strlen(symbol);

	return length <= total && !strcmp(symbol + total - length, struct_name) &&
	       (length == total || symbol[total - length - 1] == '_');
}

static bool is_helpers_struct(const char *struct_name, const void *within)
{
	return within && is_one_of(struct_name, within);
}

/* Static variables of several files may share a name, and must then agree. */
static struct verdict as_declared(const struct type_unit *unit, const struct variable *variable,
				  unsigned int type)
{
	const char *path = NULL;

	for_each_named_type(declared, unit, LAYOUT_VARIABLE) {
		const char *found;

		if (strcmp(declared->name, variable->symbol) != 0)
			continue;
		found = layout_lock_at(unit->btf, layout_variable_type(unit->btf, declared->id),
				       variable->offset, type)
				.text;
		if (!found || (path && path != found))
			return (struct verdict){};
		path = found;
	}
	return (struct verdict){ variable->symbol, path, path ? GROUND_OBJECT : GROUND_NONE };
}

struct verdict variable_judge(struct types *types, const struct variable *variable, u64 span,
			      unsigned int type, const struct taker *taker)
{
	const struct type_unit *unit = types_of(types, variable->module);
	struct shape shape = {
		.min_size = span - min_u64(span, MAX_PADDING),
		.max_size = span ?: UINT32_MAX,
		.offset = variable->offset,
		.lock_type = type,
		.is_variable = true,
		.is_called = ends_with_struct,
		.argument = variable->symbol,
	};
	struct verdict verdict = {};

	if (!unit)
		return verdict;
	verdict = as_declared(unit, variable, type);
	if (!verdict.ground && unit != types->kernel)
		verdict = candidates_judge_by_name(unit, false, &shape);
	if (!verdict.ground)
		verdict = candidates_judge_by_name(types->kernel, false, &shape);
	if (verdict.ground || !span)
		return verdict;

	shape.min_size = span - min_u64(span, USUAL_PADDING);
	shape.is_called = is_helpers_struct;
	shape.argument = taker->within;
	verdict = candidates_judge(types, &shape, taker);
	/* The size is only a bound, so that more structs fit by chance than on the heap. */
	return verdict.ground >= GROUND_KIN ? verdict : (struct verdict){};
}
