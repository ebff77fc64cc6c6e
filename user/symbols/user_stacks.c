// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <search.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "model/keys.h"
#include "model/program.h"
#include "symbols/user_stacks.h"
#include "unwind/report.h"
#include "util/run.h"
#include "util/transient.h"

/* Sixteen times as many as the module keeps. */
#define MAX_STACKS (1 << 17)
#define TEND_NS (100 * NSEC_PER_MSEC)
#define POLL_MS 100
/* Over one file: if it sleeps, and if it runs. */
#define STUCK_ASLEEP_NS (2 * NSEC_PER_SEC)
#define STUCK_RUNNING_NS (20 * NSEC_PER_SEC)

enum gap {
	GAP_BEHIND,
	GAP_NO_MAPPINGS,
	GAP_BAD_FILE,
	NR_GAPS,
};

struct variable_entry {
	u64 address;
	u64 size;
	const char *symbol; /* in the report */
};

struct variables {
	u64 image;
	struct variable_entry *all; /* by address */
	size_t count;
	char *report;
};

static void start_unwinder(struct user_stacks *stacks)
{
	stacks->reading = 0;
	/* The module drops its samples when the newest such file is closed. */
	stacks->unwinder.fd = device_open_unwinder(stacks->device);
	if (deputy_is_there(&stacks->deputy))
		deputy_abandon(&stacks->deputy);
	if (stacks->unwinder.fd < 0)
		return;
	deputy_start(&stacks->deputy, unwinder_serve, &stacks->unwinder, stacks->unwinder.fd);
	close(stacks->unwinder.fd);
}

void user_stacks_open(struct user_stacks *stacks, const struct device *device,
		      const struct unwinder *wishes)
{
	*stacks = (struct user_stacks){ device, *wishes, .patience_ns = RUNNING_PATIENCE_NS };
	stacks->unwinder.send = deputy_tell_bytes;
	start_unwinder(stacks);
}

static void free_variables(void *node)
{
	struct variables *variables = node;

	free(variables->all);
	free(variables->report);
	free(variables);
}

void user_stacks_close(struct user_stacks *stacks)
{
	deputy_close(&stacks->deputy);
	tdestroy(stacks->variables, free_variables);
	free(stacks->unwinder.bad_files);
	free(stacks->all);
	*stacks = (struct user_stacks){};
}

/* It keeps @bytes, which hold @report. */
static void take_variables(struct user_stacks *stacks, struct report *report, char *bytes)
{
	const struct variables key = { .image = report_number(report) };
	struct variables *variables =
		tree_get(&stacks->variables, &key, sizeof(key), compare_leading_u64);

	if (variables->report) {
		free(bytes);
		return;
	}
	variables->report = bytes;
	while (report_has_more(report)) {
		struct variable_entry entry = { .address = report_number(report) };

		entry.size = report_number(report);
		entry.symbol = report_text(report);
		APPEND(variables->all, variables->count, entry);
	}
	if (variables->count)
		qsort(variables->all, variables->count, sizeof(*variables->all),
		      compare_leading_u64);
}

static void take_runtime(struct user_stacks *stacks, struct report *report)
{
	const char *runtime = report_text(report);
	int pid = (int)report_number(report);
	const char *comm = report_text(report);

	if (*runtime && !stacks->parking)
		stacks->parking = intern_format(
			"in %s[%d], idling cannot be told from contention, as %s %s; %s", comm, pid,
			runtime, "parks threads the same way for both",
			"-Y condvar counts all such waits");
}

static void take_images(struct user_stack *stack, struct report *report)
{
	struct user_image images[LOCKSTAT_SAMPLE_MAPPINGS];

	stack->nr_images = min_u64(report_number(report), ARRAY_SIZE(images));
	for (size_t i = 0; i < stack->nr_images; i++) {
		images[i].id = report_number(report);
		images[i].bias = report_number(report);
	}
	stack->images = transient_bytes(images, stack->nr_images * sizeof(*images));
}

static struct stack take_frames(struct report *report)
{
	struct frame frames[LOCKSTAT_MAX_FRAMES];
	size_t depth = 0;

	for (; depth < ARRAY_SIZE(frames) && report_has_more(report); depth++) {
		const char *object, *file;

		frames[depth].address = report_number(report);
		frames[depth].symbol = transient(report_text(report));
		object = report_text(report);
		file = report_text(report);
		frames[depth].location =
			location_of(object, *file ? file : NULL, report_number(report));
	}
	return (struct stack){ transient_bytes(frames, depth * sizeof(*frames)), depth };
}

static void take_stack(struct user_stacks *stacks, struct report *report)
{
	struct user_stack stack = { .id = report_number(report) };
	bool has_mappings = report_number(report);

	stack.type = report_number(report);
	stack.futex_offset = report_number(report);
	take_runtime(stacks, report);
	take_images(&stack, report);
	stack.stack = take_frames(report);
	if (!has_mappings) {
		stacks->gaps |= BIT(GAP_NO_MAPPINGS);
		return;
	}
	while (stacks->count <= stack.id % MAX_STACKS)
		APPEND(stacks->all, stacks->count, (struct user_stack){});
	stacks->all[stack.id % MAX_STACKS] = stack;
}

/* One that dies over a file, which may be the C library, has perhaps only been killed. */
static void replace_unwinder(struct user_stacks *stacks, bool has_died)
{
	struct unwinder *unwinder = &stacks->unwinder;

	if (stacks->reading && (!has_died || stacks->reading == stacks->suspect)) {
		stacks->gaps |= BIT(GAP_BAD_FILE);
		APPEND(unwinder->bad_files, unwinder->nr_bad_files, stacks->reading);
	}
	stacks->suspect = stacks->reading;
	start_unwinder(stacks);
	stacks->answered = stacks->requests;
	stacks->asked_ns = 0;
}

static bool is_stuck(const struct user_stacks *stacks)
{
	u64 silence_ns = monotonic_ns() - stacks->heard_ns;

	if (!stacks->reading || silence_ns < STUCK_ASLEEP_NS)
		return false;
	return silence_ns > STUCK_RUNNING_NS || !deputy_is_running(&stacks->deputy);
}

/* Returns false if there was none within @timeout_ms. */
static bool take_report(struct user_stacks *stacks, int timeout_ms)
{
	struct pollfd ready = { .fd = stacks->deputy.socket, .events = POLLIN };
	struct report report;
	char *bytes;
	size_t size;

	if (!deputy_is_there(&stacks->deputy))
		return false;
	if (poll(&ready, 1, timeout_ms) <= 0) {
		if (is_stuck(stacks))
			replace_unwinder(stacks, false);
		return false;
	}
	bytes = deputy_receive(&stacks->deputy, &size);
	if (!bytes) {
		replace_unwinder(stacks, true);
		return false;
	}

	stacks->heard_ns = monotonic_ns();
	report = (struct report){ bytes, bytes + size };
	switch (report_number(&report)) {
	case REPORT_READING:
		stacks->reading = report_number(&report);
		break;
	case REPORT_VARIABLES:
		take_variables(stacks, &report, bytes);
		return true;
	case REPORT_STACK:
		take_stack(stacks, &report);
		break;
	case REPORT_DONE:
		stacks->answered = report_number(&report);
	}
	free(bytes);
	return true;
}

u64 user_stacks_tend(struct user_stacks *stacks)
{
	u64 next_ns = monotonic_ns() + TEND_NS;

	if (!deputy_is_there(&stacks->deputy))
		return RUN_NO_TICK;
	while (take_report(stacks, 0) && monotonic_ns() < next_ns)
		;
	return next_ns;
}

void user_stacks_await(struct user_stacks *stacks)
{
	u64 now = monotonic_ns(), end_ns = now + stacks->patience_ns;

	stacks->asked_ns = 0;
	while (deputy_is_there(&stacks->deputy) && monotonic_ns() < end_ns) {
		if (!stacks->asked_ns) {
			stacks->asked_ns = now;
			stacks->requests++;
			send(stacks->deputy.socket, &stacks->requests, sizeof(stacks->requests),
			     MSG_NOSIGNAL | MSG_DONTWAIT);
		}
		if (stacks->answered == stacks->requests)
			return;
		take_report(stacks, POLL_MS);
	}
}

void user_stacks_keep(const struct user_stacks *stacks)
{
	for (size_t i = 0; i < stacks->count; i++) {
		transient_keep_bytes(stacks->all[i].images);
		stack_keep(&stacks->all[i].stack);
	}
}

static const struct user_stack *known_stack(const struct user_stacks *stacks, u32 id)
{
	size_t index = id % MAX_STACKS;

	return index < stacks->count && stacks->all[index].id == id ? &stacks->all[index] : NULL;
}

const struct user_stack *user_stack_of(struct user_stacks *stacks, u32 id,
				       const struct wait_record *record)
{
	if (!id || !stacks->device)
		return NULL;
	if (!known_stack(stacks, id) && (!record->taken_ns || record->taken_ns > stacks->asked_ns))
		user_stacks_await(stacks);
	if (!known_stack(stacks, id) && stacks->patience_ns)
		stacks->gaps |= BIT(GAP_BEHIND);
	return known_stack(stacks, id);
}

enum lockstat_type user_stacks_type(struct user_stacks *stacks, const struct wait_record *record)
{
	const struct user_stack *stack;

	if (record->wait->type != LOCKSTAT_TYPE_UNSORTED)
		return record->wait->type;
	stack = user_stack_of(stacks, record->user_stack, record);
	return stack && stack->type ? stack->type : LOCKSTAT_TYPE_UNSORTED;
}

static int compare_with_variable(const void *address, const void *element)
{
	const struct variable_entry *entry = element;
	u64 wanted = *(const u64 *)address;

	return wanted < entry->address ? -1 : wanted - entry->address >= entry->size;
}

const char *user_variable(const struct user_stacks *stacks, const struct user_stack *stack,
			  u64 address)
{
	for (size_t i = 0; i < stack->nr_images; i++) {
		const struct variables *variables =
			tree_find(&stacks->variables, &stack->images[i].id, compare_leading_u64);
		u64 own = address - stack->images[i].bias;
		const struct variable_entry *entry;

		entry = variables && variables->count ?
				bsearch(&own, variables->all, variables->count, sizeof(*entry),
					compare_with_variable) :
				NULL;
		if (entry && own == entry->address)
			return transient(entry->symbol);
		if (entry)
			return transient_format("%s+0x%llx", entry->symbol, own - entry->address);
	}
	return NULL;
}

void user_stacks_remark(struct user_stacks *stacks, struct word_list *remarks)
{
	static const char *const texts[NR_GAPS] = {
		[GAP_BEHIND] =
			"some user stacks are missing, as new ones came faster than they could be unwound; a narrower scope has fewer",
		[GAP_NO_MAPPINGS] =
			"some user stacks are missing, as their process's mmap_lock was held for too long to find its files",
		[GAP_BAD_FILE] =
			"some user stacks are missing or cut short, as a program's file could not be read in time, or is damaged",
	};
	/* Without -u nobody has asked for them. */
	u32 gaps = stacks->unwinder.with_lines ? stacks->gaps : 0;

	/* A sample without its mappings may have come again with them. */
	if (!(gaps & BIT(GAP_BEHIND)))
		gaps &= ~BIT(GAP_NO_MAPPINGS);
	else if (gaps != BIT(GAP_BEHIND))
		gaps &= ~BIT(GAP_BEHIND);
	for (int gap = 0; gap < NR_GAPS; gap++) {
		if (gaps & BIT(gap))
			words_add(remarks, intern(texts[gap]));
	}
	if (stacks->parking && !(stacks->unwinder.types & BIT(LOCKSTAT_TYPE_CONDVAR)))
		words_add(remarks, stacks->parking);
	stacks->gaps &= ~BIT(GAP_BEHIND);
}
