/* SPDX-License-Identifier: GPL-2.0 */
/* Samples of AMD's Instruction-Based Sampling, the same whether live or from a recording. */
#ifndef IBS_SAMPLE_H
#define IBS_SAMPLE_H

#include <stdio.h>

#include "perf/tasks.h"
#include "util/output.h"

#define IBS_MAX_REGISTERS 16
#define IBS_PERIOD_UNIT 16

/* Bits of CPUID 0x8000001B, which the kernel puts before the registers of each sample. */
#define IBS_CAP_BRANCH_TARGET BIT(5)
#define IBS_CAP_FETCH_EXTENDED BIT(9)
#define IBS_CAP_ZEN4 BIT(11)
#define IBS_CAP_PAGE_SIZE BIT(19)

/* Recordings hold these numbers. */
enum ibs_kind {
	IBS_OP,
	IBS_FETCH,
	NR_IBS_KINDS,
};

enum ibs_op_register {
	OP_CONTROL,
	OP_RIP,
	OP_DATA,
	OP_DATA2,
	OP_DATA3,
	OP_LINEAR,
	OP_PHYSICAL,
	OP_BRANCH_TARGET, /* the first that a CPU may lack */
};

enum ibs_fetch_register {
	FETCH_CONTROL,
	FETCH_LINEAR,
	FETCH_PHYSICAL,
	FETCH_EXTENDED, /* likewise */
};

/* What was sampled, and on which CPU model: its errata change the meaning of some bits. */
struct ibs_source {
	enum ibs_kind kind;
	u64 period;
	u32 family;
	u32 model;
	u32 stepping;
	const char *cpu_name;
};

struct ibs_sample {
	u64 time;
	u32 cpu;
	u32 pid;
	u32 tid;
	u32 caps;
	size_t nr_registers; /* at least ibs_min_registers() */
	u64 registers[IBS_MAX_REGISTERS];
	const char *comm; /* interned; NULL if unknown */
	struct location code;
	struct location data;
};

/*
 * A run of samples on its way to @out. Whoever produces it fills in @source, and calls
 * ibs_stream_open(), ibs_stream_add() for each sample, and ibs_stream_close().
 */
struct ibs_stream {
	const struct ibs_sink *sink;
	struct output *output;
	FILE *out;
	bool awaits_sample; /* the sink has not begun, so an older file is still there */
	void *state; /* the sink's own */
	bool json; /* for the sinks that sum */
	size_t max_rows; /* likewise; 0 for all */
	struct ibs_source source;
	u64 count;
	u64 bogus; /* samples dropped because of an erratum */
	u64 folded; /* samples that a full table summed as (other) */
	u64 lost;
	u64 throttled;
	bool is_complete; /* if not, the two losses are unknown */
};

/* @begin and @end are optional. */
struct ibs_sink {
	void (*begin)(struct ibs_stream *stream);
	void (*add)(struct ibs_stream *stream, const struct ibs_sample *sample);
	void (*end)(struct ibs_stream *stream);
	bool sums; /* and so writes nothing before its end */
};

void ibs_stream_open(struct ibs_stream *stream, struct output *output);
void ibs_stream_add(struct ibs_stream *stream, const struct ibs_sample *sample);
/* What has been written so far then outlasts a full disk or a kill. */
void ibs_stream_flush(struct ibs_stream *stream);
void ibs_stream_close(struct ibs_stream *stream);

/* In place of open and close, for a stream that has only @out and no @output. */
void ibs_stream_begin(struct ibs_stream *stream);
void ibs_stream_end(struct ibs_stream *stream);

static inline const char *ibs_kind_name(enum ibs_kind kind)
{
	return kind == IBS_OP ? "op" : "fetch";
}

static inline size_t ibs_min_registers(enum ibs_kind kind)
{
	return kind == IBS_OP ? OP_BRANCH_TARGET : FETCH_EXTENDED;
}

#endif /* IBS_SAMPLE_H */
