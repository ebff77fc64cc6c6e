// SPDX-License-Identifier: GPL-2.0
/* From a sample of this process's own stack, through the unwinder's reports, to the reader's frames. */
#include <dlfcn.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/stat.h>
#include <ucontext.h>

#include "tests/helpers.h"
#include "tests/specimen.h"
#include "tests/unwinding.h"
#include "unwind/debug_file.h"
#include "unwind/demangle.h"
#include "unwind/image.h"

/* Of the frames, innermost first. */
enum {
	VISITOR,
	METHOD,
	HIDDEN,
	ENTER,
	CALLER
};

static struct lockstat_sample sample;
static struct lockstat_verdict verdict;
static u64 words[LOCKSTAT_SAMPLE_STACK / sizeof(u64)];
static struct visit visit;
static const char *specimens, *scratch;
static void *library;

FIXTURE(own)
{
	const char *scratch;
};

FIXTURE_SETUP(own)
{
	specimens = must(realpath(SPECIMENS, NULL));
	self->scratch = enter_scratch();
	scratch = must(realpath(".", NULL));
	restart_reader();
	elf_version(EV_CURRENT);
}

FIXTURE_TEARDOWN(own)
{
	remove_scratch(self->scratch);
}

static void put_specimen(const char *specimen, const char *path)
{
	if (system(intern_format("install -D '%s/%s' '%s'", specimens, specimen, path)))
		abort();
}

__attribute__((no_sanitize_address)) static int take_sample(struct visit *unused)
{
	static ucontext_t context;
	const greg_t *registers = context.uc_mcontext.gregs;

	getcontext(&context);
	sample.ip = registers[REG_RIP];
	sample.sp = sample.registers[STACK_POINTER] = registers[REG_RSP];
	sample.registers[FRAME_POINTER] = registers[REG_RBP];
	sample.stack_length =
		pread(open("/proc/self/mem", O_RDONLY), words, sizeof(words), sample.sp);
	return 0;
}

static void add_mappings(void)
{
	for_each_line(line, read_whole("/proc/self/maps")) {
		struct lockstat_mapping mapping = {};
		char rights[5], path[PATH_MAX];

		if (sscanf(line, "%llx-%llx %4s %llx %*s %llu %s", &mapping.start, &mapping.end,
			   rights, &mapping.offset, &mapping.file, path) != 6 ||
		    rights[2] != 'x' || !(strstr(path, "/unwind_test") || strstr(path, scratch)))
			continue;
		mapping.fd = open(path, O_PATH);
		sample.mappings[sample.nr_mappings++] = mapping;
	}
}

/* The specimen becomes the file "library". */
static __attribute__((noinline)) void sample_in(const char *specimen)
{
	put_specimen(specimen, "library");
	library = must(dlopen("./library", RTLD_NOW));
	sample = (struct lockstat_sample){ .id = STACK_ID, .nr_registers = NR_REGISTERS };
	visit = (struct visit){ take_sample, .array_size = 40 };
	((typeof(&enter))dlsym(library, "enter"))(&visit);
	add_mappings();
}

static struct stack unwound(void)
{
	verdict = unwind_sample(&reader.unwinder, &sample, words);
	return told_stack()->stack;
}

/* As "function" or "function at file:line", for frame @index of the library. */
static const char *frame_text(struct stack stack, size_t index)
{
	const struct frame *frame = &stack.frames[index];
	const char *function;

	if (index >= stack.depth)
		return "(no frame)";
	function = intern_format("%.*s", (int)strcspn(frame->symbol, "+"), frame->symbol);
	if (!frame->location->file)
		return function;
	return intern_format("%s at %s:%llu", function, basename(frame->location->file),
			     frame->location->line);
}

static const char *in_specimen(const char *function, int line)
{
	return intern_format("%s at specimen.c:%d", function, line);
}

static const char *hidden_with_its_line(void)
{
	return in_specimen("hidden", visit.hidden_line);
}

static u64 *copy_of(const void *address)
{
	return &words[((uintptr_t)address - sample.sp) / sizeof(u64)];
}

TEST_F(own, frames_have_their_functions_files_and_lines)
{
	struct stack stack;
	Dl_info enter;

	sample_in("whole");
	stack = unwound();
	EXPECT_HOLDS(frame_text(stack, VISITOR), "take_sample");
	EXPECT_STREQ(in_specimen(METHOD_NAME, visit.method_line), frame_text(stack, METHOD));
	EXPECT_STREQ(hidden_with_its_line(), frame_text(stack, HIDDEN));
	EXPECT_STREQ(in_specimen("enter", visit.enter_line), frame_text(stack, ENTER));
	EXPECT_HOLDS(frame_text(stack, CALLER), "sample_in");
	ASSERT_LT(CALLER, stack.depth);
	EXPECT_STREQ(intern_format("%s/library", scratch), stack.frames[ENTER].location->object);

	ASSERT_NE(0, dladdr(dlsym(library, "enter"), &enter));
	EXPECT_STREQ(intern_format("enter+0x%llx", stack.frames[ENTER].address -
							   (enter.dli_saddr - enter.dli_fbase)),
		     stack.frames[ENTER].symbol);
}

TEST_F(own, the_verdict_says_where_the_return_addresses_lie)
{
	sample_in("whole");
	reader.unwinder.depth = CALLER + 1;
	EXPECT_EQ(CALLER + 1, unwound().depth);
	ASSERT_EQ(CALLER, verdict.nr_returns);
	EXPECT_EQ((uintptr_t)visit.frame + sizeof(u64) - sample.sp, verdict.offsets[CALLER - 1]);
	EXPECT_EQ((uintptr_t)visit.in_enter, verdict.returns[ENTER - 1]);
}

TEST_F(own, a_call_inlined_at_link_time_has_its_callers_line)
{
	sample_in("linked");
	EXPECT_STREQ(hidden_with_its_line(), frame_text(unwound(), HIDDEN));
}

TEST_F(own, a_replaced_file_is_still_read)
{
	sample_in("whole");
	unlink("library");
	write_file("library", "another");
	EXPECT_STREQ(hidden_with_its_line(), frame_text(unwound(), HIDDEN));
	EXPECT_STREQ("library", basename(unwound().frames[HIDDEN].location->object));
}

TEST_F(own, variables_have_their_names)
{
	uintptr_t guard;

	sample_in("whole");
	sample.occasion = LOCKSTAT_AT_FUTEX_WAIT;
	unwound();
	guard = (uintptr_t)dlsym(library, GUARD_SYMBOL);
	EXPECT_EQ(LOCKSTAT_TYPE_FUTEX, verdict.type);
	EXPECT_STREQ(GUARD_NAME, user_variable(&reader, told_stack(), guard) ?: "");
	EXPECT_STREQ(GUARD_NAME "+0x20", user_variable(&reader, told_stack(), guard + 32) ?: "");
	EXPECT_EQ(NULL, user_variable(&reader, told_stack(), sample.sp));
}

TEST_F(own, a_corrupt_return_address_ends_the_stack)
{
	const u64 garbage[] = { 0, 1, (uintptr_t)words, ~0ULL };

	sample_in("whole");
	reader.unwinder.depth = CALLER + 1;
	for (size_t i = 0; i < ARRAY_SIZE(garbage); i++) {
		copy_of(visit.frame)[1] = garbage[i];
		EXPECT_EQ(ENTER + 1, unwound().depth);
	}
	/* Else the module would take every stack that begins like it for this one. */
	EXPECT_EQ(0, verdict.nr_returns);
	memset(words, 0xa5, sizeof(words));
	EXPECT_EQ(VISITOR + 1, unwound().depth);
}

TEST_F(own, a_frame_that_is_its_own_caller_ends_the_stack)
{
	u64 *frame;

	sample_in("whole");
	frame = copy_of(visit.frame);
	frame[0] = (uintptr_t)visit.frame;
	frame[1] = (uintptr_t)visit.in_enter;
	/* Nothing tells the first round from a recursion. */
	EXPECT_EQ(ENTER + 2, unwound().depth);
}

TEST_F(own, nothing_is_read_past_the_copy)
{
	sample_in("whole");
	sample.stack_length = (uintptr_t)visit.frame + 2 * sizeof(u64) - sample.sp - 1;
	EXPECT_EQ(ENTER + 1, unwound().depth);
	sample.stack_length = 0;
	EXPECT_EQ(VISITOR + 1, unwound().depth);
}

TEST_F(own, a_file_that_is_no_program_ends_the_stack)
{
	static const char *const commands[] = { "echo text", "gzip <library",
						"head -c 99 library" };

	sample_in("whole");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		ASSERT_EQ(0, system(intern_format("%s >fake", commands[i])));
		for (size_t j = 0; j < sample.nr_mappings; j++) {
			if (sample.ip < sample.mappings[j].start ||
			    sample.ip >= sample.mappings[j].end)
				sample.mappings[j].fd = open("fake", O_PATH);
		}
		EXPECT_EQ(VISITOR + 1, unwound().depth);
	}
}

TEST_F(own, a_stripped_file_has_only_its_exported_names)
{
	struct stack stack;

	sample_in("stripped");
	stack = unwound();
	EXPECT_STREQ(METHOD_NAME, frame_text(stack, METHOD));
	EXPECT_STREQ("[library]", frame_text(stack, HIDDEN));
	EXPECT_STREQ("enter", frame_text(stack, ENTER));
}

TEST_F(own, a_debug_file_is_found_by_its_link)
{
	put_specimen("stripped.debug", "stripped.debug");
	sample_in("stripped");
	EXPECT_STREQ(hidden_with_its_line(), frame_text(unwound(), HIDDEN));
}

TEST_F(own, a_debug_file_of_another_build_gives_no_names)
{
	put_specimen("other", "stripped.debug");
	sample_in("stripped");
	EXPECT_STREQ("[library]", frame_text(unwound(), HIDDEN));
}

TEST_F(own, a_debug_file_is_found_by_build_id_under_a_root)
{
	const char *path = "usr/lib/debug/.build-id/5a/5b5c5d.debug";
	Elf *elf = elf_from_fd(open(intern_format("%s/stripped", specimens), O_RDONLY));
	struct stat wanted, found;

	EXPECT_EQ(-1, debug_file_open(elf, scratch, "/bin/program"));
	put_specimen("stripped.debug", path);
	ASSERT_EQ(0, stat(path, &wanted));
	ASSERT_EQ(0, fstat(debug_file_open(elf, scratch, "/bin/program"), &found));
	EXPECT_EQ(wanted.st_ino, found.st_ino);
}

TEST_F(own, a_fifo_for_a_debug_file_is_passed_over)
{
	ASSERT_EQ(0, mkfifo("stripped.debug", 0600));
	put_specimen("stripped.debug", ".debug/stripped.debug");
	sample_in("stripped");
	EXPECT_STREQ(hidden_with_its_line(), frame_text(unwound(), HIDDEN));
}

TEST_F(own, a_supplement_is_found_beside_the_file)
{
	put_specimen("other", "supplement");
	sample_in("supplemented");
	reader.unwinder.depth = HIDDEN;
	unwound();
	/* What is looked up after a rest finds both files opened again. */
	images_close();
	reader.unwinder.depth = HIDDEN + 1;
	EXPECT_STREQ(hidden_with_its_line(), frame_text(unwound(), HIDDEN));
}

/* libdw would open it at the first string or unit that is there. */
TEST_F(own, no_dwarf_is_read_if_its_supplement_is_a_fifo)
{
	ASSERT_EQ(0, mkfifo("supplement", 0600));
	sample_in("supplemented");
	EXPECT_STREQ("hidden", frame_text(unwound(), HIDDEN));
}

static bool is_called(int listener, int timeout_ms)
{
	return poll(&(struct pollfd){ listener, POLLIN, 0 }, 1, timeout_ms) > 0;
}

TEST_F(own, no_debuginfod_server_is_asked)
{
	static const Dwfl_Callbacks usual = { .find_debuginfo = dwfl_standard_find_debuginfo };
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);
	Dwfl_Module *module;
	Dwarf_Addr bias;
	pid_t child;

	ASSERT_EQ(0, bind(listener, &address, size) || listen(listener, 4) ||
			     getsockname(listener, &address, &size));
	/* It takes any proxy away too. */
	clearenv();
	setenv("DEBUGINFOD_URLS", intern_format("http://127.0.0.1:%d", ntohs(address.sin_port)), 1);
	setenv("DEBUGINFOD_CACHE_PATH", intern_format("%s/cache", scratch), 1);
	sample_in("stripped");
	EXPECT_STREQ("[library]", frame_text(unwound(), HIDDEN));
	EXPECT_FALSE(is_called(listener, 0));

	/* libdwfl's own search does ask, so the listener would have noticed. */
	child = fork();
	if (!child) {
		module = dwfl_report_elf(dwfl_begin(&usual), "", "library", -1, 0, true);
		_exit(!dwfl_module_getdwarf(module, &bias));
	}
	EXPECT_TRUE(is_called(listener, 10000));
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

TEST(only_mangled_names_change)
{
	static const char *const cases[][2] = {
		{ "_ZNSt5mutex4lockEv", "std::mutex::lock()" },
		{ "_ZNSt5mutex4lockEv@@GLIBCXX_3.4", "std::mutex::lock()" },
		{ "_Z4workv.cold", "work() [clone .cold]" },
		{ "_ZZ4mainE5guard", "main::guard" },
		{ "pthread_mutex_lock@GLIBC_2.2.5", "pthread_mutex_lock" },
		{ "i", "i" },
		{ "_Z99short", "_Z99short" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(cases[i][1], demangled(cases[i][0]));
}

TEST(a_name_of_a_megabyte_is_cut)
{
	char *symbol = memset(zalloc((1 << 20) + 1), 'P', 1 << 20);

	memcpy(symbol, "_Z1f", 4);
	EXPECT_EQ(4096, strlen(demangled(symbol)));
}

TEST_HARNESS_MAIN
