// SPDX-License-Identifier: GPL-2.0
/* Locks, callers and frames keep their names while modules come and go at the same addresses. */
#include "lib/facts.h"
#include "lib/mount.h"
#include "lib/tenant.h"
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

static struct place stay(const char *module, int waits)
{
	return tenant_stay(module, "init_waits=" TEXT_OF(INIT_WAITS), waits);
}

static void evict_both(void)
{
	module_unload("first_tenant");
	module_unload("other_tenant");
}

/*
 * Starts afresh, and leaves the second tenant loaded. Returns whether it is where the first was.
 * @between runs while the first is there.
 */
static bool change_tenants(void (*between)(void *), void *argument)
{
	struct place first;

	evict_both();
	restart_standing();
	first = stay("first_tenant", FIRST_WAITS);
	if (between)
		between(argument);
	module_unload("first_tenant");
	return same_place(first, stay("other_tenant", OTHER_WAITS));
}

static void end_readers(struct reader **readers, int count)
{
	for (int i = 0; i < count; i++)
		reader_end(readers[i]);
}

/* clang-format off */
FIXTURE(tenants) { };
FIXTURE_VARIANT(tenants) { bool hidden; };
FIXTURE_VARIANT_ADD(tenants, shown) { false };
FIXTURE_VARIANT_ADD(tenants, hidden) { true };
/* clang-format on */

FIXTURE_SETUP(tenants)
{
	module_load("lockstat", "");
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

enum {
	PRIVATE,
	INTERVALS,
	WATCH,
	READERS
};

static bool change_tenants_in_view(struct reader **readers)
{
	readers[PRIVATE] = reader_begin(SEMAPHORES BY_BOTH);
	readers[INTERVALS] = reader_begin(SEMAPHORES BY_BOTH "-I 200ms");
	readers[WATCH] = reader_begin("watch " SEMAPHORES "--min-wait 0");
	/* By then watch has learnt the first tenant's names, and must unlearn them. */
	if (change_tenants(await_output, readers[WATCH]))
		return true;
	end_readers(readers, READERS);
	return false;
}

TEST_F(tenants, each_keeps_its_names)
{
	struct reader *readers[READERS];
	json_object *result;

	if (!kernel_has("kallsyms_all"))
		SKIP(return, NO_KALLSYMS_ALL);
	UNTIL_IN_SAME_PLACE(change_tenants_in_view(readers));
	result = reader_events(readers[WATCH]);
	EXPECT_BOTH_TENANTS(rows_count, result);
	result = reader_json(reader_end(readers[PRIVATE]));
	EXPECT_BOTH_TENANTS(rows_waits, result);
	result = RESULT_OF(BY_BOTH);
	EXPECT_BOTH_TENANTS(rows_waits, result);

	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
	text_write("/tmp/intervals", "%s", reader_end(readers[INTERVALS])->out);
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

static bool change_tenants_under_filters(struct reader **readers)
{
	if (change_tenants(begin_filtered, readers))
		return true;
	end_readers(readers, 2);
	return false;
}

TEST(filters_follow_the_name_and_not_the_address)
{
	struct reader *readers[2], *late;
	struct place reloaded;

	if (!kernel_has("kallsyms_all"))
		SKIP(return, NO_KALLSYMS_ALL);
	UNTIL_IN_SAME_PLACE(change_tenants_under_filters(readers));
	/* Only rows have these names now. */
	EXPECT_EQ(FIRST_WAITS, rows_waits(RESULT_OF("-L first_lock -S first_take"), ""));
	hide_addresses();
	late = reader_begin("--json -a -L first_lock -S first_take");

	reloaded = stay("first_tenant", RELOADED_WAITS);
	ASSERT_NE(reloaded.lock, stay("other_tenant", OTHER_WAITS).lock);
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

	if (!kernel_has("kallsyms_all"))
		SKIP(return, NO_KALLSYMS_ALL);
	UNTIL_IN_SAME_PLACE(change_tenants(wait_behind_key, NULL));
	text_write(PARAMETER("other_tenant", "keyed"), "1");
	result = RESULT_OF("-l");
	EXPECT_EQ(1, rows_waits(result, "symbol=first_keyed_lock"));
	EXPECT_EQ(1, rows_waits(result, "symbol=other_keyed_lock"));
}

static bool reload_first_tenant(void)
{
	struct place before;

	evict_both();
	restart_standing();
	before = stay("first_tenant", FIRST_WAITS);
	module_unload("first_tenant");
	return same_place(before, stay("first_tenant", RELOADED_WAITS));
}

TEST(a_lock_is_one_row_whatever_else_comes_and_goes)
{
	json_object *result;

	if (!kernel_has("kallsyms_all"))
		SKIP(return, NO_KALLSYMS_ALL);
	UNTIL_IN_SAME_PLACE(reload_first_tenant());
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

	if (!kernel_has("kallsyms_all"))
		SKIP(return, NO_KALLSYMS_ALL);
	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
	UNTIL_IN_SAME_PLACE(change_tenants(NULL, NULL));
	ASSERT_EQ(0, system("grep -e ' _stext$' -e other_tenant /proc/kallsyms >/tmp/symbols"));
	result = RESULT_OF(BY_BOTH "--kallsyms /tmp/symbols");
	EXPECT_BOTH_TENANTS(rows_waits, result);

	module_unload("other_tenant");
	stay("first_tenant", RELOADED_WAITS);
	result = RESULT_OF("-l --kallsyms /tmp/symbols");
	EXPECT_EQ(FIRST_WAITS + RELOADED_WAITS, rows_waits(result, "symbol=first_lock"));
	EXPECT_EQ(OTHER_WAITS, rows_waits(result, "symbol=other_lock"));
}

/* With no names in the kernel, only the module that is there has its file's. */
TEST(a_file_names_only_its_own_load)
{
	const char *gone = kernel_has("kallsyms_all") ? "first_lock" : "lock in first_take";
	json_object *result;

	module_load("lockstat", "");
	UNTIL_IN_SAME_PLACE(change_tenants(NULL, NULL));
	result = RESULT_OF(BY_BOTH);
	EXPECT_STREQ(gone, json_text(rows_one(result, "caller=first_take+*"), "symbol"));
	EXPECT_EQ(FIRST_WAITS, rows_waits(result, "caller=first_take+*"));
	EXPECT_EQ(OTHER_WAITS, rows_waits(result, "symbol=other_lock"));
	EXPECT_EQ(OTHER_WAITS, rows_waits(result, "symbol=other_lock caller=other_take+*"));
	evict_both();
}

TEST_HARNESS_MAIN
