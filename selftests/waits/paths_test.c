// SPDX-License-Identifier: GPL-2.0
/* The paths of files: how many get one, in containers too, and that none gets another's. */
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>

#include "lib/accuracy.h"
#include "lib/actors.h"
#include "lib/affinity.h"
#include "lib/container.h"
#include "lib/facts.h"
#include "lib/files.h"
#include "lib/harness.h"
#include "lib/kallsyms.h"
#include "lib/ledger.h"
#include "lib/mount.h"
#include "lib/parameter.h"
#include "lib/task_files.h"

#define DATA "/mnt"
#define VIEW LEDGER_VIEW " -Y rwsem"
#define FILES 200
#define ROUNDS 30
#define LEAST_PERCENT 95

#define EXPECT_ENOUGH_RIGHT(result)                                           \
	do {                                                                  \
		struct tally counted = ledger_tally(result);                  \
		EXPECT_LE(FILES, counted.made);                               \
		EXPECT_LE(LEAST_PERCENT, 100 * counted.right / counted.made); \
		EXPECT_EQ(0, counted.wrong);                                  \
	} while (0)

static struct container container;

/* clang-format off */
FIXTURE(paths) { };
/* clang-format on */

FIXTURE_SETUP(paths)
{
	if (kernel_has("preempt_rt"))
		SKIP_IN_SETUP(NO_RWSEM);
	ledger_open();
	mount_privately("tmpfs", DATA, "tmpfs", NULL);
}

FIXTURE_TEARDOWN(paths)
{
}

static void write_once(const char *path, const char *prefix, const char *suffix)
{
	int fd = make_file("%s", path);

	LEDGER_WRITE(fd, "%s%s%s", prefix, path, suffix);
	close(fd);
}

static void write_many(const char *top, const char *prefix)
{
	char path[128];

	for (int i = 0; i < FILES; i++) {
		snprintf(path, sizeof(path), "%s/shard %d/table-%d", top, i % 7, i);
		write_once(path, prefix, "");
	}
}

static void mount_tmpfs(const char *path)
{
	make_directory("%s", path);
	REQUIRE(!mount("tmpfs", path, "tmpfs", 0, NULL));
}

static void mount_ext4(const char *path)
{
	make_directory("%s", path);
	REQUIRE(!system("mkfs.ext4 -q -N 1024 -O ^has_journal " DATA "/image 4M >/dev/null"));
	REQUIRE(!chdir(path) && !system("modprobe loop && mount -t ext4 -o loop " DATA "/image ."));
}

TEST_F(paths, live_files)
{
	char *home = getcwd(NULL, 0);
	struct reader *reader;

	if (!access("/sys/block", F_OK))
		mount_ext4(DATA "/disk");
	ASSERT_EQ(0, chdir(home));
	reader = reader_begin(VIEW);
	write_many(DATA "/memory", "");
	write_many(DATA "/disk", "");
	EXPECT_ENOUGH_RIGHT(capture_result(reader));
}

/* The texts of these are what the reader's paths begin with. */
static void fill_root(const char *prefix)
{
	write_many("/data", prefix);
}

static void write_upper(const char *prefix)
{
	int fd = make_file("/etc/upper");

	LEDGER_WAIT("upper_i_rwsem", fd, write(fd, "x", 1) == 1, "%s/etc/upper (upper layer)",
		    prefix);
}

static void write_volume(const char *directory)
{
	LEDGER_WRITE(make_file(CONTAINER_VOLUME "/shared"), "%s/shared", directory);
}

static void enter_container(void)
{
	container_enter(&container);
}

/* clang-format off */
FIXTURE(contained) { };
FIXTURE_VARIANT(contained) { bool is_overlay; };
FIXTURE_VARIANT_ADD(contained, tmpfs) { false };
FIXTURE_VARIANT_ADD(contained, overlay) { true };
/* clang-format on */

FIXTURE_SETUP(contained)
{
	container = (struct container){ variant->is_overlay, .volume = DATA "/volumes/one" };
	if (kernel_has("preempt_rt"))
		SKIP_IN_SETUP(NO_RWSEM);
	if (container_obstacle(&container))
		SKIP_IN_SETUP("%s", container_obstacle(&container));
	ledger_open();
	mount_privately("tmpfs", DATA, "tmpfs", NULL);
	make_directory("%s", container.volume);
	container_start(&container);
}

FIXTURE_TEARDOWN(contained)
{
}

/* The waiters have exited by the end, and only the container's first process is left. */
TEST_F(contained, waiters)
{
	struct reader *reader = reader_begin(VIEW);

	container_run(&container, fill_root, container.prefix);
	container_run(&container, write_volume, container.volume);
	EXPECT_ENOUGH_RIGHT(capture_result(reader));
	container_stop(&container);
}

TEST_F(contained, reader)
{
	int outside = make_file(DATA "/volumes/secret");
	struct reader *reader;
	struct stat status;
	json_object *result;

	reader_prepare = enter_container;
	reader = reader_begin(VIEW);
	container_run(&container, fill_root, "");
	container_run(&container, write_volume, CONTAINER_VOLUME);
	if (variant->is_overlay)
		container_run(&container, write_upper, "");
	LEDGER_WRITE(make_file("%s/lent", container.volume), CONTAINER_VOLUME "/lent");
	ASSERT_EQ(0, fstat(outside, &status));
	LEDGER_WRITE(outside, "tmpfs 0:%u inode %lu", minor(status.st_dev), status.st_ino);

	result = capture_result(reader);
	EXPECT_ALL_RIGHT(result);
	EXPECT_EQ(NULL, strstr(reader->out, "secret") ?: strstr(reader->out, "volumes"));
	EXPECT_TRUE(text_matches(json_text(result, "remarks"), "outside this container"));
	container_stop(&container);
}

/* On arm64 the C library's poll() is that system call too, but gives no size for a set of signals. */
static bool is_in_ppoll(pid_t pid)
{
	unsigned long set_size;
	int number;

	return sscanf(read_proc(pid, "syscall"), "%d %*x %*x %*x %*x %lx", &number, &set_size) ==
		       2 &&
	       number == SYS_ppoll && set_size;
}

/* It rests in ppoll() between two looks at the mounts, and the first may have begun already. */
static void let_reader_look(const struct reader *reader)
{
	for (int i = 0; i < 2; i++) {
		int sleeps = sleeps_of(reader->pid);

		while (sleeps_of(reader->pid) == sleeps || !is_in_ppoll(reader->pid))
			usleep(20000);
	}
}

static void write_late(const char *prefix)
{
	write_once("/late", prefix, " (unmounted)");
}

static void write_early(const char *prefix)
{
	write_once("/early", prefix, " (unmounted)");
}

TEST_F(contained, that_has_gone_by_the_end)
{
	struct reader *reader = reader_begin(VIEW);

	container_run(&container, write_early, container.prefix);
	let_reader_look(reader);
	container_run(&container, write_late, container.prefix);
	container_stop(&container);
	EXPECT_ALL_RIGHT(capture_result(reader));
}

/* Each step is followed by a wait, so a name that outlives its time has one wait too many. */
static void change_names(int round)
{
	char first[64], second[96], directory[32], moved[32];
	int a, b;

	snprintf(directory, sizeof(directory), DATA "/%d", round);
	snprintf(moved, sizeof(moved), DATA "/%d.old", round);
	snprintf(first, sizeof(first), "%s/a", directory);
	snprintf(second, sizeof(second), "%s/a name too long to be kept inside a dentry",
		 directory);
	a = make_file("%s", first);
	LEDGER_WRITE(a, "%s", first);

	REQUIRE(!rename(first, second));
	b = make_file("%s", first);
	LEDGER_WRITE(a, "%s", second);
	LEDGER_WRITE(b, "%s", first);

	REQUIRE(!renameat2(AT_FDCWD, first, AT_FDCWD, second, RENAME_EXCHANGE));
	LEDGER_WRITE(a, "%s", first);
	LEDGER_WRITE(b, "%s", second);

	REQUIRE(!rename(directory, moved));
	LEDGER_WRITE(a, "%s/a", moved);
	REQUIRE(!rename(moved, directory) && !rename(second, first));
	LEDGER_WRITE(a, "%s (deleted)", first);
	LEDGER_WRITE(b, "%s", first);

	REQUIRE(!link(first, second) && !unlink(first));
	LEDGER_WRITE(b, "%s", second);
	REQUIRE(!unlink(second) && !close(a) && !close(b) && !rmdir(directory));
}

TEST_F(paths, files_that_are_renamed_swapped_replaced_and_deleted)
{
	struct reader *reader = reader_begin(VIEW);
	char path[32];
	int before;

	/* A slab's objects come back to the CPU that freed them, after a grace period. */
	pin_to(0);
	for (int round = 0; round < ROUNDS; round++)
		change_names(round);
	before = ledger_reuses();
	for (int i = 0; i < 5 * FILES && ledger_reuses() < before + ROUNDS; i++) {
		snprintf(path, sizeof(path), DATA "/brief-%d", i);
		write_once(path, "", "");
		ASSERT_EQ(0, unlink(path));
		/* KASAN keeps them in quarantine until their cache is shrunk. */
		if (i >= FILES && i % 10 == 0)
			text_write("/sys/kernel/slab/shmem_inode_cache/shrink", "1");
	}
	EXPECT_ALL_RIGHT(capture_result(reader));
	EXPECT_EQ(before + ROUNDS, ledger_reuses());
}

#define TEAMS 3
#define LIVE_TEAM 0
#define TEAM_SIZE 3
#define TEAM_WAITS 100

/* A team's writers follow its first from file to file. The others' files are replaced meanwhile. */
static void __attribute__((noreturn)) write_in_team(int team, bool leads, int *current)
{
	static char block[128 << 10];
	char path[64], spare[64];

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	snprintf(path, sizeof(path), "team-%d", team);
	prctl(PR_SET_NAME, path);
	snprintf(spare, sizeof(spare), DATA "/%d/spare", team);
	for (unsigned int step = 0;; step++) {
		int fd;

		snprintf(path, sizeof(path), DATA "/%d/file-%d", team,
			 __atomic_add_fetch(current, leads, __ATOMIC_RELAXED) % FILES);
		fd = make_file("%s", path);
		for (int i = 0; i < 4; i++)
			REQUIRE(pwrite(fd, block, sizeof(block), 0) > 0);
		if (team != LIVE_TEAM && !rename(path, spare))
			step % 2 ? unlink(spare) : rename(spare, path);
		REQUIRE(!ftruncate(fd, 0) && !close(fd));
	}
}

static bool have_all_waited(int fd, const pid_t *writers)
{
	struct snapshot rows = snapshot_take(fd, LOCKSTAT_CAPTURE_PRIVATE, 0, 0);
	__u64 waits[TEAMS] = {};
	int ready = 0;

	for_each_snapshot_row(row, &rows) {
		for (int i = 0; i < TEAMS * TEAM_SIZE; i++)
			waits[i / TEAM_SIZE] +=
				row->wait.thread.id == writers[i] ? row->stats.count : 0;
	}
	snapshot_free(&rows);
	for (int team = 0; team < TEAMS; team++)
		ready += waits[team] >= TEAM_WAITS;
	return ready == TEAMS;
}

TEST_F(paths, writers_that_race_with_renames)
{
	int *current = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct reader *reader = reader_begin("--json --by lock,comm -a -Y rwsem");
	struct lockstat_config config = device_config(LOCKSTAT_KEY_THREAD, 1024);
	pid_t writers[TEAMS * TEAM_SIZE];
	json_object *result;
	int fd;

	config.types = 1U << LOCKSTAT_TYPE_RWSEM_WRITE;
	for (int team = 0; team < TEAMS; team++)
		make_directory(DATA "/%d", team);
	fd = device_start(&config);
	for (int i = 0; i < TEAMS * TEAM_SIZE; i++) {
		writers[i] = fork();
		if (!writers[i])
			write_in_team(i / TEAM_SIZE, i % TEAM_SIZE == 0, &current[i / TEAM_SIZE]);
	}
	while (!have_all_waited(fd, writers))
		usleep(100000);
	for (int i = 0; i < TEAMS * TEAM_SIZE; i++)
		ASSERT_TRUE(!kill(writers[i], SIGKILL) && waitpid(writers[i], NULL, 0) > 0);

	result = capture_result(reader);
	for (int team = 0; team < TEAMS; team++) {
		const char *files = "slab=&shmem_inode_cache+*";
		int all = rows_waits(result, "%s comm=team-%d", files, team);
		int named = rows_waits(result, "%s comm=team-%d object=?*", files, team);
		int own = rows_waits(result, "%s comm=team-%d object=" DATA "/%d*", files, team,
				     team);
		int nameless =
			rows_waits(result, "%s comm=team-%d object=tmpfs?0:*?inode?*", files, team);

		TH_LOG("team %d: %d of %d waits got a path (%.1f%%)", team, own, all,
		       100.0 * own / all);
		EXPECT_LT(TEAM_WAITS / 2, own);
		EXPECT_EQ(named, own + nameless);
		if (team == LIVE_TEAM)
			EXPECT_LE(all * LEAST_PERCENT, own * 100);
	}
}

static unsigned int minor_of(const char *path)
{
	struct stat status;

	REQUIRE(!stat(path, &status));
	return minor(status.st_dev);
}

TEST_F(paths, filesystems_that_hand_their_device_number_on)
{
	struct reader *reader = reader_begin(VIEW);
	unsigned int numbers[ROUNDS], reuses = 0;
	char top[32];
	int fd;

	pin_to(0);
	for (int i = 0; i < ROUNDS; i++) {
		snprintf(top, sizeof(top), DATA "/%d", i);
		mount_tmpfs(top);
		numbers[i] = minor_of(top);
		reuses += i && numbers[i] == numbers[i - 1];
		fd = make_file("%s/file-%d", top, i);
		if (i == ROUNDS - 1) {
			LEDGER_WRITE(fd, "%s/file-%d", top, i);
			break;
		}
		if (i == ROUNDS / 2) {
			LEDGER_WRITE(fd, "%s/file-%d (unmounted)", top, i);
			let_reader_look(reader);
		} else {
			LEDGER_WRITE(fd, "%s/file-%d (unmounted)|tmpfs 0:%u:/file-%d", top, i,
				     numbers[i], i);
		}
		ASSERT_EQ(0, close(fd) || umount(top));
	}
	EXPECT_ALL_RIGHT(capture_result(reader));
	EXPECT_LT(0, reuses);
}

TEST_F(paths, mounts_that_are_bound_covered_moved_and_detached)
{
	struct reader *reader = reader_begin(VIEW);
	int fd, hidden;

	mount_tmpfs(DATA "/store");
	make_directory(DATA "/part");
	close(make_file(DATA "/hosts"));
	close(make_file(DATA "/store/etc/hosts"));
	fd = make_file(DATA "/store/sub/file");
	ASSERT_EQ(0, mount(DATA "/store/sub", DATA "/part", NULL, MS_BIND, NULL));
	ASSERT_EQ(0, mount(DATA "/store/etc/hosts", DATA "/hosts", NULL, MS_BIND, NULL));
	hidden = make_file(DATA "/store/subtle");
	mount_tmpfs(DATA "/store");
	LEDGER_WRITE(hidden, "tmpfs 0:%u:/subtle", minor_of(DATA "/part"));
	LEDGER_WRITE(fd, DATA "/part/file");
	write_once(DATA "/hosts", "", "");
	write_once(DATA "/store/sub/file", "", "");

	mount_tmpfs(DATA "/from");
	make_directory(DATA "/to");
	LEDGER_WRITE(make_file(DATA "/from/first"), DATA "/to/first");
	let_reader_look(reader);
	ASSERT_EQ(0, mount(DATA "/from", DATA "/to", NULL, MS_MOVE, NULL));
	write_once(DATA "/to/second", "", "");

	mount_tmpfs(DATA "/lazy");
	fd = make_file(DATA "/lazy/file");
	LEDGER_WRITE(fd, DATA "/lazy/file (unmounted)");
	let_reader_look(reader);
	ASSERT_EQ(0, umount2(DATA "/lazy", MNT_DETACH));
	mount_tmpfs(DATA "/lazy");
	write_once(DATA "/lazy/file", "", "");
	EXPECT_ALL_RIGHT(capture_result(reader));
}

TEST_F(paths, long_and_hostile_names)
{
	const char *top = DATA "/a b\tc\nd\\040,\"e\" - f", *name = "\033[2J\n=1+1,\"x\"\xc3\xa9";
	struct reader *json = reader_begin(VIEW), *table = reader_begin("-l -a -Y rwsem");
	char word[NAME_MAX + 1] = "";

	mount_tmpfs(top);
	LEDGER_WRITE(make_file("%s/%s", top, name), "%s/%s", top, name);
	LEDGER_WRITE(make_file(DATA "/\xff"), DATA "/\\xff");
	memset(word, 'w', NAME_MAX);
	LEDGER_WRITE(make_file(DATA "/%s/%s/%s/x", word, word, word), DATA "/%s/%s/%s/x", word,
		     word, word);
	LEDGER_WRITE(make_file(DATA "/%s/%s/%s/%s/%s/end", word, word, word, word, word),
		     "tmpfs 0:%u:.../%s/%s/%s/end", minor_of(DATA), word, word, word);
	EXPECT_ALL_RIGHT(capture_result(json));
	EXPECT_TRUE(text_matches(reader_end(table)->out, "\\\\x1b\\[2J\\\\x0a=1"));
	EXPECT_EQ(NULL, strchr(table->out, '\033'));
}

static void keep_only_perfmon(void)
{
	for (int capability = 0; prctl(PR_CAPBSET_READ, capability) >= 0; capability++)
		REQUIRE(capability == CAP_PERFMON || !prctl(PR_CAPBSET_DROP, capability));
}

TEST_F(paths, cap_perfmon_alone_gets_none)
{
	int fd = make_file(DATA "/secret");
	struct reader *reader;
	json_object *result;

	if (!has_cap_perfmon())
		SKIP(return, NO_CAP_PERFMON);
	reader_prepare = keep_only_perfmon;
	reader = reader_begin(VIEW);
	LEDGER_WRITE(fd, "");
	result = capture_result(reader);
	EXPECT_LT(0, rows_waits(result, "slab=&shmem_inode_cache+*"));
	EXPECT_EQ(NULL, strstr(reader->out, "secret"));
	EXPECT_TRUE(text_matches(json_text(result, "remarks"), "CAP_DAC_READ_SEARCH"));
}

/* Unlike the ledger's, this hold outlasts its waiters. */
static void keep_locked(const char *directory)
{
	module_load("lock_holder", "");
	text_write(LOCK_HOLDER("inode"), "%d", open(directory, O_RDONLY | O_CLOEXEC));
}

static bool is_contended(void)
{
	return *text_read(open(LOCK_HOLDER("contended"), O_RDONLY)) == '1';
}

static pid_t start_maker(const char *path)
{
	pid_t pid = fork();

	if (!pid)
		_exit(mkdir(path, 0700));
	WAIT_UNTIL(is_contended());
	return pid;
}

TEST_F(paths, while_the_directory_stays_locked)
{
	struct reader *reader = reader_begin(VIEW);
	bool has_finished;
	pid_t maker;

	write_once(DATA "/spool/job", "", "");
	keep_locked(DATA "/spool");
	maker = start_maker(DATA "/spool/new");
	ASSERT_EQ(1, write(reader->input, "\n", 1));
	has_finished = EVENTUALLY(reader_has_exited(reader));
	text_write(LOCK_HOLDER("release"), "1");
	EXPECT_TRUE(has_finished);
	EXPECT_ALL_RIGHT(reader_json(reader_wait(reader)));
	EXPECT_EQ(maker, waitpid(maker, NULL, 0));
}

TEST_F(paths, while_namespace_sem_stays_locked)
{
	unsigned long lock = kernel_symbol("namespace_sem");
	unsigned int captures, after;
	struct reader *reader;
	bool has_finished;
	json_object *result;

	if (!kernel_has("kallsyms_all"))
		SKIP(return, NO_KALLSYMS_ALL);
	ASSERT_NE(0, lock);
	module_load("lock_holder", "");
	mount_tmpfs(DATA "/new");
	captures = device_captures();
	reader = reader_begin(VIEW);
	write_once(DATA "/known", "", "");
	let_reader_look(reader);
	text_write(LOCK_HOLDER("rwsem"), "%lu", lock);
	LEDGER_WRITE(make_file(DATA "/new/file"), "tmpfs 0:%u:/file", minor_of(DATA "/new"));
	has_finished = write(reader->input, "\n", 1) == 1 && EVENTUALLY(reader_has_exited(reader));
	after = device_captures();
	EXPECT_TRUE(is_contended());
	text_write(LOCK_HOLDER("release"), "1");

	EXPECT_TRUE(has_finished);
	EXPECT_EQ(captures, after);
	result = reader_json(reader_wait(reader));
	EXPECT_ALL_RIGHT(result);
	EXPECT_TRUE(text_matches(json_text(result, "remarks"), "mount table could not be read"));
}

TEST_HARNESS_MAIN
