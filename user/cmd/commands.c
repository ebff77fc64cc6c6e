// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cmd/commands.h"
#include "util/util.h"

static int run_contention(int argc, char **argv);

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary; /* NULL for an alias */
} commands[] = {
	{ "contention", run_contention, "waits for kernel locks (the default; short: con)" },
	{ "con", run_contention, NULL },
	{ "why", cmd_why, "one screen: whether locks matter, and what is behind the worst" },
	{ "info", cmd_info, "what the module sees here; the threads or locks seen" },
	{ "report", cmd_report, "acquisitions and hold times; needs CONFIG_LOCK_STAT" },
	{ "waiters", cmd_waiters, "who is waiting right now, and behind whom" },
	{ "watch", cmd_watch, "each slow wait, as it ends" },
	{ "top", cmd_top, "a full-screen live view" },
	{ "record", cmd_record, "keep a history, as a service" },
	{ "history", cmd_history, "that history as a timeline: when it was slow, and behind whom" },
	{ "diff", cmd_diff, "what changed between two saved results, or two spans of a history" },
	{ "metrics", cmd_metrics, "the standing capture, for Prometheus" },
	{ "cpu", cmd_cpu, "each CPU's load, clock rate, SMIs, spinning and C-states" },
	{ "freq", cmd_freq, "the clock rate at which each function ran" },
	{ "ibs", cmd_ibs, "sample ops or fetches with AMD IBS; record and report them" },
	{ "reset", cmd_reset, "zero the standing capture" },
	{ "stop", cmd_stop, "detach the standing capture, keeping its rows" },
	{ "start", cmd_start, "attach the standing capture" },
};

static int run_contention(int argc, char **argv)
{
	const char *text = "Subcommands, each with its own --help:";

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (commands[i].summary)
			text = intern_format("%s\n  %-12s%s", text, commands[i].name,
					     commands[i].summary);
	}
	return cmd_contention(argc, argv, text);
}

int commands_run(int argc, char **argv)
{
	if (argc < 2 || argv[1][0] == '-')
		return run_contention(argc, argv);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[1], commands[i].name))
			return commands[i].run(argc - 1, argv + 1);
	}
	usage_error("unknown subcommand '%s'; see --help, or put -- before a command to measure",
		    argv[1]);
}
