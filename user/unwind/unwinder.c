// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "unwind/demangle.h"
#include "unwind/report.h"
#include "unwind/sorting.h"
#include "unwind/unwinder.h"

/* Files are closed after this much rest, and at least this often. */
#define REST_MS 200
#define OPEN_FOR_NS (5 * NSEC_PER_SEC)
/* More than the module keeps, so that a request is answered even while they keep coming. */
#define MAX_SAMPLES_FOR_REQUEST 1024

#define SEND(unwinder, kind, out, ...)                              \
	({                                                          \
		size_t size;                                        \
		char *report;                                       \
		FILE *(out) = must(open_memstream(&report, &size)); \
		report_put_number(out, kind);                       \
		__VA_ARGS__;                                        \
		must(fclose(out) ? NULL : report);                  \
		(unwinder)->send(report, size);                     \
		free(report);                                       \
	})

static void announce(const struct unwinder *unwinder, u64 file)
{
	static u64 announced;

	if (file != announced)
		SEND(unwinder, REPORT_READING, out, report_put_number(out, file));
	announced = file;
}

static bool is_bad(const struct unwinder *unwinder, u64 file)
{
	for (size_t i = 0; i < unwinder->nr_bad_files; i++) {
		if (unwinder->bad_files[i] == file)
			return true;
	}
	return false;
}

static void load_images(const struct unwinder *unwinder, struct walk *walk)
{
	for (size_t i = 0; i < walk->sample->nr_mappings; i++) {
		const struct lockstat_mapping *mapping = &walk->sample->mappings[i];
		struct loaded *loaded = &walk->loaded[i];

		if (is_bad(unwinder, mapping->file))
			continue;
		announce(unwinder, mapping->file);
		loaded->image = image_open(mapping, walk->sample->task.id);
		if (loaded->image && !image_bias(loaded->image, mapping, &loaded->bias))
			loaded->image = NULL;
	}
}

static void put_variable(u64 address, u64 size, const char *symbol, void *out)
{
	char *name = demangled(symbol);

	report_put_number(out, address);
	report_put_number(out, size);
	report_put_text(out, name);
	free(name);
}

static void send_variables(const struct unwinder *unwinder, const struct walk *walk)
{
	for (size_t i = 0; i < walk->sample->nr_mappings; i++) {
		struct image *image = walk->loaded[i].image;

		if (!image || image->has_told_variables)
			continue;
		image->has_told_variables = true;
		announce(unwinder, image->file);
		SEND(unwinder, REPORT_VARIABLES, out, {
			report_put_number(out, image->id);
			image_visit_variables(image, put_variable, out);
		});
	}
}

static void put_images(FILE *out, const struct walk *walk, size_t count)
{
	report_put_number(out, count);
	for (const struct loaded *loaded = walk->loaded; count--; loaded++) {
		report_put_number(out, loaded->image ? loaded->image->id : 0);
		report_put_number(out, loaded->bias);
	}
}

static char *symbol_of(const struct step *step, const struct spot *spot)
{
	char *function, *symbol;

	if (!step->image)
		return format_string("0x%llx", step->address);
	if (!spot->function)
		return format_string("[%s]+0x%llx", basename(step->image->path), step->address);
	function = demangled(spot->function);
	symbol = format_string("%s+0x%llx", function, spot->offset + step->is_return);
	free(function);
	return symbol;
}

static void put_frame(FILE *out, const struct unwinder *unwinder, const struct step *step)
{
	struct spot spot = {};
	char *symbol;

	if (step->image) {
		announce(unwinder, step->image->file);
		spot = *step_spot(step, unwinder->with_lines);
	}
	symbol = symbol_of(step, &spot);
	report_put_number(out, step->address);
	report_put_text(out, symbol);
	report_put_text(out, step->image ? step->image->path : "");
	report_put_text(out, spot.file);
	report_put_number(out, spot.line);
	free(symbol);
}

static void put_stack(FILE *out, const struct unwinder *unwinder, const struct walk *walk,
		      const struct sorting *sorting, size_t end)
{
	const struct lockstat_sample *sample = walk->sample;

	report_put_number(out, sample->id);
	report_put_number(out, !!sample->nr_mappings);
	report_put_number(out, sorting->verdict.type);
	report_put_number(out, sorting->verdict.futex_offset);
	report_put_text(out, sorting->runtime);
	report_put_number(out, (u32)sample->task.id);
	report_put_text(out, strndupa(sample->task.comm, sizeof(sample->task.comm)));
	put_images(out, walk, sorting->verdict.type && end ? sample->nr_mappings : 0);
	for (size_t i = sorting->first; i < end; i++)
		put_frame(out, unwinder, &walk->steps[i]);
}

struct lockstat_verdict unwind_sample(const struct unwinder *unwinder,
				      const struct lockstat_sample *sample, const void *stack)
{
	struct walk walk = { .sample = sample };
	struct lockstat_verdict verdict;
	struct sorting sorting;
	bool is_shown;
	size_t end;

	load_images(unwinder, &walk);
	walk_stack(&walk, stack);
	sorting = sort_walk(&walk);
	verdict = sorting.verdict;
	/* The symbols of an idle program are not worth reading. */
	is_shown = !verdict.type || unwinder->types & BIT(verdict.type);
	end = min_u64(walk.depth, sorting.first + (is_shown ? unwinder->depth : 1));
	if (verdict.type && is_shown)
		send_variables(unwinder, &walk);
	SEND(unwinder, REPORT_STACK, out,
	     put_stack(out, unwinder, &walk, &sorting, is_shown ? end : 0));

	verdict.size = sizeof(verdict);
	verdict.id = sample->id;
	/* Another stack may go on where a broken one ends. */
	for (size_t i = 1; i < end && (!walk.is_broken || end < walk.depth); i++) {
		int slot = walk.steps[i].slot;

		/* The module keeps stacks with different link registers apart by itself. */
		if (slot == NO_SLOT)
			continue;
		if (slot % sizeof(u64))
			break;
		memcpy(&verdict.returns[verdict.nr_returns], stack + slot, sizeof(u64));
		verdict.offsets[verdict.nr_returns++] = slot;
	}
	return verdict;
}

/* Returns 0, or the errno that tells why there is none. */
static int take_sample(const struct unwinder *unwinder)
{
	static u64 stack[LOCKSTAT_SAMPLE_STACK / sizeof(u64)];
	struct lockstat_sample sample = { .size = sizeof(sample), .stack = (uintptr_t)stack };
	struct lockstat_verdict verdict;

	if (ioctl(unwinder->fd, LOCKSTAT_IOC_SAMPLE, &sample))
		return errno;
	verdict = unwind_sample(unwinder, &sample, stack);
	/* Without its mappings it comes again. */
	if (sample.nr_mappings)
		ioctl(unwinder->fd, LOCKSTAT_IOC_VERDICT, &verdict);
	while (sample.nr_mappings)
		close(sample.mappings[--sample.nr_mappings].fd);
	return 0;
}

void unwinder_serve(int socket, const void *context)
{
	const struct unwinder *unwinder = context;
	struct pollfd fds[] = { { socket, POLLIN, 0 }, { unwinder->fd, POLLIN, 0 } };
	u64 request = 0, since_request = 0, closed_ns = monotonic_ns();
	bool is_resting = true;

	prctl(PR_SET_NAME, UNWINDER_NAME);
	/* A core would have the stacks of other programs in it. */
	prctl(PR_SET_DUMPABLE, 0);
	for (;;) {
		int error;

		/* It is read first, so that the samples before it are there to be taken. */
		if (recv(socket, &request, sizeof(request), MSG_DONTWAIT) == 0)
			return;
		error = take_sample(unwinder);
		if (error && error != EAGAIN && error != EINPROGRESS)
			return;
		if (request && (error == EAGAIN || ++since_request == MAX_SAMPLES_FOR_REQUEST)) {
			SEND(unwinder, REPORT_DONE, out, report_put_number(out, request));
			request = since_request = 0;
		}
		is_resting &= !!error;
		if (error)
			announce(unwinder, 0);
		if (error ? !poll(fds, ARRAY_SIZE(fds), is_resting ? -1 : REST_MS) :
			    monotonic_ns() - closed_ns > OPEN_FOR_NS) {
			images_close();
			closed_ns = monotonic_ns();
			is_resting = true;
		}
	}
}
