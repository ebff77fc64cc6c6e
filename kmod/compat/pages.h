/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_COMPAT_PAGES_H
#define LOCKSTAT_COMPAT_PAGES_H

#include <linux/hugetlb.h>

#include "features.h"

/* Where a page, or a compound one, begins in its file, in pages of the usual size. */
static inline pgoff_t head_page_offset(struct page *head)
{
#ifdef HAVE_PAGE_INDEX /* until 6.16 */
	pgoff_t index = head->index;
#else
	pgoff_t index = ((const struct folio *)head)->index;
#endif

#if defined(HAVE_BASEPAGE_INDEX) || defined(HAVE_HUGETLB_BASEPAGE_INDEX) /* until 6.7 */
	if (PageHuge(head))
		index <<= compound_order(head);
#endif
	return index;
}

#endif
