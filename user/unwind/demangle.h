/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNWIND_DEMANGLE_H
#define UNWIND_DEMANGLE_H

/* A symbol as its programmer wrote it, without a version; allocated. */
char *demangled(const char *symbol);

#endif /* UNWIND_DEMANGLE_H */
