// SPDX-License-Identifier: GPL-2.0
/* cpu: how busy and how fast each CPU was, how deeply it slept, and how long it spun on locks. */
#include <stdlib.h>

#include "cli/options.h"
#include "cmd/commands.h"
#include "counters/meter.h"
#include "counters/spin.h"
#include "formats/sheet.h"
#include "util/output.h"
#include "util/run.h"

#define DEFAULT_DURATION_NS NSEC_PER_SEC

static const struct sheet_column residency_columns[NR_COUNTERS] = {
	[COUNTER_CORE_C1] = { "Core C1%", "core_c1_percent", 2 },
	[COUNTER_CORE_C3] = { "Core C3%", "core_c3_percent", 2 },
	[COUNTER_CORE_C6] = { "Core C6%", "core_c6_percent", 2 },
	[COUNTER_CORE_C7] = { "Core C7%", "core_c7_percent", 2 },
	[COUNTER_PKG_C2] = { "Pkg C2%", "pkg_c2_percent", 2 },
	[COUNTER_PKG_C3] = { "Pkg C3%", "pkg_c3_percent", 2 },
	[COUNTER_PKG_C6] = { "Pkg C6%", "pkg_c6_percent", 2 },
	[COUNTER_PKG_C7] = { "Pkg C7%", "pkg_c7_percent", 2 },
	[COUNTER_PKG_C8] = { "Pkg C8%", "pkg_c8_percent", 2 },
	[COUNTER_PKG_C9] = { "Pkg C9%", "pkg_c9_percent", 2 },
	[COUNTER_PKG_C10] = { "Pkg C10%", "pkg_c10_percent", 2 },
};

/* Times count from the start of the run. */
struct cpu_session {
	struct options options;
	struct output output;
	FILE *out;
	struct meter meter;
	struct spin_meter spin;
	u64 interval; /* with -I its number, from 1; otherwise 0 */
	u64 start_ns;
	u64 end_ns;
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

static void add_figure(struct sheet *sheet, const char *heading, const char *key, int decimals,
		       double figure)
{
	sheet_add_number(sheet, (struct sheet_column){ heading, key, decimals }, figure);
}

static void add_figures(struct sheet *sheet, const struct cpu_session *session,
			const struct counts *counts)
{
	add_figure(sheet, "Busy%", "busy_percent", 2, counts_percent_of_tsc(counts, COUNTER_MPERF));
	add_figure(sheet, "Avg MHz", "avg_mhz", 0, counts_mhz(counts, COUNTER_APERF));
	add_figure(sheet, "Bzy MHz", "bzy_mhz", 0, counts_busy_mhz(counts));
	add_figure(sheet, "TSC MHz", "tsc_mhz", 0, counts_mhz(counts, COUNTER_TSC));
	add_figure(sheet, "Util%", "util_percent", 2,
		   counts_percent_of_tsc(counts, COUNTER_REF_CYCLES));
	add_figure(sheet, "Spin%", "spin_percent", 2, counts_spin_percent(counts));
	add_figure(sheet, "SMIs", "smis", 0, counts->of[COUNTER_SMI]);
	for (enum counter counter = COUNTER_CORE_C1; counter < NR_COUNTERS; counter++) {
		if (BIT(counter) & (session->meter.counters | C6_COUNTERS))
			sheet_add_number(sheet, residency_columns[counter],
					 counts_percent_of_tsc(counts, counter));
	}
	if (session->interval && session->options.view.separator)
		add_figure(sheet, "interval end", NULL, 0, session->end_ns);
	sheet_end_row(sheet);
}

/* The total comes first. */
static void fill_sheet(struct sheet *sheet, const struct cpu_session *session,
		       const struct cpu_counts *cpus, size_t nr_cpus)
{
	const struct sheet_column cpu_column = { "CPU", "cpu", 0 };
	struct counts total = counts_total(cpus, nr_cpus);

	sheet_add_text(sheet, cpu_column, "all");
	add_figures(sheet, session, &total);
	for (size_t i = 0; i < nr_cpus; i++) {
		sheet_add_number(sheet, cpu_column, cpus[i].cpu);
		add_figures(sheet, session, &cpus[i].counts);
	}
}

static void print_json(const struct cpu_session *session, const struct sheet *sheet, u64 lost_waits)
{
	struct json_object *object = sheet_json_head(session->end_ns - session->start_ns), *rows;

	if (session->interval) {
		json_add_u64(object, "interval", session->interval);
		json_add_u64(object, "start_ns", session->start_ns);
	}
	json_add_text(object, "source", counter_pmu(COUNTER_TSC));
	json_add_u64(object, "lost_waits", lost_waits);
	json_object_object_del(sheet_json_row(json_add_object(object, "total"), sheet, 0), "cpu");
	rows = json_add_array(object, "rows");
	for (size_t i = 1; i < sheet->nr_rows; i++)
		sheet_json_row(json_append(rows, json_object_new_object()), sheet, i);
	json_print(session->out, object);
}

static void print_text(const struct cpu_session *session, const struct sheet *sheet)
{
	const struct view *view = &session->options.view;
	bool with_header = !view->quiet && (!view->separator || session->interval <= 1);

	if (with_header && !view->separator && session->interval)
		render_interval_heading(session->out, session->interval, session->start_ns,
					session->end_ns);
	sheet_print(session->out, sheet, view->separator, with_header);
}

static void show_interval(struct cpu_session *session, const struct run *run)
{
	struct sheet sheet = {};
	struct cpu_counts *cpus;
	u64 lost_waits;
	size_t nr_cpus;

	if (run->scope->interval_ns)
		session->interval++;
	session->start_ns = session->end_ns;
	session->end_ns = monotonic_ns() - run->start_ns;
	nr_cpus = meter_read(&session->meter, &cpus);
	lost_waits = spin_read(&session->spin, cpus, nr_cpus);

	fill_sheet(&sheet, session, cpus, nr_cpus);
	if (session->options.view.format == &format_json)
		print_json(session, &sheet, lost_waits);
	else
		print_text(session, &sheet);
	output_flush(&session->output);
	if (lost_waits && !session->options.view.quiet)
		note("Spin%% leaves out %llu lost wait%s", lost_waits, plural(lost_waits));
	sheet_free(&sheet);
	free(cpus);
}

static void note_absences(const struct cpu_session *session)
{
	static const struct {
		u32 needs;
		const char *columns;
	} figures[] = {
		{ APERF_AND_MPERF, "Busy%, Avg MHz and Bzy MHz are" },
		{ BIT(COUNTER_REF_CYCLES), "Util% is" },
		{ BIT(COUNTER_SMI), "SMIs are" },
		{ BIT(COUNTER_CORE_C6), "core residency is" },
		{ BIT(COUNTER_PKG_C6), "package residency is" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		u32 missing = figures[i].needs & ~session->meter.counters;

		if (missing)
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
		if (session->interval <= 1 && !session->options.view.quiet)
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
