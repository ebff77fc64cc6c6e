// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "model/program.h"

const struct source_place *location_of(const char *object, const char *file, u32 line)
{
	const struct source_place location = { intern(object), file ? intern(file) : NULL, line };

	return intern_bytes(&location, sizeof(location));
}

bool is_system_library(const char *path)
{
	return !fnmatch("@(lib@(c|pthread|rt|dl|stdc++|c++|gcc_s)@(.so|-[0-9]|.musl)*|ld-*.so*)",
			basename(path), FNM_EXTMATCH);
}

const struct frame *program_frame(const struct stack *user_stack)
{
	for (size_t i = 0; i < user_stack->depth; i++) {
		const struct source_place *location = user_stack->frames[i].location;

		if (location && *location->object && !is_system_library(location->object))
			return &user_stack->frames[i];
	}
	return NULL;
}
