// SPDX-License-Identifier: GPL-2.0
/*
 * A sample of a user stack, through the unwinder and its reports to the reader. Each line of the
 * input is a letter and up to three values; see obey(). A value is a number, or "symbol+number" in
 * the specimen or the C library, so that an input means the same on any machine.
 */
#include <ctype.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "fuzz/harness.h"
#include "model/stable.h"
#include "tests/specimen.h"
#include "tests/unwinding.h"
#include "util/transient.h"

#define MAX_VALUES 3
#define FILE_SPACING (1ULL << 32)
#define USUAL_SP 0x7000

enum {
	SPECIMEN,
	LIBC,
	NO_PROGRAM,
	DAMAGED,
	NR_FILES
};

/* The first two are also loaded here, for their symbols. */
static struct lockstat_mapping files[NR_FILES];
static void *libraries[NO_PROGRAM];
static char *specimen;
static size_t specimen_size;

static struct lockstat_sample sample;
static u8 stack[LOCKSTAT_SAMPLE_STACK];
static bool is_damaged;

static void add_file(int index, int fd)
{
	u64 start = (index + 1) * FILE_SPACING;

	REQUIRE(fd >= 0);
	files[index] = (struct lockstat_mapping){ start, start + FILE_SPACING, 0, start, fd, 0 };
}

static void add_library(int index, const char *name, const char *symbol)
{
	Dl_info found;

	libraries[index] = dlopen(name, RTLD_NOW);
	REQUIRE(libraries[index] && dladdr(dlsym(libraries[index], symbol), &found));
	add_file(index, open(found.dli_fname, O_RDONLY));
}

static void open_files(void)
{
	add_library(SPECIMEN, SPECIMENS "whole", "enter");
	add_library(LIBC, "libc.so.6", "abort");
	add_file(NO_PROGRAM, open("Makefile", O_RDONLY));
	add_file(DAMAGED, memfd_create("damaged", 0));
	specimen_size = lseek(files[SPECIMEN].fd, 0, SEEK_END);
	specimen = mmap(NULL, specimen_size, PROT_READ, MAP_PRIVATE, files[SPECIMEN].fd, 0);
}

static u64 value_of(char *word)
{
	const char *name = strsep(&word, "+");
	Dl_info found;

	if (!word)
		return strtoull(name, NULL, 0);
	for (size_t i = ARRAY_SIZE(libraries); i-- > 0;) {
		char *address = dlsym(libraries[i], name);

		if (address && dladdr(address, &found))
			return files[i].start + (address - (char *)found.dli_fbase) +
			       strtoull(word, NULL, 0);
	}
	return 0;
}

static void push(const void *bytes, size_t size)
{
	size = min_u64(size, sizeof(stack) - sample.stack_length);
	memcpy(stack + sample.stack_length, bytes, size);
	sample.stack_length += size;
}

static void map(u64 file, u64 start, u64 offset)
{
	struct lockstat_mapping mapping = files[file % DAMAGED];

	mapping.start = start;
	mapping.end = start + FILE_SPACING;
	mapping.offset = offset;
	mapping.fd = file % NR_FILES == DAMAGED ? -1 : mapping.fd;
	if (sample.nr_mappings < LOCKSTAT_SAMPLE_MAPPINGS)
		sample.mappings[sample.nr_mappings++] = mapping;
}

/* A copy takes the specimen's place. A negative @offset counts from its end. */
static void damage(u64 offset, u64 value, u64 size)
{
	static struct timespec times[2];
	int fd = files[DAMAGED].fd;

	if (!is_damaged)
		REQUIRE(pwrite(fd, specimen, specimen_size, 0) > 0);
	is_damaged = true;
	offset = (offset + specimen_size) % specimen_size;
	REQUIRE(pwrite(fd, &value, min_u64(size % 9, specimen_size - offset), offset) >= 0);
	/* The unwinder knows a file's contents by its time. */
	times[1].tv_sec++;
	futimens(fd, times);
	sample.mappings[SPECIMEN].fd = fd;
	sample.mappings[SPECIMEN].file = files[DAMAGED].file;
}

/* Its texts are between spaces. */
static void forge_report(char *text)
{
	size_t size = strlen(text);

	for (char *at = text; strsep(&at, " ");)
		;
	tell_reader(text, size);
}

static void obey(char letter, char *rest)
{
	u64 values[MAX_VALUES] = {};

	if (letter == 'b')
		push(rest, strlen(rest));
	if (letter == 'R')
		forge_report(rest);
	for (size_t i = 0; i < MAX_VALUES && rest; i++)
		values[i] = value_of(strsep(&rest, " "));

	switch (letter) {
	case 'i':
		sample.ip = values[0];
		sample.occasion = values[1] % (LOCKSTAT_AT_USER_RELEASE + 1);
		break;
	case 's':
		sample.sp = sample.registers[STACK_POINTER] = values[0];
		break;
	case 'r':
		sample.registers[values[0] % LOCKSTAT_SAMPLE_REGISTERS] = values[1];
		break;
	case 'n':
		sample.nr_registers = values[0];
		sample.nr_mappings = min_u64(sample.nr_mappings, values[1]);
		break;
	case 'w':
		for (size_t i = 0; i < min_u64(values[1] ?: 1, sizeof(stack) / sizeof(u64)); i++)
			push(&values[0], sizeof(u64));
		break;
	case 'f':
		sample.futex = values[0];
		sample.futex_operation = values[1];
		sample.futex_value = values[2];
		break;
	case 'm':
		map(values[0], values[1], values[2]);
		break;
	case 'd':
		damage(values[0], values[1], values[2]);
		break;
	case 'u':
		reader.unwinder.types = values[0];
		reader.unwinder.depth = 1 + values[1] % LOCKSTAT_MAX_FRAMES;
		reader.unwinder.with_lines = values[2];
	}
}

/* As the header describes it. */
static void check_verdict(const struct lockstat_verdict *verdict)
{
	REQUIRE(verdict->id == STACK_ID && verdict->nr_returns <= LOCKSTAT_MAX_RETURNS);
	if (sample.occasion == LOCKSTAT_AT_FUTEX_WAIT)
		REQUIRE(USER_TYPES & BIT(verdict->type) &&
			verdict->type != LOCKSTAT_TYPE_FILE_LOCK);
	else
		REQUIRE(!verdict->type && !verdict->flags);
	REQUIRE(!(verdict->futex_offset % 4));
	REQUIRE(!verdict->owner_offset || verdict->owner_offset == 8 ||
		verdict->owner_offset == 12 || verdict->owner_offset == 16);
	for (size_t i = 0; i < verdict->nr_returns; i++) {
		size_t offset = verdict->offsets[i];

		REQUIRE(!(offset % sizeof(u64)) && offset + sizeof(u64) <= sample.stack_length);
		REQUIRE(!memcmp(stack + offset, &verdict->returns[i], sizeof(u64)));
		REQUIRE(!i || offset > verdict->offsets[i - 1]);
	}
}

static void use_stack(const struct user_stack *told)
{
	struct word_list remarks = {};

	for (size_t i = 0; told && i < told->stack.depth; i++)
		short_function(told->stack.frames[i].symbol);
	if (told)
		user_variable(&reader, told, sample.futex);
	user_stacks_remark(&reader, &remarks);
	free(remarks.words);
}

static void unwind(char *lines)
{
	struct lockstat_verdict verdict;
	char *copy;

	for_each_line(line, lines) {
		if (line[0] && line[1])
			obey(line[0], line + 2);
	}
	use_stack(told_stack());

	/* So that a read past its end is noticed. */
	copy = memcpy(must(malloc(sample.stack_length)), stack, sample.stack_length);
	verdict = unwind_sample(&reader.unwinder, &sample, copy);
	free(copy);
	check_verdict(&verdict);
	if (sample.nr_mappings)
		REQUIRE(told_stack() && told_stack()->type == verdict.type &&
			told_stack()->stack.depth <= reader.unwinder.depth);
	use_stack(told_stack());
}

void fuzz_one(const char *bytes, size_t size)
{
	if (!specimen)
		open_files();
	restart_reader();
	transients_sweep();
	is_damaged = false;
	sample = (struct lockstat_sample){
		.id = STACK_ID,
		.sp = USUAL_SP,
		.registers[STACK_POINTER] = USUAL_SP,
		.nr_registers = NR_REGISTERS,
		.nr_mappings = 2,
		.mappings = { files[SPECIMEN], files[LIBC] },
	};
	unwind(strndupa(bytes, size));
}

/* A change of bytes seldom gives a very different number, so every other one puts in any number. */
size_t LLVMFuzzerCustomMutator(u8 *bytes, size_t size, size_t max_size, unsigned int seed)
{
	size_t start = rand_r(&seed) % (size + 1), end, length;
	int bits = 1 + rand_r(&seed) % 16;
	char number[16];

	length = sprintf(number, "%s%d", rand_r(&seed) % 8 ? "" : "-", rand_r(&seed) % (1 << bits));
	while (start < size && !isdigit(bytes[start]))
		start++;
	for (end = start; end < size && isdigit(bytes[end]); end++)
		;
	if (rand_r(&seed) % 2 || start == size || size - (end - start) + length > max_size)
		return LLVMFuzzerMutate(bytes, size, max_size);
	return fuzz_replace(bytes, size, start, end, number);
}
