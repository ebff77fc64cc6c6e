/* SPDX-License-Identifier: GPL-2.0 */
/* Programs wait on semaphores and plain futexes for work as well as for locks. */
#ifndef WHY_IDLING_H
#define WHY_IDLING_H

#include "why/evidence.h"

/* Takes out the waits that may be for work. Returns their sum, with the heaviest one's name. */
struct clue evidence_drop_idling(struct evidence *evidence);

#endif /* WHY_IDLING_H */
