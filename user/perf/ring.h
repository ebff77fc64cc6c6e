/* SPDX-License-Identifier: GPL-2.0 */
/* The buffers in which the kernel leaves perf records, and the merging of several by time. */
#ifndef PERF_RING_H
#define PERF_RING_H

#include <linux/perf_event.h>

#include "util/util.h"

/* The kernel advances data_head in @control, and we advance data_tail. Neither ever wraps. */
struct ring {
	struct perf_event_mmap_page *control;
	const u8 *data;
	size_t size; /* a power of two */
};

struct queued_record {
	u64 time;
	u64 arrival; /* keeps the order of records with the same time */
	struct perf_event_header *record;
};

/*
 * Records on their way from the rings. A round empties every ring once, so a ring read early in it
 * may later get records older than those of a ring read late. It cannot get any older than the
 * rounds before, so a record is safe to deliver one round after it was taken.
 */
struct record_queue {
	struct queued_record *records;
	size_t count;
	u64 arrivals;
	u64 newest;
	u64 safe; /* @newest as the last round left it */
};

typedef void record_handler(const struct perf_event_header *record, void *context);

/* Returns 0 or -errno. */
int ring_map(struct ring *ring, int fd, size_t size);
void ring_unmap(struct ring *ring);
/* Moves the ring's records to @queue, and returns how many bytes they took. */
size_t ring_take(struct ring *ring, struct record_queue *queue);

/* Ends a round, and delivers the records that no later one can precede, oldest first. */
void queue_end_round(struct record_queue *queue, record_handler *handle, void *context);
/* Delivers all that is left. */
void queue_flush(struct record_queue *queue, record_handler *handle, void *context);

#endif /* PERF_RING_H */
