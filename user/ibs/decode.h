/* SPDX-License-Identifier: GPL-2.0 */
/* From a sample's registers to the fields that docs/formats.rst describes. */
#ifndef IBS_DECODE_H
#define IBS_DECODE_H

#include "ibs/sample.h"

enum ibs_field {
#define IBS_FIELD(id, ...) id,
#include "ibs/fields.h"
#undef IBS_FIELD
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
