// SPDX-License-Identifier: GPL-2.0
/* info: the state of the module, or the threads or locks that the standing capture has seen. */
#include <stdlib.h>

#include "arch/arch.h"
#include "capture/capture.h"
#include "cli/options.h"
#include "cmd/commands.h"
#include "counters/counter.h"
#include "formats/row_cells.h"
#include "formats/save.h"
#include "formats/table.h"
#include "render/folding.h"
#include "render/render.h"
#include "util/output.h"
#include "util/parse.h"

#define LABEL "%-18s"
#define MIB (1024.0 * 1024.0)

struct state {
	const struct lockstat_info *info;
	struct lockstat_status standing;
	struct result summary;
	struct description global_names;
	const char *heap_names; /* the most that locks in slabs are called by */
	const char *heap_obstacle; /* NULL, or why that is not "members" */
	const char *programs_obstacle;
	const char *cgroups;
};

static void apply_option(void *target, int id, const char *argument)
{
	struct options *options = target;

	if (id == 't' || id == 'm')
		options->view.keys |= id == 't' ? KEY_THREAD : KEY_LOCK;
	else
		options_apply(options, id, argument);
}

static const struct cli_group info_group = {
	"Options",
	(const struct cli_option[]){
		{ 't', "threads", NULL, "list the threads that have waited" },
		{ 'm', "map", NULL, "list the locks that were waited for" },
		{ JSON_OPTION },
		{ OUTPUT_OPTION },
		{},
	},
	apply_option,
};

static const char *standing_state(const struct lockstat_status *status)
{
	if (status->flags & LOCKSTAT_STATUS_RUNNING)
		return "running";
	return status->tables[0].max_rows ? "stopped" : "never started";
}

static const char *clock_name(const struct lockstat_info *info)
{
	if (info->flags & LOCKSTAT_INFO_ARCH_TIMER_CLOCK)
		return "arch-timer";
	return info->flags & LOCKSTAT_INFO_TSC_CLOCK ? "tsc" : "kernel";
}

static struct description objects_told(const struct lockstat_info *info)
{
	if (!(info->keys & LOCKSTAT_KEY_OBJECT))
		return (struct description){ "none", "none; the module is older than this reader" };
	if (!(info->attributes & BIT(LOCKSTAT_ATTR_SLAB)))
		return (struct description){ "few", "few; " NO_SLABS };
	if (info->flags & LOCKSTAT_INFO_PATHS_HIDDEN)
		return (struct description){ "no_paths",
					     "without paths, which take CAP_DAC_READ_SEARCH" };
	return (struct description){ "all", "with paths, in private captures" };
}

static void print_module(FILE *out, const struct state *state)
{
	const struct lockstat_info *info = state->info;

	fprintf(out, LABEL "%s (reader %s)\n", "module:", info->version, LOCKSTAT_VERSION);
	fprintf(out, LABEL "%s\n", "kernel:", state->summary.kernel);
	fprintf(out, LABEL "%s\n", "event source:", state->summary.source);
	fprintf(out, LABEL "%s\n", "clock:", clock_name(info));
	fprintf(out, LABEL "%s\n",
		"stack cache:", info->flags & LOCKSTAT_INFO_STACK_CACHE ? "on" : "off");
	fprintf(out, LABEL "%s\n",
		"addresses:", info->flags & LOCKSTAT_INFO_ADDRESSES_HIDDEN ? "hidden" : "shown");
	fprintf(out, LABEL "%s\n", "global names:", state->global_names.reason);
	fprintf(out, LABEL "%s%s%s\n", "heap lock names:", state->heap_names,
		state->heap_obstacle ? "; " : "", state->heap_obstacle ?: "");
	fprintf(out, LABEL "%s\n", "objects:", objects_told(info).reason);
	fprintf(out, LABEL "%s%s\n", "user locks:", state->programs_obstacle ? "unavailable: " : "",
		state->programs_obstacle ?: "with -U, of 64-bit programs; their stacks with -u");
	fprintf(out, LABEL "%s\n", "cgroups:", state->cgroups);
	fprintf(out, LABEL "%u\n", "max waiters:", info->max_waiters);
	fprintf(out, LABEL "%u\n", "captures running:", info->nr_captures);
	fprintf(out, LABEL "%.1f MiB, without captures\n", "memory:", info->memory_bytes / MIB);
}

static void print_standing(FILE *out, const struct lockstat_status *status)
{
	fprintf(out, "\n" LABEL "%s\n", "standing capture:", standing_state(status));
	if (!status->tables[0].max_rows)
		return;
	fprintf(out, LABEL "%.1f s\n", "  duration:", (double)status->duration_ns / NSEC_PER_SEC);
	fprintf(out, LABEL "%llu\n", "  waits:", status->waits);
	fprintf(out, LABEL "%llu\n", "  open waits:", status->open_waits);
	fprintf(out, LABEL "%.1f MiB\n", "  memory:", status->memory_bytes / MIB);
	fprintf(out, LABEL, "  losses:");
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++)
		fprintf(out, "%s%s %llu", loss ? ", " : "", loss_name(loss), status->losses[loss]);
	fputc('\n', out);
}

static void print_coverage(FILE *out, const struct lockstat_info *info)
{
	fputs("\nlock types:\n", out);
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		const struct description *gap = coverage_gap(info, type);

		fprintf(out, "  %-16s", type_name(type));
		if (gap)
			fprintf(out, "partial: %s\n", gap->reason);
		else if (coverage_is_blind(info->coverage[type]))
			fprintf(out, "unavailable: %s\n", coverage_reason(info->coverage[type]));
		else
			fprintf(out, "%s\n", coverage_reason(info->coverage[type]));
	}
}

/* In a private capture. The standing one has only those that the lock itself records. */
static const char *holders_named(const struct lockstat_info *info)
{
	if (tells_spinlock_holders(info))
		return "all";
	return info->config_flags & LOCKSTAT_CONFIG_WAKERS ? "sleeping" : "recorded";
}

static u32 types_with_spin_bound(const struct lockstat_info *info)
{
	u32 types = 0;

	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (info->coverage[type] == LOCKSTAT_COVERED &&
		    type_spin_is_lower_bound(info, type))
			types |= BIT(type);
	}
	return types;
}

static void print_holders(FILE *out, const struct lockstat_info *info)
{
	const char *recorded = "mutexes, rt-mutexes and write-held rwsems", *seen = recorded;

	if (tells_spinlock_holders(info))
		seen = "all sleeping locks, and spinlocks but not rwlocks";
	else if (info->config_flags & LOCKSTAT_CONFIG_WAKERS)
		seen = "all sleeping locks";
	fputs("\nholders are named for:\n", out);
	fprintf(out, LABEL "%s\n", "  standing:", recorded);
	fprintf(out, LABEL "%s\n", "  private:", seen);
}

static void print_spin_bounds(FILE *out, const struct lockstat_info *info)
{
	const char *bounded = "";

	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (types_with_spin_bound(info) & BIT(type))
			bounded = with_element(bounded, type_name(type));
	}
	fprintf(out, "\nspin is a lower bound for: %s\n", *bounded ? bounded : "none");
}

static void print_counters(FILE *out)
{
	u32 listed;

	fputs("\ncounters:\n", out);
	if (!IS_X86) {
		fprintf(out, "  core_misc, power_core, power_pkg and IBS are unavailable: %s\n",
			ONLY_ON_X86);
		return;
	}
	listed = counters_listed();
	for (enum counter counter = 0; counter < NR_COUNTERS; counter++) {
		if (listed & BIT(counter))
			fprintf(out, "  %s\n", counter_name(counter));
		else if (BIT(counter) & USUAL_COUNTERS)
			fprintf(out, "  %s is missing: %s\n", counter_name(counter),
				counter_absence(counter));
	}
}

static void add_counters(struct json_object *names)
{
	u32 listed = counters_listed();

	for (enum counter counter = 0; counter < NR_COUNTERS; counter++) {
		if (listed & BIT(counter))
			json_append(names, json_text(counter_name(counter)));
	}
}

static void add_unseen(struct json_object *object, const struct lockstat_info *info)
{
	struct json_object *unseen = json_add_object(object, "unseen");

	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		const struct description *gap = coverage_gap(info, type);

		if (gap)
			json_add_text(unseen, type_name(type), gap->name);
	}
}

static void add_spin_bounds(struct json_object *names, const struct lockstat_info *info)
{
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (types_with_spin_bound(info) & BIT(type))
			json_append(names, json_text(type_name(type)));
	}
}

static void print_json(FILE *out, const struct state *state)
{
	struct json_object *object = json_from_summary(&state->summary);
	const struct lockstat_info *info = state->info;

	json_add_text(object, "standing", standing_state(&state->standing));
	json_add_u64(object, "waits", state->standing.waits);
	json_add_u64(object, "memory_bytes", state->standing.memory_bytes);
	json_add_u64(object, "module_memory_bytes", info->memory_bytes);
	json_add_text(object, "module_version", info->version);
	json_add_text(object, "reader_version", LOCKSTAT_VERSION);
	json_add_text(object, "clock", clock_name(info));
	json_add_bool(object, "stack_cache", info->flags & LOCKSTAT_INFO_STACK_CACHE);
	json_add_bool(object, "addresses_hidden", info->flags & LOCKSTAT_INFO_ADDRESSES_HIDDEN);
	json_add_text(object, "global_names", state->global_names.name);
	json_add_text(object, "heap_names", state->heap_names);
	json_add_text(object, "objects", objects_told(info).name);
	json_add_bool(object, "user_locks", !state->programs_obstacle);
	json_add_text(object, "cgroups", hierarchy_label(hierarchy_in_use()));
	json_add_u64(object, "max_waiters", info->max_waiters);
	json_add_u64(object, "captures", info->nr_captures);
	add_counters(json_add_array(object, "counters"));
	add_unseen(object, info);
	json_add_text(object, "holders", holders_named(info));
	add_spin_bounds(json_add_array(object, "spin_lower_bounds"), info);
	json_print(out, "", object, "\n");
}

static void find_heap_names(const struct device *device, struct state *state)
{
	struct heap heap = {};

	if (!device_tells_slabs(device)) {
		state->heap_names = "none";
		state->heap_obstacle = NO_SLABS;
		return;
	}
	state->heap_obstacle = types_open(&heap.types);
	state->heap_names = state->heap_obstacle ? "caches" : "members";
	heap_close(&heap);
}

static struct description global_names_told(const struct device *device)
{
	struct kernel_symbols *kernel = kernel_symbols_open(device, &(struct symbol_files){});
	const char *path = kernel_symbols_variables_file(kernel);

	kernel_symbols_free(kernel);
	if (!device_lacks_variables(device))
		return (struct description){ "kernel", "from the kernel" };
	if (path)
		return (struct description){ "file", intern_format("from %s", path) };
	return (struct description){ "takers", "by their takers; " NO_VARIABLES };
}

static const char *cgroups_told(struct device *device)
{
	struct hierarchy *in_use;
	const char *obstacle;

	hierarchies_settle(device);
	in_use = hierarchy_in_use();
	obstacle = hierarchies_check(device);
	if (obstacle)
		return obstacle;
	if (!hierarchy_is_mounted(in_use))
		return intern_format("%s, which is not mounted here", hierarchy_label(in_use));
	return intern_format("%s, at %s", hierarchy_label(in_use), in_use->point);
}

static void show_state(struct output *output, bool json)
{
	struct device device;
	struct state state = { .info = &device.info };
	FILE *out;

	device_open(&device);
	device_status(&device, LOCKSTAT_CAPTURE_STANDING, &state.standing);
	result_from_status(&state.summary, &device, &state.standing);
	state.global_names = global_names_told(&device);
	find_heap_names(&device, &state);
	state.programs_obstacle = device_programs_obstacle(&device);
	state.cgroups = cgroups_told(&device);
	device_close(&device);

	out = output_begin(output);
	if (json) {
		print_json(out, &state);
	} else {
		print_module(out, &state);
		print_standing(out, &state.standing);
		print_coverage(out, state.info);
		print_holders(out, state.info);
		print_spin_bounds(out, state.info);
		print_counters(out);
	}
	output_commit(output);
}

static void fill_seen(struct line *line, const void *row, const void *result)
{
	u32 keys = ((const struct result *)result)->keys;

	line_add_keys(line, row, keys);
	if (keys == KEY_THREAD)
		line->cells[0].heading = "TID";
	line->cells[1].gap = ": ";
}

static void print_seen(FILE *out, const struct result *result)
{
	size_t count = result->nr_rows - !!result_other_row(result);
	const struct sheet sheet = { RECORDS(result->rows, count), fill_seen, result,
				     .blank = &blank_row };

	table_print(out, &sheet, true);
}

static void show_seen(struct output *output, const struct view *view)
{
	struct result result;

	capture_read_standing(view->keys, &result);
	result_regroup(&result, view->keys);
	if (view->format == &format_json)
		format_json.render(output_begin(output), &result, view);
	else
		print_seen(output_begin(output), &result);
	output_commit(output);
	if (view->format != &format_json)
		render_standing_span(&result, NULL);
	if (result_other_row(&result))
		note("the table was full, at %s, so those that waited least are missing; %s",
		     folding_table_text(&result.origin.table),
		     view->keys == KEY_LOCK ? "'" PROGRAM " -l -d SECONDS -M ROWS' can hold more" :
					      "'" PROGRAM " -t -d SECONDS -M ROWS' can hold more");
	result_free(&result);
}

int cmd_info(int argc, char **argv)
{
	struct options options;
	const struct cli_binding bindings[] = { { &info_group, &options }, {} };
	const struct cli cli = {
		.usage = "info [-t | -m] [OPTION...]",
		.description = "Shows the event source, lock types covered, memory and losses.",
		.bindings = bindings,
	};
	struct output output;

	options_init(&options);
	cli_parse(&cli, argc, argv);
	if (options.view.keys == (KEY_THREAD | KEY_LOCK))
		usage_error("-t and -m are different lists; give one of them");
	output_prepare(&output, options.output);
	if (options.view.keys)
		show_seen(&output, &options.view);
	else
		show_state(&output, options.view.format == &format_json);
	return EXIT_SUCCESS;
}
