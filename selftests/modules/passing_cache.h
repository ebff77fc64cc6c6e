/* SPDX-License-Identifier: GPL-2.0 */
/* What a test must know of the caches that passing_cache.ko makes. */
#ifndef PASSING_CACHE_H
#define PASSING_CACHE_H

#define PASSING_OBJECTS 64
#define PASSING_LOCK_OFFSET 0x40

#endif /* PASSING_CACHE_H */
