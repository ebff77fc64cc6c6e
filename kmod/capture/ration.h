/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which of a CPU's waits a capture with LOCKSTAT_CONFIG_SAMPLED describes in full.
 *
 * A wait's chance is its length over a quantum, and one that is chosen stands for a quantum of
 * waiting, or for itself if it is longer. While waits are many, the quantum follows the recent
 * waiting, which keeps a CPU to about a thousand samples a second.
 */
#ifndef LOCKSTAT_CAPTURE_RATION_H
#define LOCKSTAT_CAPTURE_RATION_H

#include <linux/jiffies.h>

#define LOCKSTAT_RATION_HALF_LIFE DIV_ROUND_UP(HZ, 32)
#define LOCKSTAT_RATION_FEW_WAITS 64
#define LOCKSTAT_RATION_QUANTA 32
/* To describe a wait takes about a hundredth of this, so no wait gets much longer on average. */
#define LOCKSTAT_RATION_MIN_QUANTUM_NS (100 * NSEC_PER_USEC)
/* When a stall ends, all of its waits are to be described, however many they are. */
#define LOCKSTAT_RATION_MAX_QUANTUM_NS (100 * NSEC_PER_MSEC)

/* Only its own CPU uses it. An NMI can spoil the figures, and with them only the odds. */
struct lockstat_ration {
	unsigned long halved_at; /* in jiffies */
	u64 recent_ns;
	u64 recent_waits;
	u64 random;
};

static __always_inline void lockstat_ration_age(struct lockstat_ration *ration)
{
	unsigned long now = jiffies, halvings = now - ration->halved_at;

	if (likely(halvings < LOCKSTAT_RATION_HALF_LIFE))
		return;
	halvings = min(halvings / LOCKSTAT_RATION_HALF_LIFE, 63UL);
	ration->recent_ns >>= halvings;
	ration->recent_waits >>= halvings;
	ration->halved_at = now;
}

/* Returns the time that a wait of @ns stands for, or 0 if it is not chosen. */
static __always_inline u64 lockstat_ration_draw(struct lockstat_ration *ration, u64 ns)
{
	u64 quantum_ns = LOCKSTAT_RATION_MIN_QUANTUM_NS;

	lockstat_ration_age(ration);
	ration->recent_ns += ns;
	if (++ration->recent_waits > LOCKSTAT_RATION_FEW_WAITS)
		quantum_ns =
			clamp_t(u64, ration->recent_ns / LOCKSTAT_RATION_QUANTA,
				LOCKSTAT_RATION_MIN_QUANTUM_NS, LOCKSTAT_RATION_MAX_QUANTUM_NS);

	/* Knuth's generator. Fixed steps could keep missing one of two tasks that take turns. */
	ration->random = ration->random * 6364136223846793005ULL + 1;
	return unlikely(ns > (ration->random >> 32) * quantum_ns >> 32) ? max(ns, quantum_ns) : 0;
}

#endif
