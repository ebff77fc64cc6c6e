// SPDX-License-Identifier: GPL-2.0
#include "cli/options.h"
#include "tests/helpers.h"

#define HEADER " contended   total wait     max wait     avg wait "
#define FIGURES "         2      9.20 ms      4.60 ms      4.60 ms "
#define CSV_HEADER "# output: contended, total wait, max wait, avg wait, "
#define CSV_FIGURES "2, 9200000, 4600000, 4600000, "

static const struct frame frames[] = { { 0xff10, "vm_mmap+0xe0", NULL },
				       { 0xff20, "sys_mmap+0x8", NULL } };

static struct result sample(const char *comm, bool folded)
{
	struct result result = { "host", "6.1", "tracepoints", .keys = 2 * KEY_STACK - 1,
				 .types = KERNEL_TYPES };
	struct row row = {
		.type = LOCKSTAT_TYPE_RWSEM_WRITE,
		.cpu = 3,
		.address = 0xff3bf06bc30a9698,
		.symbol = "mmap_lock",
		.caller = frames->symbol,
		.stack = { frames, ARRAY_SIZE(frames) },
		.thread = { 12, comm },
		.process = { 11, "main" },
		.owner = { -1, "Unknown" },
		.cgroup = "/a/b",
	};

	add_row(&result, 2, 4600000, row);
	if (folded)
		add_row(&result, 5, 379, (struct row){ .other = true });
	return result;
}

static char *render_view(struct result result, struct view view)
{
	view_arrange(&view, &result);
	return PRINTED(out, view.format->render(out, &result, &view));
}

static struct view default_view(const struct format *format, u32 keys)
{
	struct options options;

	options_init(&options);
	options.view.keys = keys;
	options.view.format = format;
	options.view.separator = ",";
	options.view.max_stack = DEFAULT_MAX_STACK;
	return options.view;
}

static char *render(const struct format *format, u32 keys)
{
	return render_view(sample("chrome", false), default_view(format, keys));
}

TEST(tables_match_perf)
{
	EXPECT_STREQ(HEADER "        type   caller\n\n" FIGURES "     rwsem:W   vm_mmap+0xe0\n",
		     render(&format_table, KEY_CALLER));
	EXPECT_STREQ(HEADER "           address   symbol\n\n" FIGURES
			    "  ff3bf06bc30a9698   mmap_lock (rwsem)\n",
		     render(&format_table, KEY_LOCK));
	EXPECT_STREQ(HEADER "         pid   comm\n\n" FIGURES "          12   chrome\n",
		     render(&format_table, KEY_THREAD));
	EXPECT_STREQ(HEADER "         pid   owner          blame     max hold\n\n" FIGURES
			    "          -1   Unknown      9.20 ms            -\n",
		     render(&format_table, KEY_OWNER));
	EXPECT_STREQ(HEADER "  cgroup\n\n" FIGURES "  /a/b\n", render(&format_table, KEY_CGROUP));
	EXPECT_STREQ("\t\t\t0xff10  vm_mmap+0xe0\n\t\t\t0xff20  sys_mmap+0x8\n",
		     strchrnul(render(&format_table, KEY_CALLER | KEY_STACK), '\t'));
}

TEST(csv_matches_perf)
{
	EXPECT_STREQ(CSV_HEADER "address, symbol, type\n" CSV_FIGURES
				"ff3bf06bc30a9698, mmap_lock, rwsem\n",
		     render(&format_csv, KEY_LOCK));
	EXPECT_STREQ(CSV_HEADER "pid, owner\n" CSV_FIGURES "-1, Unknown\n",
		     render(&format_csv, KEY_OWNER));
	EXPECT_STREQ(CSV_HEADER "type, caller, stacktrace\n" CSV_FIGURES
				"rwsem:W, vm_mmap+0xe0, 0xff10 vm_mmap+0xe0: 0xff20 sys_mmap+0x8\n",
		     render(&format_csv, KEY_CALLER | KEY_STACK));
}

TEST(empty_table_is_its_header)
{
	EXPECT_STREQ(HEADER "        type   caller\n\n",
		     render_view((struct result){}, default_view(&format_table, KEY_CALLER)));
}

TEST(columns_align_after_wide_and_escaped_names)
{
	EXPECT_STREQ(HEADER "         pid   comm        cpu\n\n" FIGURES
			    "          12   日本\\x1b      3\n",
		     render_view(sample("日本\033", false),
				 default_view(&format_table, KEY_THREAD | KEY_CPU)));
}

TEST(other_row_has_every_field_and_counts_as_an_entry)
{
	struct view view = default_view(&format_csv, KEY_THREAD);

	view.quiet = true;
	EXPECT_STREQ(CSV_FIGURES "12, mm\\x2cworker\n5, 1895, 379, 379, , (other)\n",
		     render_view(sample("mm,worker", true), view));
	view.max_rows = 1;
	EXPECT_STREQ(CSV_FIGURES "12, a\n", render_view(sample("a", true), view));
}

static const char *member(const char *text, const char *pointer)
{
	struct json_object *value;

	if (json_pointer_get(json_tokener_parse(text), pointer, &value))
		return "(absent)";
	return json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
}

TEST(json_has_every_key)
{
	static const char *const expected[][2] = {
		{ "/format", "1" },
		{ "/keys/0", "\"lock\"" },
		{ "/keys/7", "\"cpu\"" },
		{ "/keys/8", "(absent)" },
		{ "/losses/no_end", "7" },
		{ "/unavailable", "[\"spinlock\"]" },
		{ "/rows/0/address", "\"0xff3bf06bc30a9698\"" },
		{ "/rows/0/type", "\"rwsem:W\"" },
		{ "/rows/0/stack/1", "{\"address\":\"0xff20\",\"symbol\":\"sys_mmap+0x8\"}" },
		{ "/rows/0/comm", "\"\\\"\\n\\\\xff\"" },
		{ "/rows/0/pid", "11" },
		{ "/rows/0/owner_tid", "-1" },
		{ "/rows/0/cgroup", "\"/a/b\"" },
		{ "/rows/0/p99_ns", "4600000" },
		{ "/rows/0/histogram", "[{\"from_ns\":4194304,\"count\":2}]" },
		{ "/rows/1/other", "true" },
		{ "/rows/1/contended", "5" },
		{ "/rows/1/type", "(absent)" },
	};
	struct result result = sample("\"\n\xff", true);
	const char *text;

	result.losses[LOCKSTAT_LOSS_NO_END] = 7;
	result.coverage[LOCKSTAT_TYPE_SPINLOCK] = LOCKSTAT_HIDDEN_BY_HYPERVISOR;
	result.coverage[LOCKSTAT_TYPE_RWLOCK_RT_READ] = LOCKSTAT_NOT_IN_KERNEL;
	text = render_view(result, default_view(&format_json, result.keys));
	EXPECT_STREQ("\n", strchrnul(text, '\n'));
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		EXPECT_STREQ(expected[i][1], member(text, expected[i][0]));
	EXPECT_STREQ("\"rwsem\"", member(render(&format_json, KEY_LOCK), "/rows/0/type"));
}

TEST(notes_tell_what_rows_leave_out)
{
	struct result clean = sample("a", false), folded = sample("a", true), result;

	clean.coverage[LOCKSTAT_TYPE_RWLOCK_RT_READ] = LOCKSTAT_NOT_IN_KERNEL;
	EXPECT_EQ('\0', OUTCOME_OF(render_notes(&clean)).message[0]);
	EXPECT_REFUSAL(0, "holds 5 waits, and rows are lower bounds", render_notes(&folded));

	result = clean;
	result.open_waits = 3;
	EXPECT_REFUSAL(0, "3 waits are still open", render_notes(&result));
	result = clean;
	result.losses[LOCKSTAT_LOSS_NO_SLOT] = 1;
	EXPECT_REFUSAL(0, "lost 1 wait: no memory came in time", render_notes(&result));
	result = clean;
	result.coverage[LOCKSTAT_TYPE_SPINLOCK] = LOCKSTAT_HIDDEN_BY_HYPERVISOR;
	EXPECT_REFUSAL(0, "spinlock waits are unavailable", render_notes(&result));
	result.types = types_from_name("rwlock-rt");
	EXPECT_REFUSAL(0, "this kernel has no such lock", render_notes(&result));
}

TEST_HARNESS_MAIN
