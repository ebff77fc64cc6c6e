// SPDX-License-Identifier: GPL-2.0
/* Has over 1 MiB of symbols, so that two stays make lockstat forget those of earlier modules. */
#include <linux/module.h>

#define TWENTY "_twenty_more_letters"
#define PREFIX "wordy" TWENTY TWENTY TWENTY TWENTY TWENTY

asm(".macro wordy_symbol\n" PREFIX "_\\@: .byte 0\n.endm");
asm(".pushsection .data\n.rept 11000\nwordy_symbol\n.endr\n.popsection");

MODULE_DESCRIPTION("Many long symbols, for lockstat's selftests");
MODULE_LICENSE("GPL");
