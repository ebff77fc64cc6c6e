// SPDX-License-Identifier: GPL-2.0
#define OWN(name) first_##name
#include "tenant.h"
