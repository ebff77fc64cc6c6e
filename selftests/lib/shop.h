/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the application in programs/shop/, which dies with the test. What goes wrong fails the test. */
#ifndef SELFTESTS_LIB_SHOP_H
#define SELFTESTS_LIB_SHOP_H

#include <stdio.h>
#include <sys/types.h>

#define SHOP_DIRECTORY "programs/shop"
#define SHOP SHOP_DIRECTORY "/shop-pie"

struct shop {
	pid_t pid;
	FILE *talk;
};

/* What a duel's waiter has measured. */
struct duel {
	int waits;
	long long ns;
	int line; /* of its call of update_ledger() */
};

/* If set, this runs in the shop's process just before the exec. */
extern void (*shop_prepare)(void);

/* Returns once it is ready. @word may be NULL. */
struct shop shop_start(const char *program, const char *scene, const char *word);
/* Lets it play, and returns the line that it then tells. */
char *shop_play(const struct shop *shop);
struct duel shop_duel(const struct shop *shop);
/* Kills it, unless it has ended. */
void shop_end(const struct shop *shop);
void shop_copy(const char *from, const char *to);

#endif
