/* SPDX-License-Identifier: GPL-2.0 */
/* A call that goes wrong fails the test. */
#ifndef SELFTESTS_FILES_H
#define SELFTESTS_FILES_H

#include "text.h"

/* Creates or opens a file for reading and writing, and the directories on its way. */
__printf(1, 2) int make_file(const char *format, ...);
__printf(1, 2) void make_directory(const char *format, ...);

#endif
