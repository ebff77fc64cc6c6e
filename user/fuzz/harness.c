// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "fuzz/harness.h"

#define MAX_WORDS 16

/* A standard stream, led into memory for the length of a run. */
struct diversion {
	FILE **stream;
	FILE *original;
	char *text;
	size_t size;
};

static struct diversion output = { .stream = &stdout }, messages = { .stream = &stderr };
static const char *command_line;
static jmp_buf run_end;
static bool in_run;
static int exit_status;

/* The linker's --wrap=exit sends every call of exit() here, libFuzzer's too. */
__noreturn void __wrap_exit(int status)
{
	if (!in_run)
		__real_exit(status);
	exit_status = status;
	longjmp(run_end, 1);
}

/* Code that exits leaves what it was building, and that is no leak. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0:quarantine_size_mb=16";
}

void fuzz_fail(const char *condition, const char *file, int line)
{
	dprintf(STDERR_FILENO, "%s:%d: %s does not hold\nlast command: %s\n%s", file, line,
		condition, command_line ?: "none", messages.text ?: "");
	abort();
}

static void divert(struct diversion *diversion)
{
	free(diversion->text);
	diversion->text = NULL;
	diversion->original = *diversion->stream;
	*diversion->stream = must(open_memstream(&diversion->text, &diversion->size));
}

/* Feedback from this loop would only slow it down. */
__attribute__((no_sanitize("coverage"))) static bool is_plain(const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (iscntrl((u8)text[i]) && text[i] != '\t' && text[i] != '\n')
			return false;
	}
	return true;
}

static void restore(struct diversion *diversion)
{
	fclose(*diversion->stream);
	*diversion->stream = diversion->original;
	REQUIRE(is_plain(diversion->text, diversion->size));
}

static void run_until_exit(void (*code)(const struct input *input), const struct input *input)
{
	int first_free = dup(STDERR_FILENO);

	close(first_free);
	exit_status = EXIT_SUCCESS;
	in_run = true;
	if (!setjmp(run_end))
		code(input);
	in_run = false;
	/* The file that the code was reading when it exited, if any. */
	close(first_free);
}

struct outcome fuzz_run(void (*code)(const struct input *input), const char *bytes, size_t size)
{
	int fd = memfd_create("input", 0);
	char *copy = memcpy(zalloc(size + 1), bytes, size);
	char *path = format_string("/proc/self/fd/%d", fd);

	REQUIRE(write(fd, bytes, size) == (ssize_t)size);
	divert(&output);
	divert(&messages);
	run_until_exit(code, &(struct input){ copy, size, path });
	restore(&messages);
	restore(&output);
	close(fd);
	free(path);
	free(copy);

	REQUIRE(exit_status == EXIT_SUCCESS || messages.size);
	return (struct outcome){ exit_status, output.text };
}

static void run_command(const struct input *input)
{
	char *words = strdupa(command_line), *argv[MAX_WORDS + 1] = { PROGRAM }, *word;
	int argc = 1;

	while ((word = strsep(&words, " ")))
		argv[argc++] = strcmp(word, "FILE") != 0 ? word : (char *)input->path;
	exit(commands_run(argc, argv));
}

struct outcome fuzz_command(const char *line, const char *bytes, size_t size)
{
	command_line = line;
	return fuzz_run(run_command, bytes, size);
}

size_t fuzz_replace(u8 *bytes, size_t size, size_t start, size_t end, const char *text)
{
	size_t length = strlen(text);

	memmove(bytes + start + length, bytes + end, size - end);
	memcpy(bytes + start, text, length);
	return size - (end - start) + length;
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	fuzz_one((const char *)bytes, size);
	return 0;
}
