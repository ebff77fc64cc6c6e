/* SPDX-License-Identifier: GPL-2.0 */
/* Samples of AMD's Instruction-Based Sampling, the same whether live or from a recording. */
#ifndef IBS_SAMPLE_H
#define IBS_SAMPLE_H

#include "perf/tasks.h"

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

static inline const char *ibs_kind_name(enum ibs_kind kind)
{
	return kind == IBS_OP ? "op" : "fetch";
}

static inline size_t ibs_min_registers(enum ibs_kind kind)
{
	return kind == IBS_OP ? OP_BRANCH_TARGET : FETCH_EXTENDED;
}

#endif /* IBS_SAMPLE_H */
