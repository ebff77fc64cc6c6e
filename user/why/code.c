// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "model/program.h"
#include "model/stable.h"
#include "util/list.h"
#include "why/code.h"

#define PAGE_FAULT "a page fault"

static const char *const plumbing[] = {
	UNNAMED_LABEL,
	/* The ways in */
	"entry_*",
	"do_syscall_*",
	"do_*_syscall_32",
	"__do_fast_syscall_32",
	"x64_sys_call",
	"ia32_sys_call",
	"asm_*",
	"*sysvec_*",
	"*common_interrupt",
	"*irq_exit*",
	"*exit_to_user*",
	"syscall_exit_work",
	"ret_from_fork*",
	"kthread",
	"worker_thread",
	"process_one_work",
	"process_scheduled_works",
	"smpboot_thread_fn",
	"secondary_startup_64*",
	"common_startup_64",
	"*_trampoline",
	"*do_softirq*",
	"handle_softirqs",
	"__local_bh_enable_ip",
	/* The same on arm64 */
	"el[01]*",
	"do_el0_*",
	"invoke_syscall",
	"do_notify_resume",
	"call_on_irq_stack",
	"do_interrupt_handler",
	"*gic_handle_irq*",
	"generic_handle_domain_irq",
	"handle_percpu_devid_irq",
	"arch_timer_handler_*",
	"arch_counter_*",
	"ipi_handler",
	"do_handle_IPI",
	"__primary_switched",
	"__secondary_switched",
	/* The same before Linux 5.8 */
	"*apic_timer_interrupt",
	"*call_function*_interrupt",
	"*reschedule_interrupt",
	"*irq_work_interrupt",
	"do_IRQ",
	"ret_from_intr",
	"retint_*",
	"syscall_return_slowpath",
	/* The ways to wake a task, which leave open for what */
	"__wake_up*",
	"*_wake_function",
	"pollwake",
	"wake_up_q",
	"wake_up_process",
	/* The ways to sleep, which leave open for what */
	"schedule",
	"__schedule",
	"schedule_timeout*",
	"schedule_hrtimeout*",
	"io_schedule*",
	"*wait_for_common*",
	"wait_for_completion*",
	"bit_wait*",
	"__wait_on_bit*",
	"out_of_line_wait_on_bit*",
};

static const char *const faults[] = { "*exc_page_fault",    "*do_page_fault",
				      "page_fault",	    "*async_page_fault",
				      "do_user_addr_fault", "do_translation_fault",
				      "do_mem_abort" };

/* The first few are tail calls in some builds, and then only a later one is on the stack. */
static const char *const system_call_prefixes[] = {
	"__x64_sys_",
	"__ia32_sys_",
	"__ia32_compat_sys_",
	"__arm64_sys_",
	"__arm64_compat_sys_",
	"__se_sys_",
	"__do_sys_",
	"ksys_",
	"__sys_",
};

/* These are all that a tail call leaves of their system calls, if nothing is above them. */
static const char *const tail_calls[][2] = {
	{ "vm_mmap_pgoff", "mmap()" },
	{ "__vm_munmap", "munmap()" },
	{ "do_mprotect_pkey", "mprotect()" },
};

/* What a frame's symbol comes to. Patterns are slow, and the same symbols keep coming. */
struct meaning {
	const char *symbol;
	bool is_known;
	const char *function; /* NULL for plumbing */
	bool is_entry;
};

/* A function, and the weight of the paths that have it. */
struct presence {
	const char *function;
	u64 ns;
};

static const char *entry_of(const char *function)
{
	if (!strcmp(function, "ksys_mmap_pgoff"))
		return intern("mmap()");
	for (size_t i = 0; i < ARRAY_SIZE(system_call_prefixes); i++) {
		size_t length = strlen(system_call_prefixes[i]);

		if (!strncmp(function, system_call_prefixes[i], length))
			return intern_format("%s()", function + length);
	}
	return matches_any(function, faults, ARRAY_SIZE(faults)) ? intern(PAGE_FAULT) : NULL;
}

static const struct meaning *meaning_of(const char *symbol)
{
	static void *known;
	struct meaning key = { .symbol = intern(symbol) };
	struct meaning *meaning = tree_get(&known, &key, sizeof(key), compare_leading_pointer);
	const char *function;

	if (meaning->is_known)
		return meaning;
	function = intern(stable_function(symbol));
	meaning->is_known = true;
	meaning->function = entry_of(function);
	meaning->is_entry = meaning->function;
	if (!meaning->is_entry && !matches_any(function, plumbing, ARRAY_SIZE(plumbing)))
		meaning->function = function;
	return meaning;
}

static bool path_has(struct path path, const char *function)
{
	for (size_t i = 0; i < path.depth; i++) {
		if (path.functions[i] == function)
			return true;
	}
	return false;
}

static struct path user_path(const struct stack *stack)
{
	const char *functions[LOCKSTAT_MAX_FRAMES];
	struct path path = { .functions = functions };
	struct stack rest = *stack;
	const struct frame *frame;

	while ((frame = program_frame(&rest))) {
		const char *function = short_function(frame->symbol);

		/* Of a program with no symbols, one place is as much as anybody can use. */
		if (!path_has(path, function) && strcmp(function, "_start") != 0 &&
		    (*function != '[' || !path.depth))
			functions[path.depth++] = function;
		rest = (struct stack){ frame + 1, stack->frames + stack->depth - (frame + 1) };
	}
	path.functions = intern_bytes(functions, path.depth * sizeof(*functions));
	return path;
}

static struct path kernel_path(const struct stack *stack)
{
	const char *functions[LOCKSTAT_MAX_FRAMES + 1], *entry = NULL;
	struct path path = { .functions = functions };

	for (size_t i = 0; i < min_u64(stack->depth, LOCKSTAT_MAX_FRAMES); i++) {
		const struct meaning *meaning = meaning_of(stack->frames[i].symbol);

		if (meaning->is_entry)
			entry = meaning->function;
		else if (meaning->function && !path_has(path, meaning->function))
			functions[path.depth++] = meaning->function;
	}
	for (size_t i = 0; path.depth && !entry && i < ARRAY_SIZE(tail_calls); i++) {
		if (!strcmp(functions[path.depth - 1], tail_calls[i][0]))
			entry = intern(tail_calls[i][1]);
	}
	/* The scheduler takes locks of its own. */
	if (!path.depth && !entry && stack->depth && strncmp(stack->frames->symbol, "0x", 2) != 0)
		entry = intern(stable_function(stack->frames->symbol));
	if (entry)
		functions[path.depth++] = entry;
	path.functions = intern_bytes(functions, path.depth * sizeof(*functions));
	return path;
}

struct path path_of(const struct stack *stack)
{
	return stack->depth && stack->frames->location ? user_path(stack) : kernel_path(stack);
}

struct path path_above(const struct stack *kernel, const struct stack *user)
{
	const struct frame *frame = program_frame(user);
	struct path path = path_of(kernel);

	if (frame && *frame->symbol != '[')
		path.program = short_function(frame->symbol);
	return path;
}

const char *path_call(struct path path)
{
	const char *last = path.depth ? path.functions[path.depth - 1] : "";

	return strstr(last, "()") ? last : NULL;
}

struct path path_past_unlock(struct path path)
{
	while (path.depth > 1 && strstr(path.functions[0], "unlock"))
		path = (struct path){ path.functions + 1, path.depth - 1, path.program };
	return path;
}

static u64 *weight_of(void **tree, const char *function)
{
	struct presence key = { .function = function };
	struct presence *presence = tree_get(tree, &key, sizeof(key), compare_leading_pointer);

	return &presence->ns;
}

/* Returns the greatest weight. */
static u64 weigh_functions(struct pile pile, void **tree)
{
	u64 most = 0;

	for_each_clue(clue, pile) {
		for (size_t i = 0; i < clue->path.depth; i++) {
			u64 *ns = weight_of(tree, clue->path.functions[i]);

			*ns += clue->ns;
			most = max_u64(most, *ns);
		}
	}
	return most;
}

/* The one that has the most of the functions that weigh at least @least_ns. */
static struct path typical_path(struct pile pile, void **tree, u64 least_ns)
{
	struct path typical = {};
	double best = -1;

	for_each_clue(clue, pile) {
		double score = 0;

		for (size_t i = 0; i < clue->path.depth; i++) {
			u64 ns = *weight_of(tree, clue->path.functions[i]);

			score += ns >= least_ns ? (double)ns : 0;
		}
		if (score > best) {
			best = score;
			typical = clue->path;
		}
	}
	return typical;
}

const char *program_of(struct pile pile)
{
	const char *heaviest = NULL;
	u64 most_ns = 0, known_ns = 0;
	void *tree = NULL;

	for_each_clue(clue, pile) {
		u64 *ns = clue->path.program ? weight_of(&tree, clue->path.program) : NULL;

		if (!ns)
			continue;
		*ns += clue->ns;
		known_ns += clue->ns;
		if (*ns > most_ns) {
			most_ns = *ns;
			heaviest = clue->path.program;
		}
	}
	tdestroy(tree, free);
	return most_ns > known_ns / 2 && known_ns > pile.ns / 4 ? heaviest : NULL;
}

/* A function is kept if it has at least @share of the weight of the commonest one. */
static struct code shared_code(struct pile pile, const char *taker, double share)
{
	void *tree = NULL;
	u64 least_ns = (u64)(share * (double)weigh_functions(pile, &tree));
	struct path path = typical_path(pile, &tree, least_ns);
	struct code code = { .program = program_of(pile) };

	for (size_t i = 0; i < path.depth; i++) {
		const char *function = path.functions[i];
		u64 ns = *weight_of(&tree, function);

		if (ns < least_ns)
			continue;
		if (!code.functions.count)
			code.ns = ns;
		if (function == taker)
			code.under = taker;
		/* The last place is for the outermost. */
		code.functions.count -= LIST_IS_FULL(&code.functions);
		*LIST_ADD(&code.functions) = function;
	}
	tdestroy(tree, free);
	return code;
}

struct code code_of(struct pile pile, const char *taker)
{
	return shared_code(pile, taker, 0.55);
}

struct code common_code_of(struct pile pile)
{
	return shared_code(pile, NULL, 0.92);
}
