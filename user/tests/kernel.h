/* SPDX-License-Identifier: GPL-2.0 */
/*
 * As much of the kernel as the module's keys, tallies and tables use, so that they compile here
 * unchanged. The Makefile includes this first, and makes the headers that they ask for empty.
 */
#ifndef TESTS_KERNEL_H
#define TESTS_KERNEL_H

#include <assert.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

typedef __u16 u16;
typedef __s32 s32;
typedef int atomic_t;
typedef u64 atomic64_t;

struct task_struct;

/* For the type of a frame, which is all that comes from the architecture. */
#define CONFIG_X86_64 1

#define U16_MAX UINT16_MAX
#define U32_MAX UINT32_MAX
#define U64_MAX UINT64_MAX
#define GOLDEN_RATIO_64 0x61c8864680b583ebULL

#define __aligned(bytes) __attribute__((aligned(bytes)))
#define ____cacheline_aligned
#define noinline
#define BUILD_BUG_ON(condition) assert(!(condition))
#define likely(condition) (condition)
#define unlikely(condition) (condition)

/* Threads stand in for CPUs. */
#define cond_resched() ((void)0)
#define cpu_relax() sched_yield()
#define READ_ONCE(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define WRITE_ONCE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELAXED)
#define smp_load_acquire(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE) /* as in C11 */
#define smp_store_release(pointer, value) \
	__atomic_store_n(pointer, value, __ATOMIC_RELEASE) /* ditto */
#define smp_rmb() __atomic_thread_fence(__ATOMIC_ACQUIRE) /* ditto */
#define xchg(pointer, value) __atomic_exchange_n(pointer, value, __ATOMIC_SEQ_CST)
#define cmpxchg(pointer, old, value) __sync_val_compare_and_swap(pointer, old, value)
#define atomic_read(pointer) READ_ONCE(*(pointer))
#define atomic_inc(pointer) __atomic_add_fetch(pointer, 1, __ATOMIC_RELAXED)
#define atomic64_read(pointer) READ_ONCE(*(pointer))
#define atomic64_add(value, pointer) __atomic_add_fetch(pointer, value, __ATOMIC_RELAXED)
#define DECLARE_PER_CPU(type, name) extern DEFINE_PER_CPU(type, name)
#define DEFINE_PER_CPU(type, name) typeof(type)(name)
#define this_cpu_write(variable, value) WRITE_ONCE(variable, value)

#define min(a, b) min_u64(a, b)
#define max(a, b) max_u64(a, b)
#define clamp_t(type, value, low, high) min(max(value, low), high)
#define get_random_u64() ((u64)random() << 33 ^ random())
#define __fls(bits) (63 - __builtin_clzll(bits))
#define order_base_2(n) ((n) > 1 ? __fls((n)-1) + 1 : 0)

/* In place of kmod/base/memory.h. */
#define LOCKSTAT_BASE_MEMORY_H
#define lockstat_alloc(bytes) calloc(1, bytes)
#define lockstat_alloc_node(bytes, node) calloc(1, bytes)
#define lockstat_free(memory) free(memory)

#endif /* TESTS_KERNEL_H */
