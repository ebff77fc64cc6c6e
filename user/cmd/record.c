// SPDX-License-Identifier: GPL-2.0
/* record: keep a history. */
#include <stdlib.h>

#include "cli/options.h"
#include "cmd/commands.h"
#include "record/journal.h"
#include "record/shift.h"
#include "util/moment.h"
#include "util/parse.h"
#include "util/proc.h"

#define KIB (1ULL << 10)
#define MIB (1ULL << 20)
#define GIB (1ULL << 30)
#define MAX_INTERVAL_NS (3600 * NSEC_PER_SEC)
#define RETRY_NS NSEC_PER_SEC
#define RETRIES_PER_PRUNING 600

static const char description[] =
	"Keeps a history of the waits for kernel locks, until it is stopped: a line for each\n"
	"interval, and a file a day. 'history' shows it, and --since gives any view of it.";

enum {
	OPTION_BUFFER = FIRST_OWN_OPTION,
	OPTION_DIR,
	OPTION_MAX_AGE,
	OPTION_MAX_SIZE,
	OPTION_THRESHOLD,
};

struct recorder {
	struct options options;
	const char *directory;
	struct caps caps;
	u64 buffer_bytes;
	u64 threshold_ns;

	struct journal journal;
	struct shift shift;
	bool is_last_turn;
	struct interval interval; /* that the turn has ended */
	bool has_interval;
	char *obstacle; /* why no shift is under way, as last told */
	u64 nr_retries;
};

static void apply_option(void *target, int id, const char *argument)
{
	struct recorder *recorder = target;

	switch (id) {
	case OPTION_DIR:
		if (!*argument)
			usage_error("--dir needs its DIR");
		recorder->directory = argument;
		break;
	case OPTION_THRESHOLD:
		recorder->threshold_ns = parse_time("--threshold", argument, NSEC_PER_SEC);
		if (recorder->threshold_ns < HANG_MIN_AGE_NS)
			usage_error("--threshold takes a time of at least 10ms, not '%s'",
				    argument);
		break;
	case OPTION_MAX_SIZE:
		recorder->caps.bytes = parse_size("--max-size", argument, 64 * KIB, 1024 * GIB);
		break;
	case OPTION_MAX_AGE:
		if (!read_time_span(argument, &recorder->caps.age_ns) ||
		    recorder->caps.age_ns < NSEC_PER_DAY)
			usage_error(
				"--max-age takes a time of at least a day, such as 7d, not '%s'",
				argument);
		break;
	case OPTION_BUFFER:
		recorder->buffer_bytes = parse_size("--buffer", argument, 4 * KIB, 256 * MIB);
		break;
	default:
		options_apply(&recorder->options, id, argument);
	}
}

static const struct cli_group record_options = {
	"Options",
	(const struct cli_option[]){
		{ OPTION_DIR, "dir", "DIR", "where to keep it (" HISTORY_DIRECTORY ")" },
		{ 'I', "interval", "SECONDS", "the time that a line covers (10)" },
		{ OPTION_THRESHOLD, "threshold", "SECONDS",
		  "keep the chain and stacks of a wait this long (1)" },
		{ OPTION_MAX_SIZE, "max-size", "SIZE", "delete the oldest files past this (1G)" },
		{ OPTION_MAX_AGE, "max-age", "TIME", "delete the files that are older (28d)" },
		{ OPTION_BUFFER, "buffer", "SIZE", "memory for lines that wait for the disk (8M)" },
		{ 'd', "duration", "SECONDS", "stop after this long" },
		{},
	},
	apply_option,
};

static void parse_arguments(struct recorder *recorder, int argc, char **argv)
{
	const struct cli_binding bindings[] = { { &record_options, recorder }, {} };
	const struct cli cli = { "record [OPTION...]", description, bindings, false };
	struct scope *scope = &recorder->options.request.scope;

	*recorder = (struct recorder){
		.directory = HISTORY_DIRECTORY,
		.caps = { GIB, 28 * NSEC_PER_DAY },
		.buffer_bytes = 8 * MIB,
		.threshold_ns = NSEC_PER_SEC,
		.shift.capture.device.fd = -1,
	};
	scope->interval_ns = 10 * NSEC_PER_SEC;
	cli_parse(&cli, argc, argv);
	if (scope->interval_ns > MAX_INTERVAL_NS)
		usage_error("-I takes a time of at most an hour");
}

static void begin_shift(void *context)
{
	struct recorder *recorder = context;

	shift_begin(&recorder->shift, recorder->options.request.scope.interval_ns,
		    recorder->threshold_ns);
	recorder->shift.interval.follows_module = recorder->obstacle;
}

static void take_turn(void *context)
{
	struct recorder *recorder = context;

	recorder->has_interval =
		shift_take_turn(&recorder->shift, recorder->is_last_turn, &recorder->interval);
}

/* @obstacle is allocated, or NULL for none. Each is told once. */
static void set_obstacle(struct recorder *recorder, char *obstacle)
{
	struct spool *spool = &recorder->journal.spool;
	char *news = NULL;

	if (obstacle && strcmp(obstacle, recorder->obstacle ?: "") != 0)
		news = format_string("%s; recording will %s as soon as it can", obstacle,
				     recorder->journal.number ? "go on" : "begin");
	else if (!obstacle && recorder->obstacle)
		news = format_string("recording");
	if (news || (obstacle && !(recorder->nr_retries++ % RETRIES_PER_PRUNING)))
		spool_note(spool, news ?: "");
	free(news);
	free(recorder->obstacle);
	recorder->obstacle = obstacle;
}

static void keep(const void *holder)
{
	const struct recorder *recorder = holder;

	shift_keep(&recorder->shift);
	journal_keep(&recorder->journal);
}

/* What would end any other subcommand only makes a gap. Returns when to call it again. */
static u64 work(struct recorder *recorder)
{
	struct shift *shift = &recorder->shift;
	char *failure = attempt(shift->is_open ? take_turn : begin_shift, recorder);

	set_obstacle(recorder, failure);
	if (failure) {
		interval_free(&recorder->interval);
		shift_end(shift);
		return monotonic_ns() + RETRY_NS;
	}
	if (recorder->has_interval) {
		journal_add(&recorder->journal, &recorder->interval);
		capture_tidy(&shift->capture, keep, recorder);
		recorder->has_interval = false;
	}
	return shift_due_ns(shift);
}

int cmd_record(int argc, char **argv)
{
	struct recorder recorder;
	struct journal *journal = &recorder.journal;
	enum run_event event = RUN_TICK;
	struct pollfd room;
	struct run run;
	u64 due_ns = 0;
	bool is_written;

	parse_arguments(&recorder, argc, argv);
	device_check_permission();
	journal_open(journal, recorder.directory, recorder.caps, recorder.buffer_bytes);
	run_prepare(&run, &recorder.options.request.scope, false);
	proc_stay_in_memory();
	run_release(&run);
	while (event != RUN_OVER) {
		if (event == RUN_TICK)
			due_ns = work(&recorder);
		journal_catch_up(journal);
		room = spool_pollfd(&journal->spool);
		event = run_wait(&run, due_ns, &room, 1);
	}

	recorder.is_last_turn = true;
	if (recorder.shift.is_open)
		work(&recorder);
	shift_end(&recorder.shift);
	is_written = journal_close(journal);
	if (!is_written)
		note("%s has yet to take the last intervals; the process '%s' goes on trying",
		     recorder.directory, WRITER_COMM);
	else if (!journal->number)
		note("nothing was recorded");
	free(recorder.obstacle);
	run.quiet = true;
	run_finish(&run);
	return is_written && journal->number ? EXIT_SUCCESS : EXIT_FAILURE;
}
