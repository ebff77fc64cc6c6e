/* SPDX-License-Identifier: GPL-2.0 */
/* The names of --comm that no task has been seen to have, which may be misspelt. */
#ifndef CAPTURE_COMMS_H
#define CAPTURE_COMMS_H

#include <lockstat.h>

#include "util/list.h"

/* Fills a new list with those of @comms that no task has now. */
void comms_find_unseen(struct word_list *unseen, const struct word_list *comms);
/* These strike off the names of a wait's task, and of all tasks that there are now. */
void comms_see_waiter(struct word_list *unseen, const struct lockstat_wait *wait);
void comms_see_all(struct word_list *unseen);
/* Interned; NULL if the list is empty. */
const char *comms_remark(const struct word_list *unseen);

#endif /* CAPTURE_COMMS_H */
