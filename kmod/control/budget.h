/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CONTROL_BUDGET_H
#define LOCKSTAT_CONTROL_BUDGET_H

#include "capture/capture.h"

/*
 * An open file's private capture, and what the file has set against the limit.
 * It starts out zeroed. Only the file's requests change it, one at a time,
 * except that munmap() can lower @records at any moment.
 */
struct lockstat_account {
	struct lockstat_capture *capture;
	size_t reserved; /* bytes for @capture, @room included */
	size_t room; /* set aside for records, so that @capture can always be read */
	size_t records; /* in all of the file's buffers, within @room or beyond it */
};

int lockstat_account_configure(struct lockstat_account *account,
			       const struct lockstat_config *config,
			       const struct lockstat_opener *opener);
void lockstat_account_move(struct lockstat_account *to, struct lockstat_account *from);
void lockstat_account_close(struct lockstat_account *account);
int lockstat_account_charge(struct lockstat_account *account, size_t bytes, size_t replaced);
void lockstat_account_refund(struct lockstat_account *account, size_t bytes);

#endif
