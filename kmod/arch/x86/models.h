/* SPDX-License-Identifier: GPL-2.0 */
/* The counters that CPUID does not announce, by Intel model. */
#ifndef LOCKSTAT_ARCH_X86_MODELS_H
#define LOCKSTAT_ARCH_X86_MODELS_H

#include <linux/bitops.h>

/* Family and model in one number. As in the manuals, family 6 goes without saying. */
#define MODEL_NUMBER(family, model) ((family) == 6 ? (model) : (family) << 8 | (model))

#define QUIRK_SILVERMONT BIT(0) /* package C6 is where others have C7 */
#define QUIRK_XEON_PHI BIT(1) /* core C6 has moved, and APERF and MPERF tick by 1024 */

/**
 * struct lockstat_model - CPUs with the same counters
 * @counters: bit N for enum lockstat_counter_id N
 * @numbers: their MODEL_NUMBER()s, up to a zero
 * @quirks: QUIRK_* bits
 */
struct lockstat_model {
	u32 counters;
	u16 numbers[14];
	u32 quirks;
};

const struct lockstat_model *lockstat_model_find(unsigned int number);

#endif
