/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_DEV_SYMBOL_H
#define LOCKSTAT_DEV_SYMBOL_H

#include "key/address.h"

int lockstat_symbol_name(const struct lockstat_opener *opener, struct lockstat_symbol *symbol);

#endif
