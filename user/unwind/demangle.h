/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_DEMANGLE_H
#define UNWIND_DEMANGLE_H

/*
 * A symbol as its programmer wrote it, without a version; allocated, and cut if it is very long.
 * A short symbol can be made to expand without end, so this is for a deputy.
 */
char *demangled(const char *symbol);

#endif /* UNWIND_DEMANGLE_H */
