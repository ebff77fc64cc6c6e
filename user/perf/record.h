/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of the perf records that we ask for; see perf_event_open(2). */
#ifndef PERF_RECORD_H
#define PERF_RECORD_H

#include <linux/perf_event.h>

#include "util/util.h"

/* What every event asks for. It may add PERF_SAMPLE_READ, of its group, and PERF_SAMPLE_RAW. */
#define RECORD_SAMPLE_TYPE (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

/* Follows the address in a sample, and ends every other record. */
struct record_origin {
	u32 pid;
	u32 tid;
	u64 time;
	u32 cpu;
	u32 reserved;
};

#define RECORD_MIN_SIZE (sizeof(struct perf_event_header) + sizeof(struct record_origin))

struct sample_record {
	struct perf_event_header header;
	u64 ip;
	struct record_origin origin;
	u64 rest[];
};

struct lost_record {
	struct perf_event_header header;
	u64 id;
	u64 lost;
};

struct comm_record {
	struct perf_event_header header;
	u32 pid;
	u32 tid;
	char comm[];
};

/* For both fork and exit. */
struct task_record {
	struct perf_event_header header;
	u32 pid;
	u32 parent_pid;
	u32 tid;
	u32 parent_tid;
	u64 time;
};

struct mmap2_record {
	struct perf_event_header header;
	u32 pid;
	u32 tid;
	u64 start;
	u64 size;
	u64 offset;
	u32 major;
	u32 minor;
	u64 inode;
	u64 inode_generation;
	u32 protection;
	u32 flags;
	char path[];
};

/* Code that the kernel has generated or freed. The headers of Linux 5.0 and older lack these. */
#define RECORD_KSYMBOL 17
#define KSYMBOL_BPF 1
#define KSYMBOL_UNREGISTERED BIT(0)

struct ksymbol_record {
	struct perf_event_header header;
	u64 address;
	u32 size;
	__u16 kind;
	__u16 flags;
	char name[];
};

/* Its pointers lead into the record. */
struct sample {
	u64 ip;
	u64 time; /* as monotonic_ns() */
	u32 pid;
	u32 tid;
	u32 cpu;
	bool in_guest; /* the thread was running a virtual machine, whose addresses are its own */
	const u64 *counts; /* of the group's events, the leader first */
	size_t nr_counts;
	const void *raw; /* not aligned */
	size_t raw_size;
};

void record_ask_for_ksymbols(struct perf_event_attr *attr);

const struct record_origin *record_origin(const struct perf_event_header *record);
/* Returns false if the record is too short for what @sample_type promises. */
bool record_parse_sample(const struct perf_event_header *record, u64 sample_type,
			 struct sample *sample);

#endif /* PERF_RECORD_H */
