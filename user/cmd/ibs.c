// SPDX-License-Identifier: GPL-2.0
/* AMD's Instruction-Based Sampling: shown as it happens, or recorded and reported later. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/options.h"
#include "cmd/commands.h"
#include "ibs/collect.h"
#include "ibs/recording.h"
#include "ibs/show.h"
#include "perf/sampler.h"
#include "util/parse.h"

#define DEFAULT_PERIOD 1000000

enum {
	OPTION_RAW = FIRST_OWN_OPTION,
};

struct ibs_options {
	struct options shared;
	u64 period;
	bool raw;
	struct ibs_stream stream;
};

static const char usage[] = "ibs op|fetch [OPTION...] [[--] COMMAND...]\n"
			    "       " PROGRAM " ibs record op|fetch [OPTION...] [[--] COMMAND...]\n"
			    "       " PROGRAM " ibs report [OPTION...] [FILE]";

static const char description[] =
	"Samples micro-ops (op) or instruction fetches (fetch) with AMD's IBS, and shows where each\n"
	"was, what memory it touched and how long it stalled. It samples COMMAND, or else the\n"
	"whole machine until Ctrl-C. 'record' saves the samples, and 'report' shows them on any\n"
	"machine. The lockstat module is not needed.";

static const struct ibs_sink *parse_key(const char *key)
{
	if (!strcmp(key, "symbol"))
		return &ibs_by_symbol;
	if (!strcmp(key, "line"))
		return &ibs_by_line;
	usage_error("--by takes symbol or line, not '%s'", key);
}

static void apply_option(void *target, int id, const char *argument)
{
	struct ibs_options *options = target;

	switch (id) {
	case 'c':
		options->period = parse_number("-c", argument, 1, LLONG_MAX);
		break;
	case 'o':
		options_apply(&options->shared, OPTION_OUTPUT, argument);
		break;
	case OPTION_RAW:
		options->raw = true;
		break;
	case OPTION_BY:
		options->stream.sink = parse_key(argument);
		break;
	default:
		options_apply(&options->shared, id, argument);
	}
}

static const struct cli_group sampling_options = {
	"Sampling",
	(const struct cli_option[]){
		{ 'c', "count", "PERIOD", "cycles or fetches per sample (1000000)" },
		{},
	},
	apply_option,
};

static const struct cli_group show_options = {
	"View (not for record)",
	(const struct cli_option[]){
		{ OPTION_BY, "by", "symbol|line", "sum by function, or by data cache line" },
		{ 'E', "entries", "N", "with --by, show at most N rows" },
		{ OPTION_RAW, "raw", NULL, "show the registers" },
		{ OPTION_JSON, "json", NULL, "write one JSON object" },
		{},
	},
	apply_option,
};

static const struct cli_group input_options = {
	"Input (only for report)",
	(const struct cli_option[]){
		{ 'i', "input", "FILE", "the recording, in place of standard input" },
		{},
	},
	apply_option,
};

static const struct cli_group output_options = {
	"Output",
	(const struct cli_option[]){
		{ 'o', "output", "FILE", "write here, in place of standard output" },
		{},
	},
	apply_option,
};

static char **parse_options(const struct cli_binding *bindings, int argc, char **argv)
{
	return cli_parse(&(struct cli){ usage, description, bindings, true }, argc, argv);
}

static void choose_view(struct ibs_options *options)
{
	struct ibs_stream *stream = &options->stream;

	stream->json = options->shared.view.format == &format_json;
	stream->max_rows = options->shared.view.max_rows;
	if (options->raw && (stream->sink || stream->json))
		usage_error("--raw cannot be combined with %s", stream->sink ? "--by" : "--json");
	if (stream->max_rows && !stream->sink)
		usage_error("-E limits the rows of --by, which is not given");
	if (options->raw)
		stream->sink = &ibs_raw_listing;
	else if (!stream->sink)
		stream->sink = stream->json ? &ibs_json_listing : &ibs_listing;
}

static void check_view(const struct ibs_stream *stream, enum ibs_kind kind)
{
	if (stream->sink == &ibs_by_line && kind != IBS_OP)
		usage_error("--by line needs op samples; a fetch sample has no data address");
}

static void note_losses(const struct ibs_stream *stream)
{
	sampler_note_losses(stream->lost, stream->throttled);
	if (stream->bogus)
		note("dropped %llu fetch sample%s at address 0, as AMD's erratum 1197 asks",
		     stream->bogus, plural(stream->bogus));
	if (stream->folded)
		note("too many cache lines to keep: %llu samples of the coldest are in (other), and the rows are lower bounds",
		     stream->folded);
	if (!stream->count && stream->is_complete)
		note("no samples; measure for longer, or with a smaller -c");
}

/* --help gets its chance first, and shows the options of every action. */
static __noreturn void refuse_action(struct ibs_options *options, bool is_record, int argc,
				     char **argv)
{
	const struct cli_binding bindings[] = {
		{ &sampling_options, options }, { &sampling_scope_options, &options->shared },
		{ &show_options, options },	{ &input_options, options },
		{ &output_options, options },	{},
	};

	parse_options(bindings, argc, argv);
	usage_error("%s; see --help",
		    is_record ? "ibs record must be followed by op or fetch" :
				"ibs must be followed by op, fetch, record or report");
}

/* @argv begins with the kind. */
static enum ibs_kind parse_sampling(struct ibs_options *options, bool is_record, int argc,
				    char **argv)
{
	const struct cli_binding bindings[] = {
		{ &sampling_options, options },
		{ &sampling_scope_options, &options->shared },
		{ &output_options, options },
		{ is_record ? NULL : &show_options, options },
		{},
	};

	for (enum ibs_kind kind = 0; argc && kind < NR_IBS_KINDS; kind++) {
		if (!strcmp(argv[0], ibs_kind_name(kind))) {
			options->shared.request.scope.command = parse_options(bindings, argc, argv);
			scope_check(&options->shared.request.scope);
			return kind;
		}
	}
	refuse_action(options, is_record, argc + 1, argv - 1);
}

static int sample(struct ibs_options *options, bool is_record, int argc, char **argv)
{
	enum ibs_kind kind = parse_sampling(options, is_record, argc, argv);
	struct ibs_stream *stream = &options->stream;
	struct output output;
	struct run run;

	if (is_record)
		stream->sink = &ibs_recorder;
	choose_view(options);
	check_view(stream, kind);
	ibs_source_here(&stream->source, kind, options->period);
	output_prepare(&output, options->shared.output);
	if (is_record && output_is_terminal(&output))
		usage_error("a recording is binary; give -o FILE, or pipe it to 'ibs report'");

	run_prepare(&run, &options->shared.request.scope,
		    (is_record || stream->json) && output_is_stdout(&output));
	ibs_collect(stream, &run, &output);
	note_losses(stream);
	return run_finish(&run);
}

static void parse_report(struct ibs_options *options, int argc, char **argv)
{
	const struct cli_binding bindings[] = {
		{ &input_options, options },
		{ &show_options, options },
		{ &output_options, options },
		{},
	};
	char **end = argv + argc;

	/* Options may follow the file too. */
	while ((argv = parse_options(bindings, end - argv, argv))) {
		if (options->shared.input)
			usage_error("ibs report reads one recording, not also '%s'", *argv);
		options->shared.input = *argv;
	}
	choose_view(options);
}

static FILE *open_input(const char *path, const char **name)
{
	FILE *file;

	if (!path || !strcmp(path, "-")) {
		if (isatty(STDIN_FILENO))
			usage_error("ibs report needs a FILE, or a pipe from 'ibs record'");
		*name = "standard input";
		return stdin;
	}
	file = fopen(path, "re");
	if (!file)
		die("cannot read %s: %s", path, strerror(errno));
	*name = path;
	return file;
}

struct input {
	FILE *file;
	struct ibs_stream *stream;
};

/* A pipe may bring no more for long, so what came of its samples so far goes out first. */
static ssize_t flush_and_read(void *cookie, char *bytes, size_t size)
{
	struct input *input = cookie;

	ibs_stream_flush(input->stream);
	return read(fileno(input->file), bytes, size);
}

static int replay(struct ibs_options *options, int argc, char **argv)
{
	struct ibs_stream *stream = &options->stream;
	struct input input = { .stream = stream };
	const char *name, *problem;
	struct output output;
	FILE *file;

	parse_report(options, argc, argv);
	input.file = open_input(options->shared.input, &name);
	output_prepare(&output, options->shared.output);
	output_spare(&output, options->shared.input ?: "-");
	file = must(fopencookie(&input, "r", (cookie_io_functions_t){ .read = flush_and_read }));
	ibs_recording_open(file, name, &stream->source);
	check_view(stream, stream->source.kind);

	ibs_stream_open(stream, &output);
	problem = ibs_recording_read(file, stream);
	ibs_stream_close(stream);
	fclose(file);
	fclose(input.file);
	note_losses(stream);
	if (problem)
		die("after %llu sample%s, %s %s", stream->count, plural(stream->count), name,
		    problem);
	return EXIT_SUCCESS;
}

int cmd_ibs(int argc, char **argv)
{
	struct ibs_options options = { .period = DEFAULT_PERIOD };

	options_init(&options.shared);
	if (argc > 1 && !strcmp(argv[1], "report"))
		return replay(&options, argc - 1, argv + 1);
	if (argc > 1 && !strcmp(argv[1], "record"))
		return sample(&options, true, argc - 2, argv + 2);
	return sample(&options, false, argc - 1, argv + 1);
}
