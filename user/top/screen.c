// SPDX-License-Identifier: GPL-2.0
#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <termios.h>
#include <unistd.h>

#include "top/screen.h"
#include "util/text.h"

#define ESCAPE_DELAY_MS 50
#define FROZEN_SECONDS 2

static const struct {
	attr_t attributes;
	short colour; /* -1 for the terminal's own */
} styles[] = {
	[STYLE_PLAIN] = { A_NORMAL, -1 },	   [STYLE_TITLE] = { A_BOLD, -1 },
	[STYLE_HEADING] = { A_BOLD, COLOR_CYAN },  [STYLE_SELECTED] = { A_REVERSE, -1 },
	[STYLE_WARNING] = { A_NORMAL, COLOR_RED },
};

static bool coloured;
static int resize_fd, next_line;
static struct termios shell_modes;
static volatile u64 deadline_ns;

/* ncurses retries a write for ever, so only a handler can get away from a frozen terminal. */
static void leave_if_over(int signal)
{
	sigset_t pending;

	(void)signal;
	sigpending(&pending);
	if (monotonic_ns() < deadline_ns && !sigismember(&pending, SIGTERM) &&
	    !sigismember(&pending, SIGINT) && !sigismember(&pending, SIGHUP))
		return;
	tcsetattr(STDOUT_FILENO, TCSANOW, &shell_modes);
	_exit(EXIT_FAILURE);
}

static void write_to_terminal(int (*write_out)(void))
{
	const struct sigaction action = { .sa_handler = leave_if_over, .sa_flags = SA_RESTART };
	const struct timeval patience = { .tv_sec = FROZEN_SECONDS };
	struct sigaction previous;

	sigaction(SIGALRM, &action, &previous);
	setitimer(ITIMER_REAL, &(struct itimerval){ patience, patience }, NULL);
	write_out();
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
	sigaction(SIGALRM, &previous, NULL);
}

void screen_close(void)
{
	u64 end_ns = deadline_ns;

	/* The signal that ended the run is no longer pending. */
	deadline_ns = 0;
	if (!isendwin())
		write_to_terminal(endwin);
	deadline_ns = end_ns;
}

static void close_and_die(int signal)
{
	screen_close();
	raise(signal);
}

/* Those that end a run are blocked, and ncurses looks after SIGTSTP. */
static void catch_fatal_signals(void)
{
	const struct sigaction action = { .sa_handler = close_and_die, .sa_flags = SA_RESETHAND };
	static const int signals[] = { SIGQUIT, SIGILL,	 SIGABRT, SIGBUS,  SIGFPE, SIGSEGV,
				       SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &action, NULL);
}

static void choose_colours(void)
{
	const char *no_colour = getenv("NO_COLOR");

	coloured = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
		   use_default_colors() == OK;
	for (size_t style = 1; coloured && style < ARRAY_SIZE(styles); style++)
		init_pair(style, styles[style].colour, -1);
}

static int open_terminal(void)
{
	return newterm(NULL, stdout, stdin) ? OK : ERR;
}

static int set_modes(void)
{
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	choose_colours();
	return OK;
}

int screen_open(u64 end_ns)
{
	sigset_t resize;

	sigemptyset(&resize);
	sigaddset(&resize, SIGWINCH);
	sigprocmask(SIG_BLOCK, &resize, NULL);
	resize_fd = signalfd(-1, &resize, SFD_CLOEXEC | SFD_NONBLOCK);
	if (resize_fd < 0)
		die("cannot wait for signals: %s", strerror(errno));

	deadline_ns = end_ns;
	tcgetattr(STDOUT_FILENO, &shell_modes);
	setlocale(LC_CTYPE, "");
	write_to_terminal(open_terminal);
	if (!stdscr)
		die("cannot use a terminal of the type '%s'; check TERM", getenv("TERM") ?: "");
	before_message = screen_close;
	atexit(screen_close);
	catch_fatal_signals();

	write_to_terminal(set_modes);
	return resize_fd;
}

void screen_resize(void)
{
	struct signalfd_siginfo info;
	struct winsize window;

	if (read(resize_fd, &info, sizeof(info)) > 0 && !ioctl(STDOUT_FILENO, TIOCGWINSZ, &window))
		resizeterm(window.ws_row, window.ws_col);
}

int screen_read_key(void)
{
	static const int keys[][2] = {
		{ ERR, PRESS_NONE },
		{ KEY_ENTER, PRESS_ENTER },
		{ KEY_RIGHT, PRESS_ENTER },
		{ KEY_LEFT, PRESS_ESCAPE },
		{ KEY_BACKSPACE, PRESS_ERASE },
		{ '\b', PRESS_ERASE },
		{ 0x7f, PRESS_ERASE },
		{ KEY_UP, PRESS_UP },
		{ KEY_DOWN, PRESS_DOWN },
		{ KEY_PPAGE, PRESS_PAGE_UP },
		{ KEY_NPAGE, PRESS_PAGE_DOWN },
		{ KEY_HOME, PRESS_HOME },
		{ KEY_END, PRESS_END },
	};
	int key = getch();

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (key == keys[i][0])
			return keys[i][1];
	}
	return key < PRESS_ERASE ? key : PRESS_OTHER;
}

void screen_begin(void)
{
	erase();
	next_line = 0;
}

static void put_line(int line, enum style style, const char *text)
{
	char *escaped = text_for_terminal(text);

	text_truncate(escaped, COLS);
	mvaddstr(line, 0, escaped);
	mvchgat(line, 0, -1, styles[style].attributes, coloured ? style : 0, NULL);
	free(escaped);
}

size_t screen_columns(void)
{
	return COLS;
}

size_t screen_lines_left(void)
{
	return next_line < LINES ? LINES - 1 - next_line : 0;
}

void screen_line(enum style style, const char *format, ...)
{
	char *text;

	if (!screen_lines_left())
		return;
	text = FORMAT_REST(format);
	put_line(next_line++, style, text);
	free(text);
}

void screen_end(const char *footer)
{
	put_line(LINES - 1, STYLE_HEADING, footer);
	write_to_terminal(refresh);
}
