/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A step is the distance in bytes from one return address to the next. Behind a
 * frame of varying size it is negative, and leads back to the saved frame pointer,
 * which points beside the next. STEP_END is longer than any stack.
 */
#ifndef LOCKSTAT_ARCH_X86_PLACE_H
#define LOCKSTAT_ARCH_X86_PLACE_H

#include <linux/percpu.h>

#define LOCKSTAT_HAS_STEPS IS_ENABLED(CONFIG_UNWINDER_ORC)

/*
 * A place on the stack, counted so that its last word is at U16_MAX. A step that
 * goes back or off the stack then carries, and one branch tells it from the usual.
 */
struct stack_place {
	unsigned long zero; /* the address that the others count from */
	unsigned long origin;
	unsigned long at;
};

/* Learned from the unwinder, since the kernel does not export it. */
DECLARE_PER_CPU(unsigned long, lockstat_irq_stack_end);

/* The NMI's stack, for one, is not known. */
static __always_inline unsigned long known_stack_end(unsigned long sp)
{
	unsigned long end = (unsigned long)current->stack + THREAD_SIZE;

	if (likely(end - sp <= THREAD_SIZE))
		return end;
	end = this_cpu_read(lockstat_irq_stack_end);
	return end - sp <= IRQ_STACK_SIZE ? end : 0;
}

static __always_inline struct stack_place first_place(unsigned long *origin, unsigned long end)
{
	struct stack_place place = { .zero = end - sizeof(long) - U16_MAX };

	BUILD_BUG_ON(THREAD_SIZE > -STEP_END || IRQ_STACK_SIZE > -STEP_END);
	OPTIMIZER_HIDE_VAR(place.zero); /* or @end takes up a register as well */
	place.origin = (unsigned long)origin - place.zero;
	place.at = place.origin + sizeof(long);
	return place;
}

/* A plain read takes an instruction less, but KASAN takes a stale place for a fault. */
static __always_inline unsigned long word_at(const struct stack_place *place)
{
	if (IS_ENABLED(CONFIG_KASAN))
		return stack_word(place->zero + place->at);
	return *(const unsigned long *)(place->zero + place->at);
}

static __always_inline enum recognition take_step(struct stack_place *place, const s16 *step)
{
	bool carried;

	/*
	 * In C, reading the step just once and widening the sum take an instruction each.
	 * Given a choice of registers, the compiler moves the sum about at every step.
	 */
	asm("addw %2, %w0" : "+c"(place->at), "=@ccc"(carried) : "m"(*step));
	if (likely(!carried))
		return STACK_GOES_ON;
	if (place->at < place->origin)
		return *step == STEP_END ? STACK_ENDS : STACK_UNKNOWN;

	place->at = (u16)(word_at(place) + sizeof(long) - place->zero);
	return likely(place->at > place->origin) ? STACK_GOES_ON : STACK_UNKNOWN;
}

#endif
