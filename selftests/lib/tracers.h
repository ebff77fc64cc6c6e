/* SPDX-License-Identifier: GPL-2.0 */
/* Somebody else's tracers, on the returns of functions. A call that goes wrong fails the test. */
#ifndef SELFTESTS_TRACERS_H
#define SELFTESTS_TRACERS_H

#include <bpf/btf.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "facts.h"
#include "text.h"

#define TRACEFS "/sys/kernel/tracing/"
#define TRACER_EVENTS TRACEFS "events/selftest/"
#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

/* Only for calls that begin afterwards. @functions ends with NULL. */
struct tracer {
	const char *name;
	bool (*exists)(void);
	void (*attach)(const char *const *functions);
};

static inline bool tracefs_mentions(const char *file, const char *words)
{
	return strstr(text_read(open(file, O_RDONLY | O_CLOEXEC)), words);
}

/* Opening such a file with O_TRUNC would remove what others have put there. */
static inline __printf(2, 3) void tracefs_append(const char *file, const char *format, ...)
{
	int fd = open(file, O_WRONLY | O_APPEND | O_CLOEXEC);
	char *line = FORMATTED(format);

	REQUIRE(fd >= 0 && write(fd, line, strlen(line)) == strlen(line));
	close(fd);
}

static inline bool is_of_test_module(const char *function)
{
	return strstr(function, "known_");
}

static inline bool has_kretprobes(void)
{
	return !access(TRACEFS "kprobe_events", F_OK);
}

static inline void attach_kretprobes(const char *const *functions)
{
	/* Without its module's name, Ubuntu 20.04 finds a function twice and refuses it. */
	for (; *functions; functions++)
		tracefs_append(TRACEFS "kprobe_events", "r64:selftest/%s %s%s\n", *functions,
			       is_of_test_module(*functions) ? "known_waits:" : "", *functions);
	text_write(TRACER_EVENTS "enable", "1");
}

static inline bool has_fprobes(void)
{
	return tracefs_mentions(TRACEFS "README", "f[:[<group>/]");
}

static inline void attach_fprobes(const char *const *functions)
{
	for (; *functions; functions++)
		tracefs_append(TRACEFS "dynamic_events", "f:selftest/%s %s%%return\n", *functions,
			       *functions);
	text_write(TRACER_EVENTS "enable", "1");
}

static inline bool has_graph(void)
{
	return tracefs_mentions(TRACEFS "available_tracers", "function_graph");
}

static inline void attach_graph(const char *const *functions)
{
	for (; *functions; functions++)
		tracefs_append(TRACEFS "set_ftrace_filter", "%s\n", *functions);
	text_write(TRACEFS "current_tracer", "function_graph");
}

static inline bool has_fexit(void)
{
	return kernel_has("direct_calls") && !access(KERNEL_BTF, F_OK) &&
	       btf__find_by_name_kind(btf__parse(KERNEL_BTF, NULL), "bpf_trampoline",
				      BTF_KIND_STRUCT) > 0;
}

static inline void attach_fexit_to(int function_id)
{
	const struct bpf_insn code[] = { { BPF_ALU64 | BPF_MOV | BPF_K }, { BPF_JMP | BPF_EXIT } };
	union bpf_attr attr;
	int program;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_TRACING;
	attr.expected_attach_type = BPF_TRACE_FEXIT;
	attr.attach_btf_id = function_id;
	attr.insn_cnt = ARRAY_SIZE(code);
	attr.insns = (long)code;
	attr.license = (long)"GPL";
	program = syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
	REQUIRE(program >= 0);

	memset(&attr, 0, sizeof(attr));
	attr.raw_tracepoint.prog_fd = program;
	REQUIRE(syscall(SYS_bpf, BPF_RAW_TRACEPOINT_OPEN, &attr, sizeof(attr)) >= 0);
}

/* Leaves out the test modules' functions, which have no BTF. It lasts until the process ends. */
static inline void attach_fexit(const char *const *functions)
{
	struct btf *btf = btf__parse(KERNEL_BTF, NULL);

	REQUIRE(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }));
	for (; *functions; functions++)
		if (!is_of_test_module(*functions))
			attach_fexit_to(btf__find_by_name_kind(btf, *functions, BTF_KIND_FUNC));
}

static const struct tracer kretprobes = { "kretprobe", has_kretprobes, attach_kretprobes };
static const struct tracer fprobes = { "fprobe", has_fprobes, attach_fprobes };
static const struct tracer graph = { "graph", has_graph, attach_graph };
static const struct tracer fexit = { "fexit", has_fexit, attach_fexit };

static inline void detach_tracers(void)
{
	if (tracefs_mentions(TRACEFS "current_tracer", "function_graph")) {
		text_write(TRACEFS "current_tracer", "nop");
		text_write(TRACEFS "set_ftrace_filter", "\n");
	}
	if (!access(TRACER_EVENTS, F_OK)) {
		text_write(TRACER_EVENTS "enable", "0");
		text_write(access(TRACEFS "dynamic_events", F_OK) ? TRACEFS "kprobe_events" :
								    TRACEFS "dynamic_events",
			   "\n");
	}
}

#endif
