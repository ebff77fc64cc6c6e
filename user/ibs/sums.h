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

/* Some samples: those of a key, or those of several rows together. */
struct ibs_row {
	struct ibs_key key;
	u64 samples;
	struct {
		u64 total;
		u64 count; /* of the samples in which the field was known */
	} sums[IBS_MAX_COLUMNS];
	struct id_list cpus; /* sorted */
	u64 heat; /* for whoever must choose rows to let go */
};

/* Starts zeroed. @rows may be put in any order. */
struct ibs_table {
	struct ibs_row **rows;
	size_t count;
	void *index; /* a tsearch() tree of the same */
};

/* Up to one with no name. */
const struct ibs_column *ibs_columns(enum ibs_kind kind);

/* A row begins with its key, so this takes either. */
int ibs_compare_keys(const void *left, const void *right);

void ibs_row_add(struct ibs_row *row, enum ibs_kind kind, const struct ibs_decoded *decoded);
void ibs_row_add_cpu(struct ibs_row *row, u32 cpu);
/* Adds all but the key. */
void ibs_row_merge(struct ibs_row *row, const struct ibs_row *part);

static inline u64 ibs_row_misses(const struct ibs_row *row)
{
	return row->sums[0].total;
}

/* Creates it if need be, and then the caller must add a sample. */
struct ibs_row *ibs_table_row(struct ibs_table *table, const struct ibs_key *key);
/* Frees the rows after the first @count. */
void ibs_table_truncate(struct ibs_table *table, size_t count);
void ibs_table_free(struct ibs_table *table);

#endif /* IBS_SUMS_H */
