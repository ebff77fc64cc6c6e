/* SPDX-License-Identifier: GPL-2.0 */
/* The library in which enter() calls hidden(), that a C++ method, and that the visitor. */
#ifndef TESTS_SPECIMEN_H
#define TESTS_SPECIMEN_H

/* What specimen.mk makes is in here. */
#define SPECIMENS "build/specimens/"

#define METHOD_SYMBOL "_ZN4shop4Till4openEPKci"
#define METHOD_NAME "shop::Till::open(char const*, int)"
#define GUARD_SYMBOL "_ZN4shop5guardE"
#define GUARD_NAME "shop::guard"

struct visit {
	int (*visitor)(struct visit *visit);
	int array_size;
	int enter_line, hidden_line, method_line;
	void *frame; /* of enter(): the saved frame pointer, and then the return address */
	void *in_enter; /* the return address of hidden() */
};

int enter(struct visit *visit);

#endif /* TESTS_SPECIMEN_H */
