// SPDX-License-Identifier: GPL-2.0
/* The metrics by lock name never fall, and are exact however the rows are folded. */
#include "lib/facts.h"
#include "lib/field.h"
#include "lib/harness.h"
#include "lib/known.h"
#include "lib/mount.h"
#include "lib/parameter.h"
#include "lib/tenant.h"

/* More than the standing capture has rows. */
#define MANY_LOCKS 40000
#define FEW_WAITS 5
#define FILES 20
#define WAITS "lockstat_lock_waits_total"
#define SECONDS "lockstat_lock_wait_seconds_total"

static void begin_afresh(void)
{
	load_modules("");
	device_control_standing(LOCKSTAT_IOC_RESET);
}

static const char *metrics(void)
{
	struct reader *reader = reader_run("metrics");

	REQUIRE(!reader->status);
	return reader->out;
}

/* Of the samples of @family that have the text @labels. */
static double sum(const char *text, const char *family, const char *labels)
{
	char *lines = strdup(text), *line;
	double total = 0;

	while ((line = strtok_r(lines, "\n", &lines))) {
		if (!strncmp(line, family, strlen(family)) && strstr(line, labels))
			total += atof(strrchr(line, ' '));
	}
	return total;
}

static long waits(const char *text, const char *labels)
{
	return sum(text, WAITS, labels);
}

static void expect_no_fall(struct __test_metadata *_metadata, const char *earlier,
			   const char *later)
{
	char *lines = strdup(earlier), *line;

	while ((line = strtok_r(lines, "\n", &lines))) {
		char *value = strrchr(line, ' ');

		if (strncmp(line, "lockstat_lock_wait", strlen("lockstat_lock_wait")))
			continue;
		*value++ = '\0';
		ASSERT_TRUE(sum(later, line, "") >= atof(value))
		TH_LOG("fell: %s", line);
	}
}

TEST(a_churn_of_heap_locks_counts_in_full)
{
	struct field field = {
		.nr_locks = MANY_LOCKS, .nr_threads = 2, .batch = 15000, .repeats = true
	};
	const char *earlier, *later;
	double difference;

	begin_afresh();
	ASSERT_EQ(0, known_time_out(FEW_WAITS));
	field_start(&field);
	earlier = metrics();
	field_finish(&field);
	later = metrics();
	expect_no_fall(_metadata, earlier, later);

	/* The premise: rows were folded. */
	ASSERT_LT(sum(later, "lockstat_top_lock_waits", "\"semaphore\""), field.waits);
	/* It follows an int in its object. */
	EXPECT_EQ(field.waits, waits(later, "+0x8\",kind=\"semaphore\""));
	EXPECT_TRUE(text_matches(later, "\\+0x8\",kind=\"semaphore\",alias=\"(%s|lock in %s)\"",
				 "known_object\\.taken", FIELD_CALLER));
	EXPECT_EQ(FEW_WAITS,
		  waits(later, kernel_has("kallsyms_all") ? "\"" KNOWN_TIMEOUT_LOCK "\"" :
							    "\"(unnamed)\",kind=\"semaphore\""));
	EXPECT_EQ(field.waits + FEW_WAITS, waits(later, "\"semaphore\""));
	difference = sum(later, SECONDS, "\"semaphore\"") -
		     sum(later, "lockstat_wait_seconds_total", "\"semaphore\"");
	EXPECT_TRUE(difference > -1e-10 && difference < 1e-10);

	begin_afresh();
	EXPECT_FALSE(strstr(metrics(), "kind=\"semaphore\""));
}

TEST(the_locks_of_all_files_share_a_counter)
{
	if (!kernel_has("btf"))
		SKIP(return, NO_TYPES);
	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	module_load("object_holder", "");
	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
	begin_afresh();
	for (int i = 0; i < FILES; i++) {
		int fd = open("/tmp", O_TMPFILE | O_WRONLY, 0600);

		text_write(PARAMETER("object_holder", "hold"), "i_rwsem %d", fd);
		ASSERT_EQ(1, write(fd, "", 1));
	}
	text_write(PARAMETER("object_holder", "release"), "1");
	EXPECT_EQ(FILES, waits(metrics(), "{lock=\"inode.i_rwsem\",kind=\"rwsem\"}"));
}

TEST(a_modules_lock_keeps_its_counter_through_reloads)
{
	const char *text;

	if (!kernel_has("kallsyms_all"))
		SKIP(return, NO_KALLSYMS_ALL);
	begin_afresh();
	tenant_stay("first_tenant", "", 1);
	EXPECT_EQ(1, waits(metrics(), "\"first_lock\""));
	module_unload("first_tenant");
	for (int stays = 0; stays < 2; stays++) {
		module_load("wordy", "");
		module_unload("wordy");
	}
	/* The premise: the module has forgotten that name. */
	ASSERT_EQ(0, rows_count(reader_json(reader_run("-l --json")), "symbol=first_lock"));
	tenant_stay("other_tenant", "", 2);
	module_unload("other_tenant");
	tenant_stay("first_tenant", "", 4);
	ASSERT_EQ(0, known_time_out_distinct(8));

	text = metrics();
	EXPECT_EQ(1 + 4, waits(text, "\"first_lock\""));
	EXPECT_EQ(2, waits(text, "\"other_lock\""));
	EXPECT_EQ(8, waits(text, "\"(unnamed)\",kind=\"semaphore\""));
	EXPECT_FALSE(strstr(reader_run("metrics -E 0")->out, "lock=\""));
}

TEST_HARNESS_MAIN
