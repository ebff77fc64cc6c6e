// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "arch/arch.h"
#include "capture/blocked.h"
#include "symbols/kcore.h"
#include "symbols/kernel_symbols.h"
#include "symbols/lock_functions.h"
#include "util/proc.h"

#define NO_TYPE LOCKSTAT_NR_LOCK_TYPES

struct finder {
	struct kernel_symbols *kernel;
	struct kcore kcore;
	struct symtab callers; /* the functions at which the sleepers' stacks begin */
};

/* The first match counts. */
static const struct {
	const char *pattern;
	u8 type;
} sleeping_locks[] = {
	{ "*percpu_down_write*", LOCKSTAT_TYPE_PERCPU_RWSEM_WRITE },
	{ "*percpu_*", LOCKSTAT_TYPE_PERCPU_RWSEM_READ },
	{ "*down_read*", LOCKSTAT_TYPE_RWSEM_READ },
	{ "*down_write*", LOCKSTAT_TYPE_RWSEM_WRITE },
	{ "*down*", LOCKSTAT_TYPE_SEMAPHORE },
	{ "rt_read_lock*", LOCKSTAT_TYPE_RWLOCK_RT_READ },
	{ "rt_write_lock*", LOCKSTAT_TYPE_RWLOCK_RT_WRITE },
	{ "*rt_spin_lock*", LOCKSTAT_TYPE_RT_MUTEX },
	{ "*rt_mutex*", LOCKSTAT_TYPE_RT_MUTEX },
	{ "*mutex*", LOCKSTAT_TYPE_MUTEX },
};

static unsigned int type_of_function(const char *name)
{
	if (!is_lock_function(name))
		return NO_TYPE;
	for (size_t i = 0; i < ARRAY_SIZE(sleeping_locks); i++) {
		if (!fnmatch(sleeping_locks[i].pattern, name, 0))
			return sleeping_locks[i].type;
	}
	return NO_TYPE;
}

static const char *function_of(const struct frame *frame)
{
	return intern_format("%.*s", (int)strcspn(frame->symbol, "+"), frame->symbol);
}

/* Cuts @stack down to the caller. Returns the type of the outermost lock function on the way. */
static unsigned int skip_to_caller(struct stack *stack)
{
	unsigned int type = NO_TYPE;

	for (; stack->depth > 1; stack->frames++, stack->depth--) {
		const char *function = function_of(stack->frames);

		if (!is_lock_function(function) && !is_owner_plumbing(function))
			break;
		if (type_of_function(function) != NO_TYPE)
			type = type_of_function(function);
	}
	return type;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static enum symbol_verdict keep_wanted(const struct symbol *symbol, const void *wanted)
{
	return tfind(symbol->name, wanted, compare_names) ? SYMBOL_KEEP : SYMBOL_SKIP;
}

static unsigned int type_at(const struct finder *finder, u64 function)
{
	struct kernel_name name = kernel_name_now(finder->kernel, function);

	return name.symbol && !name.offset ? type_of_function(name.symbol) : NO_TYPE;
}

static u64 final_target(const struct finder *finder, const u8 *code, u64 address,
			enum branch_kind kind)
{
	u64 target = branch_target(code, address, kind);
	u8 veneer[VENEER_SIZE];

	if (!target || !kcore_read(&finder->kcore, target, veneer, sizeof(veneer)))
		return target;
	return veneer_target(veneer, target) ?: target;
}

/* A wrapper such as rtnl_lock() ends in a jump to the lock function, and so leaves no frame. */
static unsigned int type_behind_wrapper(const struct finder *finder, u64 function)
{
	u8 code[64];

	if (!kcore_read(&finder->kcore, function, code, sizeof(code)))
		return NO_TYPE;
	for (size_t at = 0; at + BRANCH_SIZE <= sizeof(code); at += BRANCH_ALIGNMENT) {
		u64 target = final_target(finder, code + at, function + at, BRANCH_JUMP);

		if (!target || type_at(finder, target) == NO_TYPE)
			continue;
		if (kernel_name_now(finder->kernel, function + at).offset != at)
			break;
		return type_at(finder, target);
	}
	return NO_TYPE;
}

static unsigned int type_of_call(const struct finder *finder, u64 return_address)
{
	u64 call = return_address - BRANCH_SIZE, callee;
	u8 code[BRANCH_SIZE];
	unsigned int type;

	if (!kcore_read(&finder->kcore, call, code, sizeof(code)))
		return NO_TYPE;
	callee = final_target(finder, code, call, BRANCH_CALL);
	if (!callee)
		return NO_TYPE;
	type = type_at(finder, callee);
	return type != NO_TYPE ? type : type_behind_wrapper(finder, callee);
}

/* Several functions may have the name, but hardly two with a call to a lock at that offset. */
static unsigned int type_called_by(const struct finder *finder, const struct frame *frame)
{
	const char *function = function_of(frame);
	u64 offset = strtoull(frame->symbol + strlen(function), NULL, 16);
	unsigned int type = NO_TYPE;

	for (size_t i = 0; type == NO_TYPE && i < finder->callers.count; i++) {
		const struct symbol *symbol = &finder->callers.symbols[i];

		if (!strcmp(symbol->name, function) && offset <= symbol->size)
			type = type_of_call(finder, symbol->address + offset);
	}
	return type;
}

static enum blocked_verdict judge(const struct finder *finder, struct blocked *blocked)
{
	if (blocked->type == NO_TYPE && blocked->stack.depth) {
		if (!finder->callers.has_addresses)
			return MAYBE_BLOCKED;
		blocked->type = type_called_by(finder, blocked->stack.frames);
	}
	return blocked->type == NO_TYPE ? NOT_BLOCKED : BLOCKED;
}

struct blocked *blocked_find(const struct device *device, const struct sleepers *sleepers)
{
	/* The stacks have the running kernel's names, so a file of the user's is of no use. */
	const struct symbol_files no_files = {};
	struct finder finder = { .kernel = kernel_symbols_open(device, &no_files) };
	struct blocked *all = zalloc((sleepers->count + 1) * sizeof(*all));
	void *wanted = NULL;

	for (size_t i = 0; i < sleepers->count; i++) {
		all[i].stack = sleepers->all[i].stack;
		all[i].type = skip_to_caller(&all[i].stack);
		if (all[i].type == NO_TYPE && all[i].stack.depth)
			must(tsearch(function_of(all[i].stack.frames), &wanted, compare_names));
	}
	if (wanted && !device_hides_addresses(device) && kcore_open(&finder.kcore))
		kernel_symbols_select(finder.kernel, &finder.callers, keep_wanted, &wanted, false);
	for (size_t i = 0; i < sleepers->count; i++)
		all[i].verdict = judge(&finder, &all[i]);

	tree_forget(wanted);
	symtab_free(&finder.callers);
	kcore_close(&finder.kcore);
	kernel_symbols_free(finder.kernel);
	return all;
}

struct row blocked_row(const struct blocked *blocked, const struct sleeper *sleeper)
{
	return (struct row){
		.type = blocked->type,
		.cpu = sleeper->cpu,
		.symbol = "",
		.caller = blocked->stack.frames[0].symbol,
		.stack = blocked->stack,
		.thread = { sleeper->tid, proc_comm(sleeper->tid) ?: "" },
		.process = { sleeper->pid, proc_comm(sleeper->pid) ?: "" },
		.owner = { LOCKSTAT_TASK_UNKNOWN, UNKNOWN_LABEL },
		.cgroup = UNKNOWN_LABEL,
		.owner_cgroup = UNKNOWN_LABEL,
	};
}
