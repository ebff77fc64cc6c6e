/* SPDX-License-Identifier: GPL-2.0 */
/* Sums of IBS samples that share a key. Memory grows with the keys, and not with the samples. */
#ifndef IBS_SUMS_H
#define IBS_SUMS_H

#include "ibs/decode.h"

#define IBS_MAX_COLUMNS 8

/* A field that is summed. Column 0 counts cache misses. */
struct ibs_column {
	const char *name;
	enum ibs_field field;
	bool is_latency; /* a table shows its mean */
};

/* Whatever a view does not tell apart stays zero. */
struct ibs_key {
	u64 address;
	u32 pid;
	struct location code;
	struct location data;
};

/* The root group has all samples, and each group's parts divide its own. */
struct ibs_group {
	struct ibs_key key;
	u64 samples;
	struct {
		u64 total;
		u64 count; /* of the samples in which the field was known */
	} sums[IBS_MAX_COLUMNS];
	struct id_list cpus; /* sorted */
	struct ibs_group **parts;
	size_t nr_parts;
	void *index; /* a tsearch() tree of @parts */
};

/* Up to one with no name. */
const struct ibs_column *ibs_columns(enum ibs_kind kind);

/* Creates it if need be. */
struct ibs_group *ibs_group_part(struct ibs_group *group, const struct ibs_key *key);
void ibs_group_add(struct ibs_group *group, enum ibs_kind kind, const struct ibs_decoded *decoded);
void ibs_group_add_cpu(struct ibs_group *group, u32 cpu);
/* Puts parts with the most samples first, at every level; with @by_misses, the most misses. */
void ibs_group_sort(struct ibs_group *group, bool by_misses);
void ibs_group_free(void *group);

#endif /* IBS_SUMS_H */
