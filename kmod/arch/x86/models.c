// SPDX-License-Identifier: GPL-2.0
/* Models go by number: the kernel's names for them change, and an old kernel lacks the new ones. */
#include <linux/init.h>
#include <linux/kernel.h>

#include "arch/counters.h"
#include "arch/x86/models.h"

#define CORE(state) BIT(COUNTER_CORE_C##state)
#define PKG(state) BIT(COUNTER_PKG_C##state)
#define PPERF BIT(COUNTER_PPERF)

#define PKG_2_TO_6 (PKG(2) | PKG(3) | PKG(6))
#define PKG_2_TO_10 (PKG_2_TO_6 | PKG(7) | PKG(8) | PKG(9) | PKG(10))
#define CORE_3_TO_7 (CORE(3) | CORE(6) | CORE(7))

/* All of them also have APERF, MPERF and the SMI count. */
static const struct lockstat_model models[] __initconst = {
	/* Nehalem, Westmere */
	{ CORE(3) | CORE(6) | PKG(3) | PKG(6) | PKG(7),
	  { 0x1a, 0x1e, 0x1f, 0x2e, 0x25, 0x2c, 0x2f } },
	/* Sandy Bridge, Ivy Bridge, Haswell, Broadwell */
	{ CORE_3_TO_7 | PKG_2_TO_6 | PKG(7),
	  { 0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f, 0x46, 0x3d, 0x47, 0x4f, 0x56 } },
	/* Low-power Haswell */
	{ CORE_3_TO_7 | PKG_2_TO_10, { 0x45 } },
	/* Skylake, Cascade Lake */
	{ PPERF | CORE_3_TO_7 | PKG_2_TO_6 | PKG(7), { 0x4e, 0x5e, 0x55 } },
	/* Kaby, Coffee and Comet Lake */
	{ PPERF | CORE_3_TO_7 | PKG_2_TO_10, { 0x8e, 0x9e, 0xa5, 0xa6 } },
	/* Cannon Lake */
	{ PPERF | CORE(1) | CORE_3_TO_7 | PKG_2_TO_10, { 0x66 } },
	/* Ice, Tiger and Rocket Lake */
	{ PPERF | CORE(6) | CORE(7) | PKG_2_TO_10, { 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 } },
	/* Ice Lake servers; Sapphire to Diamond Rapids; Sierra and Clearwater Forest */
	{ PPERF | CORE(1) | CORE(6) | PKG(2) | PKG(6),
	  { 0x6a, 0x6c, 0x8f, 0xcf, 0xad, 0xae, MODEL_NUMBER(19, 0x01), 0xaf, 0xdd } },
	/* Alder, Raptor, Meteor and Arrow Lake */
	{ PPERF | CORE(1) | CORE(6) | CORE(7) | PKG_2_TO_6 | PKG(8) | PKG(10),
	  { 0x97, 0x9a, 0xbe, 0xb7, 0xba, 0xbf, 0xaa, 0xac, 0xb5, 0xc5, 0xc6 } },
	/* Lunar, Panther, Wildcat and Nova Lake */
	{ PPERF | CORE(1) | CORE(6) | CORE(7) | PKG(2) | PKG(6) | PKG(10),
	  { 0xbd, 0xcc, 0xd5, MODEL_NUMBER(18, 0x01), MODEL_NUMBER(18, 0x03) } },
	/* Silvermont, Airmont */
	{ CORE(1) | CORE(6) | PKG(6), { 0x37, 0x4d, 0x4c, 0x75 }, QUIRK_SILVERMONT },
	/* Goldmont, Tremont */
	{ CORE(1) | CORE(3) | CORE(6) | PKG_2_TO_6 | PKG(10),
	  { 0x5c, 0x5f, 0x7a, 0x86, 0x96, 0x9c } },
	/* Grand Ridge */
	{ CORE(1) | CORE(6), { 0xb6 } },
	/* Xeon Phi */
	{ CORE(6) | PKG_2_TO_6, { 0x57, 0x85 }, QUIRK_XEON_PHI },
};

const struct lockstat_model *__init lockstat_model_find(unsigned int number)
{
	const struct lockstat_model *model;
	const u16 *known;

	for (model = models; model < models + ARRAY_SIZE(models); model++) {
		for (known = model->numbers; *known; known++) {
			if (*known == number)
				return model;
		}
	}
	return NULL;
}
