/* SPDX-License-Identifier: GPL-2.0 */
/* The options for histograms, flame graphs, intervals and saved results. */
#ifndef CLI_DISPLAY_H
#define CLI_DISPLAY_H

#include "cli/options.h"

extern const struct cli_group display_options;

/* Does options_finish(), and the same for these options. */
void display_finish(struct options *options, char **command);
/*
 * Drops the implied keys that the file @name lacks. It is a usage error if the keys @held cannot
 * give the view or apply the filters.
 */
void display_fit_saved(struct options *options, u32 held, u32 types, const char *name);

#endif /* CLI_DISPLAY_H */
