/* SPDX-License-Identifier: GPL-2.0 */
/* What the views that sum IBS samples have in common. */
#ifndef IBS_SUMMARY_H
#define IBS_SUMMARY_H

#include "ibs/show.h"
#include "ibs/sums.h"

/* @title stands over what follows the sums. */
void ibs_print_header(const struct ibs_stream *stream, const char *title);
/* The start of a row's line. */
void ibs_print_sums(const struct ibs_stream *stream, const struct ibs_row *row);
/* The same as the start of a line for JSON. */
struct line ibs_json_sums(const struct ibs_stream *stream, const struct ibs_row *row);

static inline size_t ibs_rows_to_show(const struct ibs_stream *stream, size_t count)
{
	return min_u64(count, stream->max_rows ?: count);
}

#endif /* IBS_SUMMARY_H */
