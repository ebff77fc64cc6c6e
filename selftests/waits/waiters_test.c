// SPDX-License-Identifier: GPL-2.0
/* waiters: open waits, chains and deadlocks. */
#include <time.h>

#include "lib/accuracy.h"
#include "lib/clock.h"
#include "lib/links.h"

FIXTURE(waiters)
{
	struct links links;
	struct known known;
};

FIXTURE_SETUP(waiters)
{
	load_modules("");
}

FIXTURE_TEARDOWN(waiters)
{
	links_end(&self->links);
	known_stop(&self->known);
}

/* Adds a link whose lock to wait for, if any, is held already, and returns once it sleeps. */
static pid_t add_sleeping(struct links *links, const char *name, enum known_link_lock holds,
			  enum known_link_lock wants)
{
	pid_t pid = links_add(links, name, (struct known_link){ holds, wants });

	links_await_steps(links, links->count);
	links_await_sleep(pid);
	return pid;
}

static bool has_text(const char *text, const char *format, ...)
{
	char *wanted;
	va_list list;

	va_start(list, format);
	REQUIRE(vasprintf(&wanted, format, list) >= 0);
	va_end(list);
	if (!strstr(text, wanted))
		fprintf(stderr, "# no \"%s\" in:\n%s", wanted, text);
	return strstr(text, wanted);
}

TEST_F(waiters, wait_in_progress)
{
	struct known_names names = known_names(KNOWN_MUTEX);
	struct known *known = &self->known;
	int64_t before_ns, begun_ns, asked_ns;
	json_object *result, *row;

	ASSERT_EQ(0, known_start(known));
	before_ns = now_ns();
	ASSERT_EQ(0, known_begin(known, KNOWN_MUTEX));
	begun_ns = now_ns();
	links_await_sleep(known->holder_tid);
	usleep(100000);
	asked_ns = now_ns();
	result = reader_json(reader_run("waiters -v --json"));

	row = rows_one(result, "tid=%d", known->waiter_tid);
	EXPECT_GE(json_number(row, "age_ns"), (asked_ns - begun_ns) * 99 / 100);
	EXPECT_LE(json_number(row, "age_ns"), (now_ns() - before_ns) * 101 / 100);
	EXPECT_EQ(row, rows_one(result, "symbol=%s caller=%s+0x* type=%s comm=%s pid=%d",
				names.lock, names.caller, names.type, KNOWN_WAITER_NAME, getpid()));
	EXPECT_EQ(row, rows_one(result, "owner_tid=%d owner_state=asleep deadlock=false",
				known->holder_tid));
	EXPECT_TRUE(has_text(json_text(row, "owner_stack"), "known_holder_sleeps+"));
	EXPECT_EQ(0, rows_count(result, "tid=%d", known->holder_tid));

	ASSERT_EQ(0, known_end(known));
	EXPECT_EQ(0, rows_count(reader_json(reader_run("waiters --json")), "pid=%d", getpid()));
}

TEST_F(waiters, chain_of_three)
{
	pid_t c = add_sleeping(&self->links, "c\033[2J", KNOWN_LINK_RWSEM, KNOWN_LINK_NONE);
	pid_t b = add_sleeping(&self->links, "b", KNOWN_LINK_MUTEX, KNOWN_LINK_RWSEM);
	pid_t a = add_sleeping(&self->links, "a", KNOWN_LINK_NONE, KNOWN_LINK_MUTEX);
	json_object *result = reader_json(reader_run("waiters -v --json"));
	json_object *row_a = rows_one(result, "tid=%d symbol=known_link_mutex owner_tid=%d", a, b);
	json_object *row_b = rows_one(result, "tid=%d symbol=known_link_rwsem* owner_tid=%d", b, c);
	const char *table = reader_run("waiters")->out;

	EXPECT_TRUE(has_text(json_text(row_a, "chain"), "[ %d, %d ]", b, c));
	EXPECT_TRUE(has_text(json_text(row_b, "chain"), "[ %d ]", c));
	EXPECT_TRUE(has_text(json_text(row_a, "owner_stack/0/symbol"), "known_link_takes+"));
	EXPECT_TRUE(has_text(json_text(row_b, "owner_stack/0/symbol"), "known_link_sleeps+"));
	EXPECT_EQ(0, rows_count(result, "deadlock=true"));
	EXPECT_EQ(row_b, json_at(result, "rows/0"));
	EXPECT_TRUE(has_text(table,
			     "\nchain: a (%d)\n    waits for known_link_mutex behind b (%d),\n"
			     "    who waits for %s behind c\\x1b[2J (%d),\n"
			     "    who is asleep\n",
			     a, b, json_text(row_b, "symbol"), c));
}

TEST_F(waiters, chain_ends_at_a_lock_with_no_owner)
{
	pid_t a, b;

	add_sleeping(&self->links, "c", KNOWN_LINK_SEMAPHORE, KNOWN_LINK_NONE);
	b = add_sleeping(&self->links, "b", KNOWN_LINK_MUTEX, KNOWN_LINK_SEMAPHORE);
	a = add_sleeping(&self->links, "a", KNOWN_LINK_NONE, KNOWN_LINK_MUTEX);

	EXPECT_TRUE(has_text(reader_run("waiters")->out,
			     "\nchain: a (%d)\n    waits for known_link_mutex behind b (%d),\n"
			     "    who waits for known_link_semaphore,\n"
			     "    whose owner is unknown\n",
			     a, b));
}

TEST_F(waiters, deadlock)
{
	struct links *links = &self->links;
	pid_t a = links_add(links, "a", (struct known_link){ KNOWN_LINK_MUTEX, KNOWN_LINK_RWSEM });
	pid_t b = links_add(links, "b", (struct known_link){ KNOWN_LINK_RWSEM, KNOWN_LINK_MUTEX });
	json_object *result;
	const char *table;
	pid_t victim;

	links_await_steps(links, 2);
	links_await_sleep(a);
	links_await_sleep(b);
	victim = add_sleeping(links, "victim", KNOWN_LINK_NONE, KNOWN_LINK_MUTEX);
	result = reader_json(reader_run("waiters --json"));
	table = reader_run("waiters")->out;

	EXPECT_EQ(2, rows_count(result, "deadlock=true"));
	rows_one(result, "tid=%d symbol=known_link_rwsem* owner_tid=%d deadlock=true", a, b);
	rows_one(result, "tid=%d symbol=known_link_mutex owner_tid=%d deadlock=true", b, a);
	EXPECT_TRUE(has_text(json_text(rows_one(result, "tid=%d deadlock=false", victim), "chain"),
			     "[ %d, %d, %d ]", a, b, a));
	ASSERT_TRUE(has_text(table, "\ndeadlock: "));
	EXPECT_EQ(NULL, strstr(strstr(table, "\ndeadlock: ") + 1, "\ndeadlock: "));
	EXPECT_TRUE(has_text(table, "\nchain: victim (%d)\n", victim));
}

TEST_F(waiters, blocked_since_before_insmod)
{
	pid_t holder, on_rwsem, on_mutex;
	json_object *result, *row;

	module_unload("lockstat");
	holder = add_sleeping(&self->links, "holder", KNOWN_LINK_RWSEM, KNOWN_LINK_NONE);
	on_rwsem = add_sleeping(&self->links, "b", KNOWN_LINK_MUTEX, KNOWN_LINK_RWSEM);
	on_mutex = add_sleeping(&self->links, "a", KNOWN_LINK_NONE, KNOWN_LINK_MUTEX);
	module_load("lockstat", "");
	result = reader_json(reader_run("waiters -v --json"));

	rows_one(result, "tid=%d comm=b type=%s caller=known_link_takes+0x*", on_rwsem,
		 known_names(KNOWN_RWSEM_WRITE).type);
	row = rows_one(result, "tid=%d comm=a type=%s caller=known_link_takes+0x*", on_mutex,
		       known_names(KNOWN_MUTEX).type);
	EXPECT_EQ(NULL, json_object_object_get(row, "age_ns"));
	EXPECT_TRUE(has_text(json_text(row, "stack"), "known_ioctl+"));
	EXPECT_EQ(0, rows_count(result, "tid=%d", holder));
}

/* A task in exec keeps others from its stack in /proc. It is looked at only once it sleeps. */
TEST_F(waiters, is_not_held_up_by_an_exec)
{
	struct reader *reader;
	pid_t stuck = links_add(&self->links, "stuck", (struct known_link){ KNOWN_LINK_EXEC });

	links_await_steps(&self->links, 1);
	WAIT_UNTIL(strstr((reader = reader_run("waiters"))->err, "stuck in exec"));
	EXPECT_EQ(0, reader->status);
	EXPECT_TRUE(has_text(reader->err, "process %d (stuck)", stuck));
}

TEST_HARNESS_MAIN
