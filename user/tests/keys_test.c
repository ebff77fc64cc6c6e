// SPDX-License-Identifier: GPL-2.0
/* The keys name, object, comm, owner-comm and owner-cgroup, in saved results and in single waits. */
#include "model/stable.h"
#include "render/event.h"
#include "render/waiters.h"
#include "tests/command.h"

#define COUNTS " -q -x , -F contended -k contended"
#define FINE_KEYS (KEY_LOCK | KEY_CALLER | KEY_THREAD | KEY_OWNER | KEY_OWNER_CGROUP)
#define HOSTILE "=a,\"b;<c>\n\033[J"

static struct result result_with_objects(u32 keys)
{
	struct result result = new_result(keys, 1);

	result.origin.table =
		(struct lockstat_table_config){ LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_OBJECT, 16 };
	return result;
}

static struct row lock_row(u64 address, const char *symbol, const char *slab, const char *object)
{
	struct row row = row_named("f+0x1");

	row.address = address;
	row.symbol = symbol;
	row.slab = slab;
	row.object = object;
	row.owner_cgroup = "/";
	return row;
}

static void add_held(struct result *result, u64 count, struct row row, struct task waiter,
		     struct task owner, const char *cgroup)
{
	row.thread = waiter;
	row.owner = owner;
	row.owner_cgroup = cgroup;
	add_row(result, count, 100, row);
}

/* The first two files had one address in turn. The last holder is a task called "Unknown". */
static void save_four_locks(const char *path)
{
	struct result result = result_with_objects(FINE_KEYS);

	add_held(&result, 1, lock_row(0xa0, "inode.i_rwsem", "&ext4+0x8", "/a"),
		 (struct task){ 1, "cp" }, (struct task){ 11, "ip" }, "/x");
	add_held(&result, 2, lock_row(0xa0, "inode.i_rwsem", "&ext4+0x8", "/b"),
		 (struct task){ 2, "cp" }, (struct task){ 12, "ip" }, "/y");
	add_held(&result, 4, lock_row(0xb0, "inode.i_rwsem", "&shmem+0x10", "/a"),
		 (struct task){ 3, "dd" }, (struct task){ -1, "Unknown" }, "Unknown");
	add_held(&result, 8, lock_row(0xc0, "", NULL, NULL), (struct task){ 4, "dd" },
		 (struct task){ 13, "Unknown" }, "/x");
	save(path, &result);
}

TEST_F(files, coarse_keys_merge_the_rows_of_finer_ones)
{
	save_four_locks("all");
	EXPECT_STREQ("8, , rwsem\n7, inode.i_rwsem, rwsem\n", output_of("-i all --by name" COUNTS));
	EXPECT_STREQ("8, -\n5, /a\n2, /b\n", output_of("-i all --by object" COUNTS));
	EXPECT_STREQ("12, dd\n3, cp\n", output_of("-i all --by comm" COUNTS));
	EXPECT_STREQ("8, Unknown\n4, Unknown\n3, ip\n", output_of("-i all --by owner-comm" COUNTS));
	EXPECT_STREQ("9, /x\n4, Unknown\n2, /y\n", output_of("-i all --by owner-cgroup" COUNTS));
	EXPECT_HOLDS(output_of("-i all --by name"), "   (unnamed) (rwsem)\n");
	EXPECT_HOLDS(output_of("-i all --by object"), "   (no object)\n");
}

TEST_F(files, objects_follow_perfs_columns_and_stay_out_of_its_csv)
{
	save_four_locks("all");
	EXPECT_STREQ(" contended            address   symbol                  object\n\n"
		     "         8   00000000000000c0    (rwsem)                -\n"
		     "         4   00000000000000b0   inode.i_rwsem (rwsem)   /a\n"
		     "         2   00000000000000a0   inode.i_rwsem (rwsem)   /b\n"
		     "         1   00000000000000a0   inode.i_rwsem (rwsem)   /a\n",
		     output_of("-i all -l -F contended -k contended"));
	EXPECT_EQ(NULL, strstr(output_of("-i all -l -E 1"), "object"));
	EXPECT_HOLDS(output_of("-i all -l" COUNTS), "\n4, b0, inode.i_rwsem, rwsem\n");
	EXPECT_HOLDS(output_of("-i all --by lock,object" COUNTS),
		     "\n4, b0, inode.i_rwsem, rwsem, /a\n");
	EXPECT_HOLDS(output_of("-i all --folded"), "f;inode.i_rwsem (rwsem:W);/a 500\n");
	EXPECT_HOLDS(output_of("-i all --by name --folded"), "f;inode.i_rwsem (rwsem:W) 700\n");
	EXPECT_HOLDS(output_of("metrics -i all"), "{lock=\"inode.i_rwsem\",kind=\"rwsem\"} 7\n");
}

TEST_F(files, only_a_new_key_makes_format_2_and_each_survives_a_round_trip)
{
	static const char *const views[][2] = {
		{ "lock", "1" },      { "lock,caller,thread,owner", "1" },
		{ "name", "2" },      { "object", "2" },
		{ "comm", "2" },      { "owner-comm", "2" },
		{ "lock,comm", "2" }, { "owner-cgroup", "2" },
	};

	save_four_locks("all");
	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		const char *view = intern_format("--by %s --json", views[i][0]);
		const char *saved = output_of(intern_format("-i all %s", view));

		EXPECT_STREQ(views[i][1], json_object_get_string(json_in(saved, "/format")));
		write_file("view", saved);
		EXPECT_STREQ(saved, output_of(intern_format("-i view %s", view)));
	}
}

TEST_F(files, a_file_by_name_takes_the_filters_that_names_can_settle)
{
	save_four_locks("all");
	write_file("names", output_of("-i all --by name --json"));
	EXPECT_STREQ("7, inode.i_rwsem, rwsem\n",
		     output_of("-i names -L inode.i_rwsem -Y rwsem" COUNTS));
	EXPECT_STREQ("3, inode.i_rwsem, rwsem\n", output_of("-i all --by name -L &ext4" COUNTS));
	EXPECT_STREQ("(rwsem) 800\ninode.i_rwsem (rwsem) 700\n", output_of("-i names --folded"));
	EXPECT_REFUSAL(EXIT_USAGE, "not by lock", command("-i names -L 0xa0"));
	EXPECT_REFUSAL(EXIT_USAGE, "not by lock", command("-i names -L &ext4"));
	EXPECT_REFUSAL(EXIT_USAGE, "not by object", command("-i names --by object"));
}

TEST_F(files, the_first_releases_file_has_names_but_no_objects)
{
	EXPECT_HOLDS(output_of("-i old --by name -q -x , -E 1"), ", mmap_lock, rwsem\n");
	EXPECT_HOLDS(said_by("-i old --by object"), "the file has no objects");
	EXPECT_REFUSAL(EXIT_USAGE, "not by owner-cgroup", command("-i old --by owner-cgroup"));
}

TEST_F(files, coarse_owner_views_go_by_blame_and_show_who_throttled)
{
	struct result result = new_result(KEY_OWNER | KEY_OWNER_CGROUP | KEY_OWNER_STACK, 1);
	struct row row = lock_row(0, "", NULL, NULL);

	row.stats.blame.ns = 100;
	add_held(&result, 9, row, row.thread, (struct task){ 1, "quick" }, "/a");
	row.stats.blame.ns = 900;
	row.owner_state = LOCKSTAT_OWNER_PREEMPTED;
	row.owner_throttler = "/slow";
	add_held(&result, 1, row, row.thread, (struct task){ 2, "mkdir" }, "/slow/job");
	save("all", &result);

	EXPECT_STREQ("900, mkdir\n100, quick\n", output_of("-i all --by owner-comm -qx, -F blame"));
	EXPECT_STREQ("/slow/job;throttled by /slow;where the owner was throttled;outer;f 900\n",
		     output_of("-i all --by owner-cgroup --folded -E 1"));
	EXPECT_HOLDS(output_of("-i all -o -v -E 1"), "   mkdir   throttled ");
	EXPECT_HOLDS(output_of("-i all --by owner-comm -v"),
		     "\tthrottled by the CPU limit of cgroup /slow\n");
	EXPECT_HOLDS(output_of("-i all -o -v --json"),
		     "\"owner_state\":\"preempted\",\"owner_throttler\":\"/slow\"");
}

TEST(objects_lose_what_differs_from_run_to_run)
{
	static const char *const cases[][2] = {
		{ "nginx[812]", "nginx" },
		{ "kworker/0:1[12]", "kworker/0:1" },
		{ "/data/part[7]", "/data/part[7]" },
		{ "/a:40000 -> b", "/a:40000 -> b" },
		{ "tcp 10.0.0.1:5432 -> 10.0.0.2:41234", "tcp 10.0.0.1:5432 -> 10.0.0.2:*" },
		{ "tcp [::1]:50000 -> [::1]:80", "tcp [::1]:* -> [::1]:80" },
		{ "svc[146]:/data/part[7]", "svc:/data/part[7]" },
		{ "tmpfs 0:41:/part[7]", "tmpfs 0:41:/part[7]" },
		{ "unix -> /run/x:40000", "unix -> /run/x:40000" },
		{ "shared memory 2051", "shared memory" },
		{ "cpu2", "cpu2" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(cases[i][1], stable_object(cases[i][0]));
}

static void save_run(const char *path, u64 base, u64 on_log, bool with_objects)
{
	struct result result =
		with_objects ? result_with_objects(KEY_LOCK) : new_result(KEY_LOCK, 1);
	const char *const objects[3] = { "/log", "/db", intern_format("svc[%llu]", base) };
	const u64 counts[] = { on_log, 2, 3 };

	for (size_t i = 0; i < ARRAY_SIZE(objects); i++)
		add_row(&result, counts[i], 100,
			lock_row(base + i, i < 2 ? "inode.i_rwsem" : "mmap_lock", NULL,
				 with_objects ? objects[i] : NULL));
	save(path, &result);
}

TEST_F(files, diff_matches_locks_by_their_objects_where_both_files_have_them)
{
	save_run("a", 100, 10, true);
	save_run("b", 200, 1, true);
	save_run("bare", 300, 1, false);
	EXPECT_STREQ("10.000, 1.000, 1000.000, 100.000, -900.000, both, /log\n"
		     "2.000, 2.000, 200.000, 200.000, 0.000, both, /db\n"
		     "3.000, 3.000, 300.000, 300.000, 0.000, both, svc\n",
		     output_of("diff a b --by object -q -x ,"));
	EXPECT_HOLDS(output_of("diff a b -q -E 1"), "-90.0%   inode.i_rwsem        rwsem   /log\n");
	EXPECT_HOLDS(output_of("diff a b -q -x ,"), "12.000, 3.000, ");
	EXPECT_HOLDS(output_of("diff a bare -q -E 1"), "-75.0%   inode.i_rwsem        rwsem\n");
	EXPECT_HOLDS(said_by("diff a bare"), "bare has no objects");
}

TEST_F(files, a_hang_names_its_object_and_counts_in_the_coarse_views_of_diff)
{
	struct result result = result_with_objects(KEY_LOCK | KEY_THREAD);
	struct hang_list *stuck = &result.hangs.lists[HANG_STUCK];

	save("calm", &result);
	stuck->keys = HANG_KEYS | KEY_THREAD;
	hang_list_add(stuck, &(struct hang){ lock_row(0xa0, "inode.i_rwsem", NULL, "/a"), 2,
					     2 * NSEC_PER_SEC, NSEC_PER_SEC });
	save("hung", &result);
	EXPECT_HOLDS(said_by("-i hung --by comm"), "2 tasks on inode.i_rwsem (rwsem:W) of /a, the");
	write_file("comms", output_of("-i hung --by comm --json"));
	EXPECT_HOLDS(output_of("diff calm comms -x ,"), ", stuck, f+0x1\n");
	EXPECT_HOLDS(output_of("diff calm hung --by object -x ,"), ", stuck, /a\n");
}

static void expect_only_text(struct __test_metadata *_metadata, const char *text)
{
	EXPECT_EQ(NULL, strchr(text, '\033'));
	EXPECT_EQ(NULL, strstr(text, "<c>\n"));
	EXPECT_HOLDS(text, "[J");
}

static struct row hostile_row(void)
{
	struct row row = lock_row(0xa0, "a", NULL, HOSTILE);

	row.owner_cgroup = HOSTILE;
	row.owner_throttler = HOSTILE;
	return row;
}

TEST_F(files, objects_and_cgroups_stay_text)
{
	static const char *const formats[] = { "",	 "--hist",   "-x ,",
					       "--json", "--folded", "--flamegraph" };
	struct result result = result_with_objects(FINE_KEYS | KEY_OWNER_STACK);

	add_row(&result, 1, 100, hostile_row());
	save("all", &result);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		expect_only_text(_metadata,
				 output_of(intern_format("-i all --by object,owner-cgroup -v %s",
							 formats[i])));
	EXPECT_STREQ("1, \\x3da\\x2c\\x22b;<c>\\x0a\\x1b[J\n",
		     output_of("-i all --by object" COUNTS));
	expect_only_text(_metadata, output_of("diff all ./all -l"));
}

TEST(a_single_wait_keeps_the_owners_cgroup_apart_from_the_waiters)
{
	struct event event = { .row = lock_row(0xa0, "inode.i_rwsem", NULL, "/a"),
			       .keys = EVENT_KEYS };

	event.row.thread.comm = "cp";
	event.row.cgroup = "/mine";
	event.row.owner.comm = "ip";
	event.row.owner_cgroup = "/theirs";
	EXPECT_HOLDS(
		PRINTED(out, render_event(out, &event)),
		" inode.i_rwsem of /a  waiter cp (12) in cgroup /mine  owner ip (13) in cgroup /theirs\n");
	event.row = hostile_row();
	expect_only_text(_metadata, PRINTED(out, render_event(out, &event)));
}

TEST(a_chain_ends_at_the_cgroup_that_throttles)
{
	const struct result summary = { .host = "", .kernel = "", .source = "" };
	struct row first = hostile_row(), second = lock_row(0xb0, "b", NULL, "/file");
	struct waiters waiters = {};
	const char *text;

	second.thread.id = 14;
	second.owner = first.thread;
	waiters_add(&waiters, &first, 2);
	waiters_add(&waiters, &second, 1);
	waiters_link(&waiters);
	text = PRINTED(out, render_waiters(out, &waiters, true));
	expect_only_text(_metadata, text);
	EXPECT_HOLDS(text, "   owner cgroup   ");
	EXPECT_HOLDS(text, "waits for b of /file behind ");
	EXPECT_HOLDS(text, "who is throttled by =a,");
	text = PRINTED(out, render_waiters_json(out, &waiters, &summary, false));
	EXPECT_STREQ(HOSTILE, json_object_get_string(json_in(text, "/rows/0/owner_throttler")));
	EXPECT_STREQ("/", json_object_get_string(json_in(text, "/rows/1/owner_cgroup")));
}

TEST_F(files, sampling_refuses_the_scopes_that_it_cannot_apply)
{
	EXPECT_REFUSAL(EXIT_USAGE, "--comm is only for lock waits", command("freq --comm a"));
	EXPECT_REFUSAL(EXIT_USAGE, "--children is only for", command("ibs op -p 1 --children"));
}

TEST_HARNESS_MAIN
