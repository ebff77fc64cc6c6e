// SPDX-License-Identifier: GPL-2.0
#define OWN(name) other_##name
#include "tenant.h"
