// SPDX-License-Identifier: GPL-2.0
/* The parsers of text. The first byte chooses one, and it gets the rest. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/display.h"
#include "fuzz/harness.h"
#include "symbols/symtab.h"
#include "util/moment.h"
#include "util/text.h"

#define MAX_WORDS 32

static void read_kallsyms(const struct input *input)
{
	struct symtab symtab;

	symtab_read_kallsyms(&symtab, input->path, NULL, NULL);
	for (size_t i = 0; i < symtab.count; i++) {
		const struct symbol *symbol = &symtab.symbols[i];
		const struct symbol *found = symtab_at(&symtab, symbol->address);

		REQUIRE(found && found->address == symbol->address);
		REQUIRE(symtab_named(&symtab, symbol->name));
	}
	symtab_relocate(&symtab, 1 << 21);
	symtab_free(&symtab);
}

static void apply_filter(const struct filter *filter)
{
	static const struct frame frame = { 0xff10, "do_wait+0x92", NULL };
	static const char *const symbols[] = { "", "a", "a+0x8", "inode.i_rwsem", "a.b[3]" };
	struct row row = { .address = 0xff, .slab = "&cache+0x10", .stack = { &frame, 1 } };

	filter_has_members(filter);
	filter_missing_keys(filter, KEY_LOCK);
	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		row.symbol = symbols[i];
		filter_matches(filter, &row);
	}
}

/* A word on each line. They are only parsed: no file is opened and no command is run. */
static void read_options(const struct input *input)
{
	char *words = strdupa(input->bytes), *argv[MAX_WORDS + 1] = { PROGRAM };
	struct options options;
	const struct cli_binding bindings[] = {
		{ &view_options, &options },
		{ &scope_options, &options },
		{ &filter_options, &options },
		{ &column_options, &options },
		{ &format_options, &options },
		{ &display_options, &options },
		{ &capture_options, &options },
		{ &program_options, &options },
		{},
	};
	int argc = 1;

	while (words && argc < MAX_WORDS)
		argv[argc++] = strsep(&words, "\n");
	options_init(&options);
	cli_parse(&(struct cli){ "", "", bindings, true }, argc, argv);

	REQUIRE(options.view.nr_fields <= NR_FIELDS && options.view.sort_field < NR_FIELDS);
	REQUIRE(options.request.scope.cpus.count <= LOCKSTAT_MAX_LIST);
	REQUIRE(options.request.scope.duration_ns < 1ULL << 63);
	apply_filter(&options.request.filter);
}

/* A backslash is not escaped, so only a name without one is sure to come back. */
static void check_escaped(const char *name, char *escaped)
{
	char *plain = text_unescape(escaped);

	REQUIRE(strchr(name, '\\') || !strcmp(name, plain));
	free(plain);
	free(escaped);
}

static void escape_name(const struct input *input)
{
	const char *name = input->bytes;
	char *shown = text_for_terminal(name), *cell = text_for_csv(name, ",");
	size_t half = text_width(shown) / 2;

	puts(shown);
	text_truncate(shown, half);
	REQUIRE(text_width(shown) <= half);
	free(shown);

	REQUIRE(!strpbrk(cell, ",\"\t\n"));
	check_escaped(name, cell);
	check_escaped(name, text_for_terminal(name));
	check_escaped(name, text_for_json(name));
}

/* Whatever is read as a moment comes back from both of the forms in which it is shown. */
static void read_time(const struct input *input)
{
	const u64 now_ns = 1772334000 * NSEC_PER_SEC;
	char *local;
	u64 ns, again;

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true);
	if (read_time_span(input->bytes, &ns))
		puts(time_span_text(ns));
	if (!read_moment(input->bytes, now_ns, &ns))
		return;
	REQUIRE(read_moment(moment_rfc3339(ns, 9), now_ns, &again) && again == ns);
	local = format_string("%s %s", moment_text(ns, 9), moment_zone(ns));
	REQUIRE(read_moment(local, now_ns, &again) && again == ns);
	free(local);
}

void fuzz_one(const char *bytes, size_t size)
{
	/* In this order for the seeds, which begin with '0' to '3'. */
	static void (*const parsers[])(const struct input *input) = {
		read_kallsyms,
		read_options,
		escape_name,
		read_time,
	};

	if (size)
		fuzz_run(parsers[(u8)(*bytes - '0') % ARRAY_SIZE(parsers)], bytes + 1, size - 1);
}
