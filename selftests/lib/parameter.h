/* SPDX-License-Identifier: GPL-2.0 */
/* What test modules tell through their parameters. */
#ifndef SELFTESTS_PARAMETER_H
#define SELFTESTS_PARAMETER_H

#include <fcntl.h>

#include "text.h"

#define PARAMETER(module, name) "/sys/module/" module "/parameters/" name

static inline char *parameter_text(const char *path)
{
	return text_read(open(path, O_RDONLY | O_CLOEXEC));
}

static inline unsigned long parameter_number(const char *path)
{
	return strtoul(parameter_text(path), NULL, 10);
}

#define LOCK_HOLDER(name) PARAMETER("lock_holder", name)

#endif
