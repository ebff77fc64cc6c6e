// SPDX-License-Identifier: GPL-2.0
/* A recording, through every view of 'ibs report'; and the perf buffer that samples come from. */
#include "fuzz/harness.h"
#include "perf/record.h"
#include "perf/ring.h"

#define RING_SIZE 4096

static const char *const lines[] = {
	"ibs report FILE --raw",	  "ibs report FILE --json",
	"ibs report FILE --by symbol",	  "ibs report FILE --by symbol --json -E 2",
	"ibs report FILE --by line -E 2", "ibs report FILE --by line --json",
};

static bool is_within(const struct perf_event_header *record, const void *part, size_t size)
{
	size_t offset = (const u8 *)part - (const u8 *)record;

	return !part || (offset <= record->size && size <= record->size - offset);
}

static void check_record(const struct perf_event_header *record, void *last_time)
{
	static const u64 extras[] = { 0, PERF_SAMPLE_READ, PERF_SAMPLE_RAW,
				      PERF_SAMPLE_READ | PERF_SAMPLE_RAW };
	struct sample sample;

	REQUIRE(record_origin(record)->time >= *(u64 *)last_time);
	*(u64 *)last_time = record_origin(record)->time;
	for (size_t i = 0; record->type == PERF_RECORD_SAMPLE && i < ARRAY_SIZE(extras); i++) {
		if (!record_parse_sample(record, RECORD_SAMPLE_TYPE | extras[i], &sample))
			continue;
		REQUIRE(is_within(record, sample.counts, sample.nr_counts * sizeof(u64)));
		REQUIRE(is_within(record, sample.raw, sample.raw_size));
	}
}

/* The bytes lie across the end of the ring. */
static void read_ring(const struct input *input)
{
	static u8 data[RING_SIZE];
	u64 size = min_u64(input->size, RING_SIZE), tail = RING_SIZE - size / 16 * 8, time = 0;
	struct perf_event_mmap_page control = { .data_tail = tail, .data_head = tail + size };
	struct record_queue queue = {};

	for (size_t i = 0; i < size; i++)
		data[(tail + i) % RING_SIZE] = input->bytes[i];
	REQUIRE(ring_take(&(struct ring){ &control, data, RING_SIZE }, &queue) == size);
	queue_end_round(&queue, check_record, &time);
	queue_flush(&queue, check_record, &time);
	REQUIRE(!queue.count);
}

void fuzz_one(const char *bytes, size_t size)
{
	fuzz_run(read_ring, bytes, size);

	/* A damaged recording fails too, but only after showing the samples before the damage. */
	if (!*fuzz_command("ibs report FILE", bytes, size).output)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		fuzz_command(lines[i], bytes, size);
}
