// SPDX-License-Identifier: GPL-2.0
/* freq: the clock rate at which each function ran. */
#include "cli/options.h"
#include "cmd/commands.h"
#include "counters/profile.h"
#include "perf/event.h"
#include "perf/sampler.h"
#include "util/output.h"
#include "util/parse.h"
#include "util/proc.h"

/* A prime, so as not to beat with the timer tick. */
#define DEFAULT_HZ 997
#define MAX_HZ 100000
#define MAX_SAMPLE_RATE "/proc/sys/kernel/perf_event_max_sample_rate"
#define UNKNOWN "[unknown]"

/*
 * The group is ref-cycles if there is such an event, then cpu-clock at @clock_index, then those of
 * the TSC, APERF and MPERF that are in @counters. The first triggers the samples.
 */
struct freq_session {
	struct options options;
	u64 hz;
	u32 counters;
	size_t clock_index;
	struct profile profile;
};

static void apply_option(void *target, int id, const char *argument)
{
	struct freq_session *session = target;

	if (id == 'F')
		session->hz = parse_number("-F", argument, 1, MAX_HZ);
	else if (id == 'G')
		usage_error("freq cannot sample a cgroup; give its processes to -p");
	else
		options_apply(&session->options, id, argument);
}

static const struct cli_group freq_group = {
	"Options",
	(const struct cli_option[]){
		{ 'F', "freq", "HZ", "samples per second and CPU (997)" },
		{ ENTRIES_OPTION },
		{ QUIET_OPTION },
		{ 'G', "cgroup-filter", "PATH,...", NULL },
		{},
	},
	apply_option,
};

static void parse_arguments(struct freq_session *session, int argc, char **argv)
{
	struct options *options = &session->options;
	const struct cli_binding bindings[] = {
		{ &freq_group, session },
		{ &sampling_scope_options, options },
		{ &format_options, options },
		{},
	};
	const struct cli cli = {
		.usage = "freq [OPTION...] [[--] COMMAND...]",
		.description = "Shows where time goes, and the clock rate of each function.\n"
			       "With no COMMAND or scope it samples all CPUs until Ctrl-C.",
		.bindings = bindings,
		.takes_operands = true,
	};
	const char *limit = first_line(MAX_SAMPLE_RATE);
	u64 max_hz;

	options_init(options);
	options_finish(options, cli_parse(&cli, argc, argv));

	if (!limit || !read_number(limit, 10, &max_hz))
		max_hz = MAX_HZ;
	if (session->hz > max_hz)
		usage_error("-F: kernel.perf_event_max_sample_rate allows at most %llu", max_hz);
	session->hz = session->hz ?: min_u64(DEFAULT_HZ, max_hz);
}

static void add_sample(const struct sample *sample, const struct tasks *tasks, void *context)
{
	struct location location = tasks_locate(tasks, sample, sample->ip);
	struct freq_session *session = context;
	const u64 *count = &sample->counts[session->clock_index];
	struct profile_row row = {
		.comm = tasks_comm(tasks, sample->tid) ?: UNKNOWN,
		.object = location.object ?: UNKNOWN,
		.symbol = location.symbol ?: UNKNOWN,
		.samples = 1,
		.weight = sample->counts[0],
		.counts = counts_empty(),
	};

	row.counts.ns = *count++;
	for (enum counter counter = COUNTER_TSC; counter <= COUNTER_MPERF; counter++) {
		if (session->counters & BIT(counter))
			row.counts.of[counter] = *count++;
	}
	profile_add(&session->profile, &row);
}

static int open_group(struct freq_session *session, struct sampler *sampler, struct run *run,
		      bool with_ref_cycles)
{
	struct perf_event_attr events[SAMPLER_MAX_EVENTS];
	struct sampler_request request = { .events = events,
					   .on_sample = add_sample,
					   .context = session };

	if (with_ref_cycles)
		counter_find(COUNTER_REF_CYCLES, &events[request.nr_events++]);
	session->clock_index = request.nr_events;
	counter_find(COUNTER_CLOCK, &events[request.nr_events++]);
	for (enum counter counter = COUNTER_TSC; counter <= COUNTER_MPERF; counter++) {
		if (session->counters & BIT(counter))
			counter_find(counter, &events[request.nr_events++]);
	}
	events[0].freq = true;
	events[0].sample_freq = session->hz;
	return sampler_open(sampler, &request, run);
}

static void fill_row(struct line *line, const void *record, const void *context)
{
	const struct profile_row *row = *(void *const *)record;
	const struct profile *profile = context;

	ADD_CELL(line, "Overhead", "overhead_percent",
		 DECIMAL(100.0 * row->weight / profile->weight, 2));
	ADD_CELL(line, "TSC MHz", "tsc_mhz", DECIMAL(counts_mhz(&row->counts, COUNTER_TSC), 0));
	ADD_CELL(line, "AVG MHz", "avg_mhz", DECIMAL(counts_mhz(&row->counts, COUNTER_APERF), 0));
	ADD_CELL(line, "BZY MHz", "bzy_mhz", DECIMAL(counts_busy_mhz(&row->counts), 0));
	ADD_CELL(line, "Command", "comm", TEXT(row->comm));
	ADD_CELL(line, "Shared Object", "object", TEXT(row->object));
	ADD_CELL(line, "Symbol", "symbol", TEXT(row->symbol));
	ADD_CELL(line, .name = "samples", COUNT(row->samples));
}

static struct json_object *head_in_json(const struct freq_session *session,
					const struct sampler *sampler, u64 duration_ns)
{
	struct json_object *head = json_head_of_run(duration_ns);

	json_add_text(head, "source", counter_pmu(COUNTER_TSC));
	json_add_text(head, "event", session->clock_index ? "ref-cycles" : "cpu-clock");
	json_add_u64(head, "samples", session->profile.samples);
	json_add_u64(head, "lost_samples", sampler->lost);
	json_add_u64(head, "throttled", sampler->throttled);
	return head;
}

static void print_notes(const struct freq_session *session, const struct sampler *sampler)
{
	if (!session->profile.samples)
		note("no sample was taken; measure for longer, or raise -F");
	if (APERF_AND_MPERF & ~session->counters)
		note("AVG MHz and BZY MHz are unavailable: %s", counter_absence(COUNTER_APERF));
	sampler_note_losses(sampler->lost, sampler->throttled);
}

static void show(struct freq_session *session, const struct sampler *sampler, struct output *output)
{
	u64 duration_ns = monotonic_ns() - sampler->run->start_ns;
	const struct view *view = &session->options.view;
	struct profile *profile = &session->profile;
	struct sheet sheet = {
		.record_size = sizeof(void *), .fill = fill_row, .context = profile, .gap = "  "
	};

	profile_sort(profile);
	sheet.records = profile->rows;
	sheet.count = view_nr_rows(view, profile->nr_rows);
	if (view->format == &format_json)
		sheet_print_json(output_begin(output), &sheet,
				 head_in_json(session, sampler, duration_ns), "rows");
	else
		render_sheet(output_begin(output), &sheet, view);
	output_commit(output);
	if (!view->quiet)
		print_notes(session, sampler);
}

int cmd_freq(int argc, char **argv)
{
	struct freq_session session = {};
	const struct options *options = &session.options;
	struct sampler sampler;
	struct output output;
	struct run run;
	int error;

	parse_arguments(&session, argc, argv);
	output_prepare(&output, options->output);
	session.counters = counters_required();
	options_prepare_run(options, &output, &run);
	error = open_group(&session, &sampler, &run, true);
	if (error)
		error = open_group(&session, &sampler, &run, false);
	if (error)
		die("cannot sample the counters: %s", event_strerror(error));

	if (!scope_is_set(run.scope) && !options->view.quiet)
		note("sampling all CPUs until Ctrl-C");
	sampler_run(&sampler);
	show(&session, &sampler, &output);
	sampler_close(&sampler);
	profile_free(&session.profile);
	return run_finish(&run);
}
