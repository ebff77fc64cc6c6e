// SPDX-License-Identifier: GPL-2.0
/* Locks, callers and frames keep their names while modules come and go at the same addresses. */
#include "lib/mount.h"
#include "waits/lasting.h"

/* Each differs from every sum of the others. */
#define FIRST_WAITS 10
#define OTHER_WAITS 3
#define RELOADED_WAITS 20
#define INIT_WAITS 2

#define QUOTED(text) #text
#define TEXT_OF(number) QUOTED(number)
#define SEMAPHORES "--json -a -Y semaphore "
#define BY_BOTH "--by lock,caller -v "

struct place {
	unsigned long lock, code;
};

#define PLACE_OF(module)                                                      \
	((struct place){ parameter_number(PARAMETER(module, "lock_address")), \
			 parameter_number(PARAMETER(module, "code_address")) })

static void stay(const char *module, int waits)
{
	char path[128];

	module_load(module, "init_waits=" TEXT_OF(INIT_WAITS));
	snprintf(path, sizeof(path), PARAMETER("%s", "waits"), module);
	text_write(path, "%d", waits);
}

static void evict_both(void)
{
	module_unload("first_tenant");
	module_unload("other_tenant");
}

/* Leaves the second tenant loaded, where the first was. @between runs while the first is there. */
static void change_tenants(void (*between)(void *), void *argument)
{
	struct place first, other;

	evict_both();
	stay("first_tenant", FIRST_WAITS);
	first = PLACE_OF("first_tenant");
	if (between)
		between(argument);
	module_unload("first_tenant");
	stay("other_tenant", OTHER_WAITS);
	other = PLACE_OF("other_tenant");
	REQUIRE(first.lock == other.lock && first.code == other.code);
}

/* clang-format off */
FIXTURE(tenants) { };
FIXTURE_VARIANT(tenants) { bool hidden; };
FIXTURE_VARIANT_ADD(tenants, shown) { false };
FIXTURE_VARIANT_ADD(tenants, hidden) { true };
/* clang-format on */

FIXTURE_SETUP(tenants)
{
	restart_standing();
	if (variant->hidden)
		hide_addresses();
}

FIXTURE_TEARDOWN(tenants)
{
	evict_both();
}

/* Every row with the lock of one tenant must have its function too, and the other way round. */
#define EXPECT_TENANT(total, result, name, waits)                                               \
	do {                                                                                    \
		EXPECT_EQ(waits, total(result, "symbol=" name "_lock"));                        \
		EXPECT_EQ(waits, total(result, "symbol=" name "_lock caller=" name "_take+*")); \
		EXPECT_EQ(INIT_WAITS, total(result, "symbol=" name "_init_lock caller=" name    \
						    "_take_at_init+*"));                        \
	} while (0)

#define EXPECT_BOTH_TENANTS(total, result)                          \
	do {                                                        \
		EXPECT_TENANT(total, result, "first", FIRST_WAITS); \
		EXPECT_TENANT(total, result, "other", OTHER_WAITS); \
	} while (0)

static void await_output(void *watch)
{
	WAIT_UNTIL(text_size(((struct reader *)watch)->out_fd));
}

TEST_F(tenants, each_keeps_its_names)
{
	struct reader *private = reader_begin(SEMAPHORES BY_BOTH);
	struct reader *intervals = reader_begin(SEMAPHORES BY_BOTH "-I 200ms");
	struct reader *watch = reader_begin("watch " SEMAPHORES "--min-wait 0");
	json_object *result;

	/* By then watch has learnt the first tenant's names, and must unlearn them. */
	change_tenants(await_output, watch);
	result = reader_events(watch);
	EXPECT_BOTH_TENANTS(rows_count, result);
	result = reader_json(reader_end(private));
	EXPECT_BOTH_TENANTS(rows_waits, result);
	result = RESULT_OF(BY_BOTH);
	EXPECT_BOTH_TENANTS(rows_waits, result);

	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
	text_write("/tmp/intervals", "%s", reader_end(intervals)->out);
	result = RESULT_OF(BY_BOTH "-i /tmp/intervals");
	EXPECT_BOTH_TENANTS(rows_waits, result);

	result = RESULT_OF("-l");
	EXPECT_STREQ(json_text(rows_one(result, "symbol=first_lock"), "address"),
		     json_text(rows_one(result, "symbol=other_lock"), "address"));
	result = RESULT_OF("-v");
	EXPECT_EQ(FIRST_WAITS, rows_waits(result, "caller=first_take+*"));
	EXPECT_EQ(OTHER_WAITS, rows_waits(result, "caller=other_take+*"));
}

/* Each reader with a name in its filter reads all of kallsyms, which is slow: so there are few. */
static void begin_filtered(void *argument)
{
	struct reader **readers = argument;

	readers[0] = reader_begin("--json -a -t -L first_lock");
	readers[1] = reader_begin("watch --json -a --min-wait 0 -S first_take_at_init");
}

TEST(filters_follow_the_name_and_not_the_address)
{
	struct reader *readers[2], *late;

	restart_standing();
	change_tenants(begin_filtered, readers);
	/* Only rows have these names now. */
	EXPECT_EQ(FIRST_WAITS, rows_waits(RESULT_OF("-L first_lock -S first_take"), ""));
	hide_addresses();
	late = reader_begin("--json -a -L first_lock -S first_take");

	stay("first_tenant", RELOADED_WAITS);
	ASSERT_NE(PLACE_OF("other_tenant").lock, PLACE_OF("first_tenant").lock);
	stay("other_tenant", OTHER_WAITS);
	EXPECT_EQ(RELOADED_WAITS, rows_waits(reader_json(reader_end(readers[0])), ""));
	EXPECT_EQ(INIT_WAITS, rows_count(reader_events(readers[1]), ""));
	EXPECT_EQ(RELOADED_WAITS, rows_waits(reader_json(reader_end(late)), ""));
}

static void wait_behind_key(void *unused)
{
	text_write(PARAMETER("first_tenant", "keyed"), "1");
}

TEST(a_lock_behind_a_class_key_keeps_its_name)
{
	json_object *result;

	restart_standing();
	change_tenants(wait_behind_key, NULL);
	text_write(PARAMETER("other_tenant", "keyed"), "1");
	result = RESULT_OF("-l");
	EXPECT_EQ(1, rows_waits(result, "symbol=first_keyed_lock"));
	EXPECT_EQ(1, rows_waits(result, "symbol=other_keyed_lock"));
}

TEST(a_lock_is_one_row_whatever_else_comes_and_goes)
{
	unsigned long address;
	json_object *result;

	restart_standing();
	evict_both();
	stay("first_tenant", FIRST_WAITS);
	address = PLACE_OF("first_tenant").lock;
	module_unload("first_tenant");
	stay("first_tenant", RELOADED_WAITS);
	ASSERT_EQ(address, PLACE_OF("first_tenant").lock);
	module_load("other_tenant", "");
	module_unload("other_tenant");
	stay("first_tenant", OTHER_WAITS);

	result = RESULT_OF(BY_BOTH);
	EXPECT_EQ(FIRST_WAITS + RELOADED_WAITS + OTHER_WAITS,
		  json_number(rows_one(result, "symbol=first_lock"), "contended"));
}

/* The copy has the one tenant's names, and the other's waits are at those addresses too. */
TEST(a_file_of_symbols_lends_no_name)
{
	json_object *result;

	restart_standing();
	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
	change_tenants(NULL, NULL);
	ASSERT_EQ(0, system("grep -e ' _stext$' -e other_tenant /proc/kallsyms >/tmp/symbols"));
	result = RESULT_OF(BY_BOTH "--kallsyms /tmp/symbols");
	EXPECT_BOTH_TENANTS(rows_waits, result);

	module_unload("other_tenant");
	stay("first_tenant", RELOADED_WAITS);
	result = RESULT_OF("-l --kallsyms /tmp/symbols");
	EXPECT_EQ(FIRST_WAITS + RELOADED_WAITS, rows_waits(result, "symbol=first_lock"));
	EXPECT_EQ(OTHER_WAITS, rows_waits(result, "symbol=other_lock"));
}

TEST_HARNESS_MAIN
