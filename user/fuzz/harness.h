/* SPDX-License-Identifier: GPL-2.0 */
/* What the libFuzzer targets share: running code that may exit, and judging what it printed. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "util/util.h"

/* libFuzzer keeps the input of a run that aborts. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))

struct input {
	const char *bytes; /* with a null byte after them */
	size_t size;
	const char *path; /* of a file that holds them */
};

/* The text lasts until the next run. */
struct outcome {
	int status;
	const char *output;
};

/* Each target defines this. */
void fuzz_one(const char *bytes, size_t size);

/*
 * Runs @code on the bytes, until it returns or exits. It must give a reason if it fails, and must
 * print no control character but tabs and line ends.
 */
struct outcome fuzz_run(void (*code)(const struct input *input), const char *bytes, size_t size);
/* Likewise the reader, with the words of @line. Each word FILE is a file with the bytes. */
struct outcome fuzz_command(const char *line, const char *bytes, size_t size);

/* For a mutator: puts @text in place of the bytes from @start up to @end. Returns the new size. */
size_t fuzz_replace(u8 *bytes, size_t size, size_t start, size_t end, const char *text);

__noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* From the linker and from libFuzzer, neither of which has a header for C. */
__noreturn void __real_exit(int status);
size_t LLVMFuzzerMutate(u8 *bytes, size_t size, size_t max_size);

#endif /* FUZZ_HARNESS_H */
