/* SPDX-License-Identifier: GPL-2.0 */
/* Words for what the owner of a lock was doing, and for how its stack was obtained. */
#ifndef MODEL_OWNER_H
#define MODEL_OWNER_H

#include <lockstat.h>

/* These take an enum lockstat_owner_state or lockstat_owner_origin. Past the last, "unknown". */
const char *owner_state_name(unsigned int state);
const char *owner_origin_name(unsigned int origin);
/* The inverses. An unknown word gives LOCKSTAT_OWNER_STATE_UNKNOWN or LOCKSTAT_ORIGIN_NONE. */
unsigned int owner_state_from_name(const char *name);
unsigned int owner_origin_from_name(const char *name);

/* What heads an owner's stack for people, or stands in for it if the origin is none. */
const char *owner_stack_label(unsigned int origin, unsigned int state);

#endif /* MODEL_OWNER_H */
