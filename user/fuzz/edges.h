/* SPDX-License-Identifier: GPL-2.0 */
/* A mutator for the targets that take JSON. */
#ifndef FUZZ_EDGES_H
#define FUZZ_EDGES_H

#include <stdlib.h>
#include <string.h>

#include "fuzz/harness.h"

static const char *const edge_values[] = {
	"0",
	"1",
	"-1",
	"1e18",
	"4294967296",
	"4611686018427387904",
	"9223372036854774784",
	"9223372036854775807",
	"18446744073709551615",
	"NaN",
	"null",
	"true",
	"[]",
	"{}",
	"\"\"",
	"\"0x0\"",
	"\"\\u001b[2J\\n\\t\"",
	"\"\\u202e\\u4e16\\u0301\\ud800\xff\"",
	"\"=<&,;\\\"\\\\x00\"",
};

/* Few changes of bytes leave JSON valid, so one in four puts an edge case after a colon. */
static inline size_t mutate_json(u8 *bytes, size_t size, size_t max_size, unsigned int seed)
{
	const char *value = edge_values[rand_r(&seed) % ARRAY_SIZE(edge_values)];
	size_t length = strlen(value), start = rand_r(&seed) % (size + 1), end;

	while (start < size && bytes[start++] != ':')
		;
	for (end = start; end < size && !strchr(",}", bytes[end]); end++)
		;
	if (rand_r(&seed) % 4 || end == size || size - (end - start) + length > max_size)
		return LLVMFuzzerMutate(bytes, size, max_size);
	return fuzz_replace(bytes, size, start, end, value);
}

#endif /* FUZZ_EDGES_H */
