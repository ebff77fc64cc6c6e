// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <linux/futex.h>
#include <string.h>

#include "model/program.h"
#include "unwind/sorting.h"

/* glibc's locks, on every 64-bit architecture since 2.25. */
#define LOCK_ALIGNMENT 8
#define CONTENDED 2
#define MUTEX_OWNER 8
#define RWLOCK_PHASE_FUTEX 8
#define RWLOCK_WRITERS_FUTEX 12
#define RWLOCK_WRITER 24
#define RWLOCK_WRITE_PHASE 1
#define RWLOCK_ONE_READER 8

#define NO_TYPE 0

/* Patterns for a name without its prefixes. Those with no type are only passed through. */
static const struct rule {
	const char *pattern;
	u8 type;
	u8 flags;
} rules[] = {
	{ "pthread_*unlock*", NO_TYPE, 0 },
	{ "pthread_mutex_*lock*", LOCKSTAT_TYPE_PTHREAD_MUTEX, 0 },
	{ "mtx_@(lock|timedlock)", LOCKSTAT_TYPE_PTHREAD_MUTEX, 0 },
	{ "pthread_rwlock_*rdlock*", LOCKSTAT_TYPE_PTHREAD_RWLOCK, LOCKSTAT_VERDICT_READER },
	{ "pthread_rwlock_*wrlock*", LOCKSTAT_TYPE_PTHREAD_RWLOCK, 0 },
	{ "@(malloc|calloc|realloc|free|cfree|?(p)valloc|aligned_alloc|?(posix_|mid_)memalign)?(2)",
	  LOCKSTAT_TYPE_MALLOC, 0 },
	{ "@(malloc_@(trim|stats|info|fork_*|arena_*)|mallinfo*|mallopt|reused_arena|arena_get*)",
	  LOCKSTAT_TYPE_MALLOC, 0 },
	{ "@(int_@(malloc|free*|realloc|new_arena)|tcache_@(init|thread_shutdown))",
	  LOCKSTAT_TYPE_MALLOC, 0 },
	{ "sem_?(timed|clock)wait*", LOCKSTAT_TYPE_POSIX_SEM, 0 },
	{ "@(pthread_cond_*wait*|cnd_*wait|pthread_barrier_wait|pthread_*join*|thrd_join)",
	  LOCKSTAT_TYPE_CONDVAR, 0 },
	{ "@(aio_suspend*|g_cond_wait*|gomp_*barrier_wait*|GOMP_barrier)", LOCKSTAT_TYPE_CONDVAR,
	  0 },
	/* C++'s futures, and Rust's condition variables and parking. */
	{ "@(ZNSt28__atomic_futex*|ZN3std*@(7Condvar*wait|4park)*)", LOCKSTAT_TYPE_CONDVAR, 0 },
	{ "@(lll_*|futex_@(wait|wake|abstimed|lock_pi)*|do_futex_wait*|?(internal_)syscall*)",
	  NO_TYPE, 0 },
	{ "@(sem_post|pthread_cond_*|flock|fcntl*|lockf*)", NO_TYPE, 0 },
	/* C++'s wrappers, where they were not inlined. */
	{ "@(ZL*__gthread_*|ZNSt*@(mutex|lock_guard|unique_lock|scoped_lock|shared_lock)*@(lock|C[12]|D[12])*)",
	  NO_TYPE, 0 },
};

static const char *without_prefixes(const char *name)
{
	static const char *const prefixes[] = { "_", "GI_", "libc_", "new_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return without_prefixes(name + strlen(prefixes[i]));
	}
	return name;
}

static const struct rule *rule_for(const char *symbol)
{
	char name[128] = "";

	if (!symbol)
		return NULL;
	symbol = without_prefixes(strndupa(symbol, sizeof(name) - 1));
	/* A version or the suffix of a clone may follow. */
	memcpy(name, symbol, strcspn(symbol, "@."));
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (!fnmatch(rules[i].pattern, name, FNM_EXTMATCH))
			return &rules[i];
	}
	return NULL;
}

static const char *function_of(const struct step *step)
{
	return step->image ? step_spot(step, false)->function : NULL;
}

static bool is_in_library(const struct step *step)
{
	return !step->image || is_system_library(step->image->path);
}

/*
 * A stripped library has no name for the helper to which a function jumps, and then that is all
 * that the stack has of it. A helper lies just before its function, except that of pthread_join().
 */
static const struct rule *rule_for_helper(const struct step *step)
{
	const char *before, *after;
	const struct rule *rule;

	if (!step->image || function_of(step))
		return NULL;
	image_neighbours(step->image, step->address, &before, &after);
	if (before && strstr(before, "join"))
		return rule_for(before);
	rule = rule_for(after);
	return rule && rule->type ? rule : NULL;
}

/* The innermost function with a type decides: that may be malloc() in fopen(). */
static const struct rule *find_rule(const struct walk *walk, size_t count)
{
	const struct rule *rule;

	for (size_t i = 0; i < count; i++) {
		rule = rule_for(function_of(&walk->steps[i]));
		if (rule && rule->type)
			return rule;
	}
	for (size_t i = count; i-- > 1;) {
		rule = rule_for_helper(&walk->steps[i]);
		if (rule && (rule->type == LOCKSTAT_TYPE_MALLOC || i + 1 == count ||
			     walk->steps[i + 1].image != walk->steps[i].image))
			return rule;
	}
	return NULL;
}

/* On its way out of a condition variable, glibc waits for the mutex. musl's futex is on the stack. */
static bool retakes_mutex(const struct lockstat_sample *sample, const struct rule *rule)
{
	bool is_like_mutex = sample->futex_operation == FUTEX_WAIT ?
				     sample->futex_value == CONTENDED :
				     sample->futex_operation == FUTEX_LOCK_PI;

	return strstr(rule->pattern, "pthread_cond") && is_like_mutex &&
	       sample->futex - sample->sp >= sample->stack_length;
}

/* Writers queue on one futex. The first of them and all readers wait on another for the phase to turn. */
static void find_rwlock(struct lockstat_verdict *verdict, const struct lockstat_sample *sample)
{
	if (sample->futex % LOCK_ALIGNMENT)
		verdict->futex_offset = RWLOCK_WRITERS_FUTEX;
	else if (sample->futex_value < RWLOCK_ONE_READER)
		verdict->futex_offset = RWLOCK_PHASE_FUTEX;

	if (verdict->futex_offset == RWLOCK_PHASE_FUTEX &&
	    !(sample->futex_value & RWLOCK_WRITE_PHASE))
		verdict->flags |= LOCKSTAT_VERDICT_BEHIND_READERS;
	else if (verdict->futex_offset)
		verdict->owner_offset = RWLOCK_WRITER - verdict->futex_offset;
}

static void judge(struct lockstat_verdict *verdict, const struct walk *walk, size_t first)
{
	const struct lockstat_sample *sample = walk->sample;
	const struct rule *rule = find_rule(walk, first);
	bool is_musl = walk->steps->image && strstr(walk->steps->image->path, "musl");

	verdict->type = rule ? rule->type : LOCKSTAT_TYPE_FUTEX;
	verdict->flags = rule ? rule->flags : 0;
	if (rule && retakes_mutex(sample, rule))
		verdict->type = LOCKSTAT_TYPE_PTHREAD_MUTEX;
	if (verdict->type == LOCKSTAT_TYPE_PTHREAD_MUTEX && !(sample->futex % LOCK_ALIGNMENT) &&
	    !is_musl)
		verdict->owner_offset = MUTEX_OWNER;
	if (verdict->type == LOCKSTAT_TYPE_PTHREAD_RWLOCK && !is_musl)
		find_rwlock(verdict, sample);
}

static const char *parking_runtime(const struct step *caller, u8 type)
{
	if (!caller->image || (type != LOCKSTAT_TYPE_CONDVAR && type != LOCKSTAT_TYPE_FUTEX &&
			       type != LOCKSTAT_TYPE_POSIX_SEM))
		return NULL;
	if (caller->image->is_go)
		return "Go";
	return strcmp(basename(caller->image->path), "libjvm.so") ? NULL : "the JVM";
}

struct sorting sort_walk(const struct walk *walk)
{
	struct sorting sorting = {};
	size_t count = 0;

	if (walk->sample->occasion == LOCKSTAT_AT_KERNEL_LOCK)
		return sorting;
	while (count < walk->depth &&
	       (is_in_library(&walk->steps[count]) || rule_for(function_of(&walk->steps[count]))))
		count++;
	/* Of a stack with nothing else, the outermost lock function is the best there is. */
	sorting.first = min_u64(count, walk->depth - 1);
	if (walk->sample->occasion != LOCKSTAT_AT_FUTEX_WAIT)
		return sorting;

	judge(&sorting.verdict, walk, count);
	sorting.runtime = parking_runtime(&walk->steps[sorting.first], sorting.verdict.type);
	if (sorting.runtime)
		sorting.verdict.type = LOCKSTAT_TYPE_CONDVAR;
	return sorting;
}
