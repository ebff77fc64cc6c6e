/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. Each gets the arguments from its own name on, and returns the exit status. */
#ifndef CMD_COMMANDS_H
#define CMD_COMMANDS_H

/* It is the default, so its --help also lists the @subcommands. */
int cmd_contention(int argc, char **argv, const char *subcommands);
int cmd_why(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_history(int argc, char **argv);
int cmd_diff(int argc, char **argv);
int cmd_metrics(int argc, char **argv);
int cmd_info(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_waiters(int argc, char **argv);
int cmd_watch(int argc, char **argv);
int cmd_cpu(int argc, char **argv);
int cmd_freq(int argc, char **argv);
int cmd_ibs(int argc, char **argv);
int cmd_reset(int argc, char **argv);
int cmd_stop(int argc, char **argv);
int cmd_start(int argc, char **argv);

/* Runs the one that the program's arguments choose. */
int commands_run(int argc, char **argv);

#endif /* CMD_COMMANDS_H */
