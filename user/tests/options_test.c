// SPDX-License-Identifier: GPL-2.0
#include "cli/options.h"
#include "tests/helpers.h"
#include "util/parse.h"

static struct options options;

/* @line has words between spaces. */
static struct options *parse(const char *line)
{
	const struct cli_binding bindings[] = {
		{ &view_options, &options },	{ &program_options, &options },
		{ &scope_options, &options },	{ &filter_options, &options },
		{ &column_options, &options },	{ &format_options, &options },
		{ &capture_options, &options }, {},
	};
	const struct cli cli = { .bindings = bindings, .takes_operands = true };
	char *words = format_string("con %s", line), **argv = zalloc(32 * sizeof(*argv));
	int argc = 0;

	while ((argv[argc] = strtok(argc ? NULL : words, " ")))
		argc++;
	options_init(&options);
	options_finish(&options, cli_parse(&cli, argc, argv));
	return &options;
}

TEST(views_combine)
{
	EXPECT_EQ(KEY_CALLER, parse("")->view.keys);
	EXPECT_EQ(KEY_CALLER | KEY_STACK, parse("-v")->view.keys);
	EXPECT_EQ(KEY_LOCK | KEY_THREAD, parse("-lt")->view.keys);
	EXPECT_EQ(KEY_OWNER, parse("-t -o")->view.keys);
	EXPECT_EQ(KEY_OWNER | KEY_OWNER_STACK, parse("-o -v")->view.keys);
	EXPECT_EQ(KEY_OWNER | KEY_THREAD, parse("--by owner,thread")->view.keys);
	EXPECT_EQ(KEY_CGROUP | KEY_CPU, parse("--lock-cgroup --by=cpu")->view.keys);
}

TEST(coarse_owner_views_are_owner_views)
{
	EXPECT_EQ(KEY_OWNER_COMM | KEY_OWNER_STACK, parse("--by owner-comm -v")->view.keys);
	EXPECT_EQ(FIELD_BLAME, parse("--by owner-cgroup")->view.sort_field);
}

TEST(tasks_are_chosen_by_name_and_by_descent)
{
	struct origin origin = {};
	const char *many = "--comm 0";

	origin_set_scope(&origin, &parse("--comm b,systemd-journald --comm b,a")->request.scope);
	EXPECT_STREQ("--comm a,b,systemd-journal", origin.scope);
	origin_set_scope(&origin, &parse("--children -p 1")->request.scope);
	EXPECT_STREQ("-p 1 --children", origin.scope);
	EXPECT_TRUE(scope_is_command(&parse("--children true")->request.scope));
	EXPECT_FALSE(scope_is_command(&parse("--comm a true")->request.scope));

	EXPECT_REFUSAL(EXIT_USAGE, "give -p PID", parse("--children -d 1"));
	EXPECT_REFUSAL(EXIT_USAGE, "--comm", parse("--comm="));
	for (int i = 1; i <= LOCKSTAT_MAX_COMMS; i++)
		many = intern_format("%s,%d", many, i);
	EXPECT_REFUSAL(EXIT_USAGE, "at most 64 names", parse(many));
}

TEST(sort_field_is_always_shown)
{
	const struct view *view = &parse("-F p99,contended,p99 -k wait_min")->view;

	ASSERT_EQ(3, view->nr_fields);
	EXPECT_EQ(FIELD_P99, view->fields[0]);
	EXPECT_EQ(FIELD_CONTENDED, view->fields[1]);
	EXPECT_EQ(FIELD_WAIT_MIN, view->fields[2]);
}

TEST(options_end_at_the_command)
{
	const struct scope *scope = &parse("-b ls -l")->request.scope;

	EXPECT_EQ(KEY_CALLER, options.view.keys);
	ASSERT_TRUE(scope_is_command(scope));
	EXPECT_STREQ("ls", scope->command[0]);
	EXPECT_STREQ("-l", scope->command[1]);
	EXPECT_FALSE(scope_is_command(&parse("-p 1 -- ls")->request.scope));
	EXPECT_FALSE(scope_is_set(&parse("-b -l -Y mutex")->request.scope));
}

TEST(times_take_units)
{
	EXPECT_EQ(100000000, parse("-d 0.1")->request.scope.duration_ns);
	EXPECT_EQ(120 * NSEC_PER_SEC, parse("-d 2m")->request.scope.duration_ns);
	EXPECT_EQ(1500, parse("--min-wait 1.5us")->request.filter.min_wait_ns);
	EXPECT_EQ(7, parse("--min-wait 7")->request.filter.min_wait_ns);
}

TEST(cpu_lists_take_ranges)
{
	struct id_list cpus = {};

	parse_cpus("-C", "7,2-4", &cpus);
	ASSERT_EQ(4, cpus.count);
	EXPECT_EQ(0, memcmp(cpus.ids, (u32[]){ 7, 2, 3, 4 }, 4 * sizeof(u32)));
}

TEST(types_take_perfs_aliases)
{
	EXPECT_EQ(BIT(LOCKSTAT_TYPE_MUTEX), parse("-Y mutex-spin")->request.filter.types);
	EXPECT_EQ(BIT(LOCKSTAT_TYPE_RWSEM_WRITE) | BIT(LOCKSTAT_TYPE_RT_MUTEX),
		  parse("-Y rwsem:W,rtmutex")->request.filter.types);
	EXPECT_EQ(BIT(LOCKSTAT_TYPE_PERCPU_RWSEM_READ) | BIT(LOCKSTAT_TYPE_PERCPU_RWSEM_WRITE),
		  parse("-Y percpu-rwsem")->request.filter.types);
}

TEST(idle_waits_are_counted_only_by_name)
{
	const u32 locks = BIT(LOCKSTAT_TYPE_PTHREAD_MUTEX) | BIT(LOCKSTAT_TYPE_PTHREAD_RWLOCK) |
			  BIT(LOCKSTAT_TYPE_MALLOC) | BIT(LOCKSTAT_TYPE_POSIX_SEM) |
			  BIT(LOCKSTAT_TYPE_FILE_LOCK) | BIT(LOCKSTAT_TYPE_FUTEX);

	EXPECT_EQ(0, parse("-u -Y mutex")->request.user_types);
	EXPECT_EQ(locks, parse("--user-locks")->request.user_types);
	EXPECT_EQ(0, options.request.filter.types);
	EXPECT_EQ(locks, parse("-Y user")->request.user_types);
	EXPECT_EQ(locks, options.request.filter.types);
	EXPECT_EQ(locks | BIT(LOCKSTAT_TYPE_MUTEX), parse("-U -Y mutex")->request.filter.types);
	EXPECT_EQ(BIT(LOCKSTAT_TYPE_MALLOC), parse("-U -Y malloc")->request.user_types);
	EXPECT_EQ(BIT(LOCKSTAT_TYPE_CONDVAR), parse("-Y condvar")->request.user_types);
}

TEST(user_stacks_go_with_the_kernels)
{
	EXPECT_EQ(KEY_CALLER, parse("-U")->view.keys);
	EXPECT_EQ(KEY_CALLER | KEY_STACK | KEY_USER_STACK, parse("-u")->view.keys);
	EXPECT_EQ(KEY_OWNER | KEY_OWNER_STACK | KEY_OWNER_USER_STACK,
		  parse("-o --user-stacks")->view.keys);
}

TEST(bad_input_names_its_cause)
{
	static const char *const cases[][2] = {
		{ "--nosuch", "'--nosuch'" },
		{ "-lZ", "'-Z'" },
		{ "-E", "-E needs" },
		{ "--json=1", "--json takes no" },
		{ "--by lock,nosuch", "'nosuch'" },
		{ "--by lock,", "empty element" },
		{ "-Y spin", "'spin'" },
		{ "-k fast", "'fast'" },
		{ "-L a+b", "'a+b'" },
		{ "-E -1", "'-1'" },
		{ "-E 1x", "'1x'" },
		{ "-M 1048577", "1048576" },
		{ "-M 99999999999999999999", "1048576" },
		{ "--max-stack 43", "42" },
		{ "-d 0", "above zero" },
		{ "-d nan", "'nan'" },
		{ "-d -1", "'-1'" },
		{ "-d 1e3", "'1e3'" },
		{ "-d 99999999999h", "at most" },
		{ "--min-wait 1parsec", "'1parsec'" },
		{ "-d 1 true", "-d and a command" },
		{ "-C 3-1", "'3-1'" },
		{ "-C 60000", "no CPU 60000" },
		{ "-C 0-4000000000", "no CPU 4000000000" },
		{ "-p 0", "'0'" },
		{ "-p 1,2147483647", "no process 2147483647" },
		{ "--tid 2147483647", "no thread 2147483647" },
		{ "-x , --json", "-x and --json" },
		{ "-x 0", "separator" },
		{ "-J 1us@lock", "only observes" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_REFUSAL(EXIT_USAGE, cases[i][1], parse(cases[i][0]));
}

TEST_HARNESS_MAIN
