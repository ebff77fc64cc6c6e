// SPDX-License-Identifier: GPL-2.0
/* top, in tmux, with real keys and known waits. */
#include <fcntl.h>
#include <regex.h>
#include <signal.h>
#include <termios.h>

#include "lib/accuracy.h"
#include "lib/frozen.h"
#include "lib/links.h"
#include "lib/scene.h"
#include "lib/tenant.h"
#include "lib/text.h"

#define PATIENCE_SECONDS 120
#define CYAN "36m"

static char socket_path[64];

/* Returns what tmux printed. */
__printf(1, 2) static char *tmux(const char *format, ...)
{
	char *command, *output = NULL;
	size_t size;
	FILE *pipe;

	REQUIRE(asprintf(&command, "SHELL=/bin/sh tmux -f /dev/null -S %s %s", socket_path,
			 FORMATTED(format)) > 0);
	pipe = popen(command, "re");
	REQUIRE(pipe);
	if (getdelim(&output, &size, '\0', pipe) < 0)
		output = "";
	pclose(pipe);
	return output;
}

/* Waits until the screen matches @pattern, and returns it. */
static char *await(const char *pattern)
{
	time_t limit = time(NULL) + PATIENCE_SECONDS;
	regex_t compiled;
	char *screen;

	REQUIRE(!regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB));
	do {
		screen = tmux("capture-pane -p");
	} while (regexec(&compiled, screen, 0, NULL, 0) && time(NULL) < limit && !usleep(50000));
	REQUIRE(text_matches(screen, "%s", pattern));
	return screen;
}

static char *press(const char *keys, const char *pattern)
{
	tmux("send-keys %s", keys);
	return await(pattern);
}

/* The shell around top says how it ended, and whether the terminal's modes are as before. */
static void start_top(const char *environment, const char *options)
{
	tmux("new-session -d -x 100 -y 40 'trap : INT; ulimit -c 0; echo before; modes=$(stty -g); "
	     "%s ../user/lockstat-read top -d 280 -I 0.2 %s; status=$?; "
	     "[ $modes = $(stty -g) ] && echo restored with $status; exec cat'",
	     environment, options);
	await("waits/s +waited/s");
}

static pid_t top_pid(void)
{
	char *command;
	FILE *pipe;
	pid_t pid;

	REQUIRE(asprintf(&command, "pgrep -P %s", tmux("display -p '#{pane_pid}'")) > 0);
	pipe = popen(command, "re");
	REQUIRE(pipe && fscanf(pipe, "%d", &pid) == 1);
	pclose(pipe);
	return pid;
}

static void expect_restored(int status)
{
	char pattern[64];

	snprintf(pattern, sizeof(pattern), "\\`before\n(.*\n)?.*restored with %d$", status);
	await(pattern);
	REQUIRE(text_matches(tmux("display -p '#{alternate_on} #{cursor_flag}'"), "^0 1$"));
}

FIXTURE(top)
{
	struct scene scene;
	struct links links;
	struct frozen frozen;
};

FIXTURE_SETUP(top)
{
	snprintf(socket_path, sizeof(socket_path), "/tmp/lockstat-top-%d", getpid());
	scene_start(&self->scene);
}

static void end_server(void)
{
	tmux("kill-server");
	unlink(socket_path);
	strcat(socket_path, "+");
}

FIXTURE_TEARDOWN(top)
{
	end_server();
	scene_stop(&self->scene);
	links_end(&self->links);
	frozen_end(&self->frozen);
}

/* Returns whether the second module came to lie where the first was. */
static bool change_tenants_under_top(void)
{
	struct place first;

	start_top("", "-l -Y semaphore");
	press("a", "^by lock, sorted by total wait, all ");
	first = tenant_stay("first_tenant", "", 1);
	await("first_lock");
	module_unload("first_tenant");
	if (same_place(first, tenant_stay("other_tenant", "", 1)))
		return true;
	end_server();
	module_unload("other_tenant");
	return false;
}

TEST_F(top, a_row_keeps_its_name_when_its_address_changes_hands)
{
	UNTIL_IN_SAME_PLACE(change_tenants_under_top());
	EXPECT_TRUE(
		text_matches(await("other_lock"),
			     " ([0-9a-f]{16}) +(first|other)_lock.*\n.* \\1 +(first|other)_lock"));
	module_unload("other_tenant");
}

TEST_F(top, only_a_view_with_too_many_keys_is_folded)
{
	start_top("", "-l -Y semaphore -M 16");
	press("a", "^by lock, sorted by total wait, all ");
	ASSERT_EQ(0, known_time_out_distinct(100));
	await("^the table was full, at 16 rows by lock\n.* -M 100 would hold them all$");
	EXPECT_EQ(NULL, strstr(press("c", "^by caller(.*\n)+.* " KNOWN_TIMEOUT_CALLER), "(other)"));
}

TEST_F(top, keys_change_the_view)
{
	start_top("", self->scene.only);
	press("a", "^by caller, sorted by total wait, all ");
	scene_play(&self->scene);
	await("semaphore +known_take_semaphore");

	EXPECT_TRUE(text_matches(press("t S", "sorted by contended(.*\n)+.* bob\n.* alice$"),
				 "^by thread"));
	press("o",
	      "^by owner(.*\n)+.* blame/s +max hold .*\n.* bob-holder\n.* alice-holder( .*)?$");
	press("m", "^by comm(.*\n)+.* comm\n.*s +bob\n.*s +alice$");
	press("O",
	      "^by owner-comm(.*\n)+.* max hold +owner\n.* bob-holder\n.* alice-holder( .*)?$");
	press("G", "^by owner-cgroup(.*\n)+.* owner cgroup\n.*s +/( .*)?$");
	press("n", "^by name(.*\n)+.*s +known_rt_mutex \\(rt-mutex\\)\n.*s +known_semaphore ");
	press("b", "^by object(.*\n)+.*s +\\(no object\\)$");
	press("l", "known_rt_mutex \\(rt-mutex\\)\n.*known_semaphore \\(semaphore\\)$");

	press("Enter", "^5 waits since the start\n.*\\|#+ *\\|(.*\n)+.* known_take_rt_mutex.*\n"
		       ".* owner\n.* bob-holder\n.* alice-holder$");
	press("Left Down Enter", "^2 waits since the start(.*\n)+.* known_take_semaphore");

	EXPECT_FALSE(strstr(press("/ S E M x BSpace Enter", "only SEM$(.*\n)+.*known_semaphore"),
			    "known_rt_mutex"));
	press("Escape", "known_rt_mutex");
	press("a", ": 0.0 waits/s.*\n.*, last ");
	press("?", "hold the screen still");
	tmux("send-keys q");
	expect_restored(0);
}

TEST_F(top, owners_are_blamed_as_a_wait_accrues)
{
	start_top("", self->scene.only);
	press("o", "^by owner, sorted by blame, ");
	ASSERT_EQ(0, known_begin(&self->scene.bob, KNOWN_RT_MUTEX));
	await("^ +0.0( +(9[0-9.]+ ms|1.0[0-9] s )){2} +- +[0-9]+ +bob-holder$");
	ASSERT_EQ(0, known_end(&self->scene.bob));
	press("a", ", all ");
	ASSERT_EQ(0, known_run(&self->scene.alice, KNOWN_SEMAPHORE, 1));
	await(" alice-holder +released by this task$");
	press("l", "^by lock, sorted by total wait, ");
}

TEST_F(top, open_waits_are_shown)
{
	start_top("", self->scene.only);
	ASSERT_EQ(0, known_begin(&self->scene.bob, KNOWN_RT_MUTEX));
	await(" 1 open, 0 lost(.*\n)+.* bob\\[[0-9]+] behind bob-holder\\[[0-9]+] for known_rt_mutex");
	ASSERT_EQ(0, known_end(&self->scene.bob));
	await(" 0 open");
}

/* Three tasks that wait all the time make 3 s a second. A slow frame can shift some to the next. */
TEST_F(top, frozen_filesystem_shows_in_the_rates)
{
	char options[32];

	if (frozen_obstacle())
		SKIP(return, "%s", frozen_obstacle());
	frozen_start(&self->frozen);
	frozen_freeze(&self->frozen);
	snprintf(options, sizeof(options), "-t -Y %s", FROZEN_TYPE);
	start_top("", options);
	EXPECT_TRUE(text_matches(
		await("waited/s (2\\.9|3\\.0)[0-9] s , 3 open.*\n.*\nstuck: 3 tasks on "),
		"^stuck: 3 tasks on .*%s", FROZEN_TYPE));
	await("^ +0.0 +(9[0-9.]+ ms|1.0[0-9] s ) .* " FROZEN_WRITER_NAME "$");
	press("b", "^ +0.0 +(2\\.9|3\\.0)[0-9] s .* /mnt/root$");
}

TEST_F(top, foot_keeps_the_root_of_a_chain)
{
	struct links *links = &self->links;
	pid_t root, middle;

	/* The middle one comes to wait last, when somebody has the lock that it wants. */
	middle = links_add(links, "middle",
			   (struct known_link){ KNOWN_LINK_MUTEX, KNOWN_LINK_RWSEM });
	for (int i = 1; i <= 3; i++) {
		pid_t victim = links_add(links, "victim",
					 (struct known_link){ KNOWN_LINK_NONE, KNOWN_LINK_MUTEX });

		links_await_steps(links, i);
		links_await_sleep(victim);
	}
	root = links_add(links, "root", (struct known_link){ KNOWN_LINK_RWSEM, KNOWN_LINK_NONE });
	start_top("", "");
	EXPECT_TRUE(text_matches(
		await("the root"),
		"victim.*\n.*victim.*\n.* middle\\[%d] behind root\\[%d], the root, for", middle,
		root));
}

TEST_F(top, follows_a_resize_and_keeps_names_text)
{
	struct known hostile = { .waiter_name = "a\033[2J\n\xff" };

	start_top("", "-t -Y semaphore");
	press("a", ", all ");
	ASSERT_EQ(0, known_start(&hostile) ?: known_run(&hostile, KNOWN_SEMAPHORE, 1));
	known_stop(&hostile);
	await(" a\\\\x1b\\[2J\\\\x0a\\\\xff$");

	tmux("resize-window -x 18 -y 4");
	await("\\`(.*\n){3}c caller  l lock$");
	tmux("resize-window -x 1 -y 1");
	tmux("resize-window -x 120 -y 50");
	await("\\`(.*\n){49}c caller.* q quit$");
}

TEST_F(top, honours_no_color)
{
	start_top("NO_COLOR=", "");
	EXPECT_TRUE(strstr(tmux("capture-pane -p -e"), CYAN));
	end_server();
	start_top("NO_COLOR=1", "");
	EXPECT_FALSE(strstr(tmux("capture-pane -p -e"), CYAN));
}

TEST_F(top, restores_the_terminal_on_any_exit)
{
	static const int endings[][2] = { { SIGTERM, 0 }, { SIGSEGV, 128 + SIGSEGV } };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		start_top("", "");
		ASSERT_EQ(0, kill(top_pid(), endings[i][0]));
		expect_restored(endings[i][1]);
		end_server();
	}
	start_top("", "");
	tmux("send-keys C-c");
	expect_restored(0);
}

TEST(needs_a_terminal)
{
	struct reader *reader = reader_run("top");

	EXPECT_EQ(2, reader->status);
	EXPECT_TRUE(text_matches(reader->err, "needs a terminal"));
}

static int frozen;

static void use_frozen_terminal(void)
{
	dup2(frozen, STDIN_FILENO);
	dup2(frozen, STDOUT_FILENO);
	setenv("TERM", "vt100", 1);
}

/* As after Ctrl-S, or when the ssh connection hangs. */
TEST(frozen_terminal_does_not_keep_top)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	struct reader *timed, *signalled;

	module_load("lockstat", "");
	ASSERT_EQ(0, unlockpt(master));
	frozen = open(ptsname(master), O_RDWR | O_NOCTTY | O_CLOEXEC);
	ASSERT_EQ(0, tcflow(frozen, TCOOFF));
	reader_prepare = use_frozen_terminal;
	signalled = reader_start("top");
	ASSERT_EQ(0, kill(signalled->pid, SIGTERM));
	ASSERT_TRUE(EVENTUALLY(reader_has_exited(signalled)));
	EXPECT_EQ(EXIT_FAILURE, reader_wait(signalled)->status);
	timed = reader_spawn("top -d 0.1");
	ASSERT_TRUE(EVENTUALLY(reader_has_exited(timed)));
	EXPECT_EQ(EXIT_FAILURE, reader_wait(timed)->status);
}

TEST_HARNESS_MAIN
