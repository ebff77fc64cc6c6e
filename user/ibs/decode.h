/* SPDX-License-Identifier: GPL-2.0 */
/* From a sample's registers to the fields that docs/formats.rst describes. */
#ifndef IBS_DECODE_H
#define IBS_DECODE_H

#include "ibs/sample.h"

/* In the order in which they are shown. */
enum ibs_field {
	IBS_PERIOD,
	IBS_ENABLE,
	IBS_VALID,
	IBS_RIP,
	IBS_LOAD,
	IBS_STORE,
	IBS_LOCKED,
	IBS_PREFETCH,
	IBS_WIDTH,
	IBS_LIN_VALID,
	IBS_LIN_ADDR,
	IBS_PHYS_VALID,
	IBS_PHYS_ADDR,
	IBS_PAGE_SIZE,
	IBS_MISALIGNED,
	IBS_WRITE_COMBINING,
	IBS_UNCACHED,
	IBS_DC_MISS,
	IBS_IC_MISS,
	IBS_OP_CACHE_MISS,
	IBS_L2_MISS,
	IBS_L3_MISS,
	IBS_MISS_NO_MAB,
	IBS_OPEN_REQUESTS,
	IBS_DATA_SRC,
	IBS_SOURCE,
	IBS_HIT_STATE,
	IBS_REMOTE_NODE,
	IBS_MISS_LAT_RAW,
	IBS_LOAD_MISS_LAT,
	IBS_L1_DTLB_MISS,
	IBS_L2_DTLB_MISS,
	IBS_L1_DTLB_2M,
	IBS_L1_DTLB_1G,
	IBS_L1_ITLB_MISS,
	IBS_L2_ITLB_MISS,
	IBS_TLB_REFILL_LAT,
	IBS_BRANCH,
	IBS_TAKEN,
	IBS_MISPREDICTED,
	IBS_RETURN,
	IBS_BRANCH_TARGET,
	IBS_FUSED,
	IBS_MICROCODE,
	IBS_RIP_INVALID,
	IBS_CNT_CTL,
	IBS_TAG_TO_RET,
	IBS_COMP_TO_RET,
	IBS_RAND_EN,
	IBS_FETCH_COUNT,
	IBS_FETCH_COMPLETE,
	IBS_FETCH_LAT,
	NR_IBS_FIELDS,
};

enum ibs_type {
	IBS_AS_FLAG,
	IBS_AS_NUMBER,
	IBS_AS_ADDRESS,
	IBS_AS_TEXT,
};

struct ibs_field_info {
	const char *name;
	enum ibs_type type;
	bool in_listing; /* the others would only crowd a sample's line */
};

/* Registers keep leftovers of earlier samples. A field that holds one is not known, and is 0. */
struct ibs_value {
	bool is_known;
	union {
		u64 number;
		const char *text;
	};
};

struct ibs_decoded {
	struct ibs_value field[NR_IBS_FIELDS];
};

extern const struct ibs_field_info ibs_fields[NR_IBS_FIELDS];

void ibs_decode(const struct ibs_source *source, const struct ibs_sample *sample,
		struct ibs_decoded *decoded);
/* Whether an erratum says that the whole sample must be ignored. */
bool ibs_is_bogus(const struct ibs_source *source, const struct ibs_sample *sample);

#endif /* IBS_DECODE_H */
