// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "perf/record.h"
#include "perf/ring.h"

int ring_map(struct ring *ring, int fd, size_t size)
{
	u8 *base = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (base == MAP_FAILED)
		return -errno;
	*ring = (struct ring){ (void *)base, base + getpagesize(), size };
	return 0;
}

void ring_unmap(struct ring *ring)
{
	if (ring->control)
		munmap(ring->control, getpagesize() + ring->size);
	*ring = (struct ring){};
}

static void copy_out(const struct ring *ring, u64 position, void *to, size_t size)
{
	size_t start = position & (ring->size - 1);
	size_t before_end = min_u64(size, ring->size - start);

	memcpy(to, ring->data + start, before_end);
	memcpy((u8 *)to + before_end, ring->data, size - before_end);
}

static void queue_add(struct record_queue *queue, struct perf_event_header *record)
{
	struct queued_record queued = { record_origin(record)->time, queue->arrivals++, record };

	queue->newest = max_u64(queue->newest, queued.time);
	APPEND(queue->records, queue->count, queued);
}

size_t ring_take(struct ring *ring, struct record_queue *queue)
{
	/* Pairs with the kernel's barrier between writing a record and publishing the head. */
	u64 head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	u64 start = ring->control->data_tail;
	struct perf_event_header header, *record;

	for (u64 tail = start; tail != head; tail += header.size) {
		copy_out(ring, tail, &header, sizeof(header));
		if (header.size < RECORD_MIN_SIZE || header.size > head - tail ||
		    header.size % sizeof(u64))
			die("the kernel's perf buffer holds a record of %u bytes", header.size);
		record = must(malloc(header.size));
		copy_out(ring, tail, record, header.size);
		queue_add(queue, record);
	}
	/* The kernel must not reuse the space before the copies are complete. */
	__atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
	return head - start;
}

static int by_time(const void *left, const void *right)
{
	const struct queued_record *a = left, *b = right;

	return compare_u64(a->time, b->time) ?: compare_u64(a->arrival, b->arrival);
}

static void deliver(struct record_queue *queue, u64 until, record_handler *handle, void *context)
{
	struct queued_record *records = queue->records;
	size_t count = queue->count;

	if (count)
		qsort(records, count, sizeof(*records), by_time);
	queue->records = NULL;
	queue->count = 0;
	for (size_t i = 0; i < count; i++) {
		if (records[i].time > until) {
			APPEND(queue->records, queue->count, records[i]);
			continue;
		}
		handle(records[i].record, context);
		free(records[i].record);
	}
	free(records);
}

void queue_end_round(struct record_queue *queue, record_handler *handle, void *context)
{
	deliver(queue, queue->safe, handle, context);
	queue->safe = queue->newest;
}

void queue_flush(struct record_queue *queue, record_handler *handle, void *context)
{
	deliver(queue, queue->newest, handle, context);
}
