/* SPDX-License-Identifier: GPL-2.0 */
/*
 * As much of the kernel as the module's keys, tallies and tables use, so that they compile here
 * unchanged. The Makefile includes this first, and makes the headers that they ask for empty.
 */
#ifndef TESTS_KERNEL_H
#define TESTS_KERNEL_H

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

typedef __u16 u16;
typedef __s32 s32;
typedef int atomic_t;

struct task_struct;

/* For the type of a frame, which is all that comes from the architecture. */
#define CONFIG_X86_64 1

#define U16_MAX UINT16_MAX
#define U64_MAX UINT64_MAX
#define GOLDEN_RATIO_64 0x61c8864680b583ebULL

#define __aligned(bytes) __attribute__((aligned(bytes)))
#define BUILD_BUG_ON(condition) assert(!(condition))
#define likely(condition) (condition)
#define unlikely(condition) (condition)

/* There is one thread. */
#define cond_resched() ((void)0)
#define READ_ONCE(variable) (variable)
#define WRITE_ONCE(variable, value) ((variable) = (value))
#define atomic_inc_return(counter) (++*(counter))

#define max(a, b) max_u64(a, b)
#define __fls(bits) (63 - __builtin_clzll(bits))
#define order_base_2(n) ((n) > 1 ? __fls((n)-1) + 1 : 0)
#define swap(a, b)                   \
	do {                         \
		typeof(a) old = (a); \
		(a) = (b);           \
		(b) = old;           \
	} while (0)

/* In place of kmod/capture/memory.h. */
#define LOCKSTAT_CAPTURE_MEMORY_H
#define lockstat_alloc(bytes) calloc(1, bytes)
#define lockstat_alloc_node(bytes, node) calloc(1, bytes)
#define lockstat_free(memory) free(memory)

struct hlist_node {
	struct hlist_node *next, **link; /* what points to this node */
};

struct hlist_head {
	struct hlist_node *first;
};

static inline void hlist_add_head(struct hlist_node *node, struct hlist_head *head)
{
	*node = (struct hlist_node){ head->first, &head->first };
	head->first = node;
	if (node->next)
		node->next->link = &node->next;
}

static inline void hlist_del(struct hlist_node *node)
{
	*node->link = node->next;
	if (node->next)
		node->next->link = node->link;
}

static inline void *hlist_holder(struct hlist_node *node, size_t offset)
{
	return node ? (char *)node - offset : NULL;
}

#define hlist_for_each_entry(entry, head, member)                                          \
	for (entry = hlist_holder((head)->first, offsetof(typeof(*entry), member)); entry; \
	     entry = hlist_holder(entry->member.next, offsetof(typeof(*entry), member)))

#endif /* TESTS_KERNEL_H */
