/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Waits on the locks of real objects, made certain by modules/object_holder.ko, and the test's own
 * record of what each was for. Child processes share it. A call that goes wrong fails the test.
 */
#ifndef SELFTESTS_LEDGER_H
#define SELFTESTS_LEDGER_H

#include "reader.h"

#define LEDGER_VIEW "--json -l -a"

/**
 * struct tally - how a result by lock compares with the ledger
 * @made: waits in the ledger
 * @right: those that the result gives their object
 * @wrong: waits on those locks that it gives any other. One with no object is neither.
 */
struct tally {
	int made;
	int right;
	int wrong;
};

/* Loads the modules, and begins an empty ledger. */
void ledger_open(void);
/* See the module for @kind and @number. */
void ledger_hold(const char *kind, int number);
/* Ends the hold, and enters the wait. In its object "*" stands for anything, and "|" for "or". */
__printf(1, 2) void ledger_expect(const char *format, ...);

/* One wait, of @call. That of a spinlock needs none. */
#define LEDGER_WAIT(kind, number, call, ...) \
	do {                                 \
		ledger_hold(kind, number);   \
		REQUIRE(call);               \
		ledger_expect(__VA_ARGS__);  \
	} while (0)
#define LEDGER_WRITE(fd, ...) LEDGER_WAIT("i_rwsem", fd, write(fd, "x", 1) == 1, __VA_ARGS__)
#define LEDGER_SPIN(kind, number, ...) LEDGER_WAIT(kind, number, true, __VA_ARGS__)

/* Logs the figures, and the first few waits that are not right. */
struct tally ledger_tally(json_object *result);
/* How many waits were on a lock whose address an earlier one had, for another object. */
int ledger_reuses(void);

#define EXPECT_ALL_RIGHT(result)                             \
	do {                                                 \
		struct tally counted = ledger_tally(result); \
		EXPECT_LT(0, counted.made);                  \
		EXPECT_EQ(counted.made, counted.right);      \
		EXPECT_EQ(0, counted.wrong);                 \
	} while (0)

#endif
