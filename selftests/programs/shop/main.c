// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

#include "shop.h"

#define STACK_SIZE (64 << 10)

pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

pid_t own_tid(void)
{
	return syscall(SYS_gettid);
}

void *shared_page(void)
{
	void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	REQUIRE(page != MAP_FAILED);
	return page;
}

struct start {
	const char *name;
	void *(*body)(void *argument);
	void *argument;
};

static void *run_thread(void *argument)
{
	const struct start *start = argument;

	prctl(PR_SET_NAME, start->name);
	return start->body(start->argument);
}

pthread_t start_thread(const char *name, void *(*body)(void *), void *argument)
{
	struct start *start = malloc(sizeof(*start));
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE + PTHREAD_STACK_MIN);
	pthread_attr_setguardsize(&attributes, 0);
	*start = (struct start){ name, body, argument };
	REQUIRE(!pthread_create(&thread, &attributes, run_thread, start));
	return thread;
}

pid_t start_process(const char *name, void *(*body)(void *), void *argument)
{
	pid_t child = fork();

	REQUIRE(child >= 0);
	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, name);
	body(argument);
	_exit(0);
}

static bool file_has(pid_t tid, const char *name, const char *part)
{
	char text[128];

	return strstr(read_task_file(tid, name, text, sizeof(text)), part);
}

/* A task's state changes before it leaves its CPU, and its call is shown only after. */
void await_sleep(pid_t tid)
{
	WAIT_UNTIL(file_has(tid, "stat", ") S ") && !file_has(tid, "syscall", "running"));
}

void tell(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	REQUIRE(puts("") >= 0 && !fflush(stdout));
}

/* So "shop SCENE </dev/null" plays at once. */
void await_cue(void)
{
	char line;

	tell("ready");
	REQUIRE(read(STDIN_FILENO, &line, 1) >= 0);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(const char *word);
	} scenes[] = {
		{ "duel", play_duel },	      { "rush", play_rush },
		{ "turns", play_turns },      { "arena", play_arena },
		{ "buffers", play_buffers },  { "idlers", play_idlers },
		{ "among", play_duel_among }, { "deadlock", play_deadlock },
		{ "chain", play_chain },      { "damage", play_damage },
		{ "faults", play_faults },    { "clocked", play_clocked_duel },
	};

	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play(argv[2]);
			return 0;
		}
	}
	fprintf(stderr, "usage: %s SCENE [WORD]\n", argv[0]);
	return 2;
}
