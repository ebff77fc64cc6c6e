// SPDX-License-Identifier: GPL-2.0
#include "perf/record.h"

/* The bit field "ksymbol", in the word of flags that follows read_format. */
#define ATTR_FLAGS_OFFSET (offsetof(struct perf_event_attr, read_format) + sizeof(u64))
#define ATTR_KSYMBOL_BIT 29

void record_ask_for_ksymbols(struct perf_event_attr *attr)
{
	((u8 *)attr)[ATTR_FLAGS_OFFSET + ATTR_KSYMBOL_BIT / 8] |= BIT(ATTR_KSYMBOL_BIT % 8);
}

const struct record_origin *record_origin(const struct perf_event_header *record)
{
	const struct record_origin *end = (const void *)((const u8 *)record + record->size);

	if (record->type == PERF_RECORD_SAMPLE)
		return &((const struct sample_record *)record)->origin;
	return end - 1;
}

bool record_parse_sample(const struct perf_event_header *record, u64 sample_type,
			 struct sample *sample)
{
	const struct sample_record *fixed = (const void *)record;
	u32 mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const u64 *next = fixed->rest;
	size_t words;

	if (record->size < sizeof(*fixed))
		return false;
	words = (record->size - sizeof(*fixed)) / sizeof(u64);
	*sample = (struct sample){
		.ip = fixed->ip,
		.time = fixed->origin.time,
		.pid = fixed->origin.pid,
		.tid = fixed->origin.tid,
		.cpu = fixed->origin.cpu,
		.in_guest = mode == PERF_RECORD_MISC_GUEST_KERNEL ||
			    mode == PERF_RECORD_MISC_GUEST_USER,
	};
	if (sample_type & PERF_SAMPLE_READ) {
		if (!words || *next >= words)
			return false;
		sample->nr_counts = *next;
		sample->counts = next + 1;
		next += 1 + sample->nr_counts;
		words -= 1 + sample->nr_counts;
	}
	if (sample_type & PERF_SAMPLE_RAW) {
		const u32 *size = (const u32 *)next;

		if (!words || *size > words * sizeof(u64) - sizeof(*size))
			return false;
		sample->raw_size = *size;
		sample->raw = size + 1;
	}
	return true;
}
