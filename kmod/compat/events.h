/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's declarations of the tracepoints that we attach to, and where those differ. */
#ifndef LOCKSTAT_COMPAT_EVENTS_H
#define LOCKSTAT_COMPAT_EVENTS_H

#include <linux/module.h>
#include <trace/events/lock.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "features.h"

/* Whether the handlers of @event have exactly this pointer type. */
#define event_takes(event, ...) \
	__same_type(&check_trace_callback_type_##event, void (*)(__VA_ARGS__))

static inline bool is_interruptible(unsigned int state)
{
	return state & TASK_INTERRUPTIBLE;
}

/*
 * Defines a handler for @function, whose last argument tells whether a sleep began as interruptible.
 * The task's state does not, once a waker has been at it. 5.18 added the previous state.
 */
#define DEFINE_SWITCH_HANDLER(function)                                                      \
	static void function##_old(void *data, bool preempted, struct task_struct *previous, \
				   struct task_struct *next)                                 \
	{                                                                                    \
		function(preempted, previous, next, !previous->sched_contributes_to_load);   \
	}                                                                                    \
	static void function##_new(void *data, bool preempted, struct task_struct *previous, \
				   struct task_struct *next, unsigned int previous_state)    \
	{                                                                                    \
		function(preempted, previous, next, is_interruptible(previous_state));       \
	}
#define SWITCH_HANDLER(function)                                                                  \
	__builtin_choose_expr(event_takes(sched_switch, typeof(&function##_old)), function##_old, \
			      function##_new)

/* By 7.3 they are a u64. */
#define CLONE_FLAGS_ARE_U64 event_takes(task_newtask, void (*)(void *, struct task_struct *, u64))
#define clone_flags_t typeof(__builtin_choose_expr(CLONE_FLAGS_ARE_U64, (u64)0, 0UL))

/* Whether contended_release, where there is one, fires for spinlocks too. */
#define SPINLOCKS_TELL_RELEASES                                         \
	(IS_ENABLED(CONFIG_QUEUED_SPINLOCKS_TRACE_CONTENDED_RELEASE) || \
	 IS_ENABLED(CONFIG_PARAVIRT_SPINLOCKS))

/* A hook may name an event that this kernel lacks, and is then never attached. */
#ifndef HAVE_CONTENDED_RELEASE /* by 7.3 */
void check_trace_callback_type_contended_release(void (*handler)(void *, void *));
#endif

#endif
