// SPDX-License-Identifier: GPL-2.0
/* cpu: how busy and how fast each CPU was, how deeply it slept, and how long it spun on locks. */
#include <stdlib.h>

#include "arch/arch.h"
#include "cli/options.h"
#include "cmd/commands.h"
#include "counters/meter.h"
#include "counters/spin.h"
#include "util/output.h"
#include "util/run.h"

#define DEFAULT_DURATION_NS NSEC_PER_SEC
#define ALL_CPUS (~0U)

static const struct {
	const char *heading;
	const char *name;
} residencies[NR_COUNTERS] = {
	[COUNTER_CORE_C1] = { "Core C1%", "core_c1_percent" },
	[COUNTER_CORE_C3] = { "Core C3%", "core_c3_percent" },
	[COUNTER_CORE_C6] = { "Core C6%", "core_c6_percent" },
	[COUNTER_CORE_C7] = { "Core C7%", "core_c7_percent" },
	[COUNTER_PKG_C2] = { "Pkg C2%", "pkg_c2_percent" },
	[COUNTER_PKG_C3] = { "Pkg C3%", "pkg_c3_percent" },
	[COUNTER_PKG_C6] = { "Pkg C6%", "pkg_c6_percent" },
	[COUNTER_PKG_C7] = { "Pkg C7%", "pkg_c7_percent" },
	[COUNTER_PKG_C8] = { "Pkg C8%", "pkg_c8_percent" },
	[COUNTER_PKG_C9] = { "Pkg C9%", "pkg_c9_percent" },
	[COUNTER_PKG_C10] = { "Pkg C10%", "pkg_c10_percent" },
};

struct cpu_session {
	struct options options;
	struct output output;
	FILE *out;
	struct meter meter;
	struct spin_meter spin;
	struct interval_heading interval;
	bool has_explained_bound;
};

static const struct cli_group cpu_group = {
	"Options",
	(const struct cli_option[]){
		{ 'd', "duration", "SECONDS", "measure for this long (1)" },
		{ INTERVAL_OPTION },
		{ 'C', "cpu", "CPUS", "these CPUs, such as 0,2-5" },
		{ 'a', "all-cpus", NULL, NULL },
		{ QUIET_OPTION },
		{},
	},
	options_apply,
};

static void parse_arguments(struct cpu_session *session, int argc, char **argv)
{
	struct options *options = &session->options;
	const struct cli_binding bindings[] = {
		{ &cpu_group, options },
		{ &format_options, options },
		{},
	};
	const struct cli cli = {
		.usage = "cpu [OPTION...] [[--] COMMAND...]",
		.description = "Shows each CPU's load, clock rate, SMIs, spinning and C-states.\n"
			       "A COMMAND only sets how long to measure.",
		.bindings = bindings,
		.takes_operands = true,
	};
	struct scope *scope = &options->request.scope;

	options_init(options);
	options_finish(options, cli_parse(&cli, argc, argv));
	if (!scope->duration_ns && !scope->interval_ns && !scope->command)
		scope->duration_ns = DEFAULT_DURATION_NS;
}

/* CSV has no room for a mark, so there a lower bound that would read as 0.00 is unavailable. */
static void add_spin(struct line *line, const struct counts *counts)
{
	double percent = counts_spin_percent(counts);
	bool is_bound = counts->spin_is_lower_bound;

	ADD_CELL(line, "Spin%", "spin_percent", DECIMAL(percent, 2), .at_least = is_bound,
		 .unknown = is_bound && line->medium == MEDIUM_CSV && percent < 0.005);
	if (is_bound && line->medium == MEDIUM_JSON)
		ADD_CELL(line, .name = "spin_is_lower_bound", JSON(json_object_new_boolean(true)));
}

static void add_figures(struct line *line, const struct cpu_session *session,
			const struct counts *counts)
{
	ADD_CELL(line, "Busy%", "busy_percent", DECIMAL(counts_busy_percent(counts), 2));
	ADD_CELL(line, "Avg MHz", "avg_mhz", DECIMAL(counts_average_mhz(counts), 0));
	ADD_CELL(line, "Bzy MHz", "bzy_mhz", DECIMAL(counts_busy_mhz(counts), 0));
	ADD_CELL(line, "TSC MHz", "tsc_mhz", DECIMAL(counts_mhz(counts, COUNTER_TSC), 0));
	ADD_CELL(line, "Util%", "util_percent",
		 DECIMAL(counts_percent_of_tsc(counts, COUNTER_REF_CYCLES), 2));
	add_spin(line, counts);
	ADD_CELL(line, "SMIs", "smis", DECIMAL(counts->of[COUNTER_SMI], 0));
	for (enum counter counter = COUNTER_CORE_C1; counter < NR_COUNTERS; counter++) {
		if (BIT(counter) & (session->meter.counters | C6_COUNTERS))
			ADD_CELL(line, residencies[counter].heading, residencies[counter].name,
				 DECIMAL(counts_percent_of_tsc(counts, counter), 2));
	}
	if (session->interval.number && line->medium == MEDIUM_CSV)
		ADD_CELL(line, "interval end", TIME(session->interval.end_ns));
}

static void fill_cpu(struct line *line, const void *record, const void *session)
{
	const struct cpu_counts *cpu = record;

	if (cpu->cpu == ALL_CPUS)
		ADD_CELL(line, "CPU", TEXT("all"), .width = 1);
	else
		ADD_CELL(line, "CPU", "cpu", COUNT(cpu->cpu));
	add_figures(line, session, &cpu->counts);
}

/* The first of the @count @cpus is their total. */
static void print_cpus(const struct cpu_session *session, const struct cpu_counts *cpus,
		       size_t count, u64 lost_waits)
{
	struct sheet sheet = { RECORDS(cpus, count), fill_cpu, session, .gap = "  " };
	const struct view *view = &session->options.view;
	struct json_object *head;

	if (view->format != &format_json) {
		render_interval(session->out, &sheet, view, &session->interval);
		return;
	}
	head = json_head_of_run(session->interval.end_ns - session->interval.start_ns);
	if (session->interval.number) {
		json_add_u64(head, "interval", session->interval.number);
		json_add_u64(head, "start_ns", session->interval.start_ns);
		json_add_u64(head, "time_ns", session->interval.time_ns);
	}
	json_add_text(head, "source", counter_pmu(COUNTER_TSC));
	json_add_u64(head, "lost_waits", lost_waits);
	json_add(head, "total", sheet_json(&sheet, cpus));
	sheet.records = cpus + 1;
	sheet.count--;
	sheet_print_json(session->out, &sheet, head, "rows");
}

static void explain_bound(struct cpu_session *session)
{
	const struct lockstat_info *info = &session->spin.capture.device.info;

	if (session->has_explained_bound || session->options.view.quiet)
		return;
	note("Spin%% is a lower bound: this kernel does not show where %s waiters stop spinning to sleep",
	     type_spin_is_lower_bound(info, LOCKSTAT_TYPE_MUTEX) ? "mutex, rwsem and RT" :
								   "rwsem and RT");
	session->has_explained_bound = true;
}

static void show_interval(struct cpu_session *session, const struct run *run)
{
	struct cpu_counts *cpus, *rows;
	u64 lost_waits;
	size_t nr_cpus;

	if (run->scope->interval_ns)
		session->interval.number++;
	session->interval.start_ns = session->interval.end_ns;
	session->interval.end_ns = monotonic_ns() - run->start_ns;
	session->interval.time_ns = realtime_ns();
	nr_cpus = meter_read(&session->meter, &cpus);
	lost_waits = spin_read(&session->spin, cpus, nr_cpus);

	rows = zalloc((1 + nr_cpus) * sizeof(*rows));
	rows[0] = (struct cpu_counts){ .cpu = ALL_CPUS, .counts = counts_total(cpus, nr_cpus) };
	for (size_t i = 0; i < nr_cpus; i++)
		rows[1 + i] = cpus[i];
	print_cpus(session, rows, 1 + nr_cpus, lost_waits);
	output_flush(&session->output);
	if (lost_waits && !session->options.view.quiet)
		note("Spin%% leaves out %llu lost wait%s", lost_waits, plural(lost_waits));
	if (rows->counts.spin_is_lower_bound)
		explain_bound(session);
	free(rows);
	free(cpus);
}

static void note_absences(const struct cpu_session *session)
{
	static const struct {
		u32 needs;
		bool on_x86;
		const char *columns;
	} figures[] = {
		{ APERF_AND_MPERF, true, "Busy%, Avg MHz and Bzy MHz are" },
		{ BIT(COUNTER_REF_CYCLES), true, "Util% is" },
		{ BIT(COUNTER_SMI), true, "SMIs are" },
		{ BIT(COUNTER_CORE_C6), true, "core residency is" },
		{ BIT(COUNTER_PKG_C6), true, "package residency is" },
		{ BIT(COUNTER_CYCLES), false, "Avg MHz is" },
		{ BIT(COUNTER_TSC), false, "Bzy MHz, TSC MHz, Util%, SMIs and residencies are" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		u32 missing = figures[i].needs & ~session->meter.counters;

		if (missing && figures[i].on_x86 == IS_X86)
			note("%s unavailable: %s", figures[i].columns,
			     counter_absence(__builtin_ctz(missing)));
	}
	if (session->spin.absence)
		note("Spin%% is unavailable: %s", session->spin.absence);
}

static void measure(struct cpu_session *session, struct run *run)
{
	u64 period_ns = run->scope->interval_ns;
	enum run_event event;

	run_release(run);
	session->out = output_begin_records(&session->output);
	do {
		u64 tick_ns = RUN_NO_TICK;

		if (period_ns)
			tick_ns = run_next_tick(run, period_ns);
		event = run_wait(run, tick_ns, NULL, 0);
		show_interval(session, run);
		if (session->interval.number <= 1 && !session->options.view.quiet)
			note_absences(session);
	} while (event != RUN_OVER);
	output_commit(&session->output);
}

int cmd_cpu(int argc, char **argv)
{
	struct cpu_session session = {};
	const struct options *options = &session.options;
	struct run run;

	parse_arguments(&session, argc, argv);
	output_prepare(&session.output, options->output);
	options_prepare_run(options, &session.output, &run);
	spin_open(&session.spin);
	meter_open(&session.meter, &options->request.scope.cpus);
	/* Drops what was spun while the counters were being opened. */
	spin_read(&session.spin, NULL, 0);

	measure(&session, &run);
	meter_close(&session.meter);
	spin_close(&session.spin);
	return run_finish(&run);
}
