/* SPDX-License-Identifier: GPL-2.0 */
/* Words for what the owner of a lock was doing, and for how its stack was obtained. */
#ifndef MODEL_OWNER_H
#define MODEL_OWNER_H

#include <lockstat.h>

/* By enum lockstat_owner_state and lockstat_owner_origin, up to a NULL. */
extern const char *const owner_states[];
extern const char *const owner_origins[];

/* Past the last, "unknown". */
const char *word_at(const char *const *words, unsigned int index);
/* An unknown word gives 0, which in each list says that nothing is known. */
unsigned int word_index(const char *const *words, const char *word);

/* What heads an owner's stack for people, or stands in for it if the origin is none. */
const char *owner_stack_label(unsigned int origin, unsigned int state);

#endif /* MODEL_OWNER_H */
