// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "inquiry/open_files.h"
#include "symbols/mount_views.h"
#include "util/proc.h"
#include "why/code.h"

#define MAX_TASKS 256
#define PATIENCE_MS 1000

#define CALL(name, argument)                     \
	{                                        \
#name "()", SYS_##name, argument \
	}

/* The child writes it, in memory that the two share. */
struct answer {
	char path[PATH_MAX];
	u32 mount_id;
	bool shares_mounts;
	atomic_bool is_complete; /* the child may still be running when the parent looks */
};

enum file_argument {
	BY_FD, /* the first */
	BY_PATH, /* likewise */
	BY_PATH_AT, /* a directory's descriptor, and then a path */
};

/* Those that work on one filesystem. */
static const struct file_call {
	const char *entry;
	long number;
	enum file_argument argument;
} file_calls[] = {
	CALL(read, BY_FD),	    CALL(readv, BY_FD),		 CALL(pread64, BY_FD),
	CALL(preadv, BY_FD),	    CALL(preadv2, BY_FD),	 CALL(write, BY_FD),
	CALL(writev, BY_FD),	    CALL(pwrite64, BY_FD),	 CALL(pwritev, BY_FD),
	CALL(pwritev2, BY_FD),	    CALL(fsync, BY_FD),		 CALL(fdatasync, BY_FD),
	CALL(fallocate, BY_FD),	    CALL(ftruncate, BY_FD),	 CALL(getdents64, BY_FD),
	CALL(syncfs, BY_FD),	    CALL(openat, BY_PATH_AT),	 CALL(mkdirat, BY_PATH_AT),
	CALL(unlinkat, BY_PATH_AT), CALL(renameat2, BY_PATH_AT), CALL(renameat, BY_PATH_AT),
#ifdef SYS_open
	CALL(open, BY_PATH),	    CALL(creat, BY_PATH),	 CALL(mkdir, BY_PATH),
	CALL(rmdir, BY_PATH),	    CALL(unlink, BY_PATH),	 CALL(rename, BY_PATH),
#endif
};

/* A fault on a buffer may sleep for another file, and 32-bit calls have other numbers. */
static bool may_mislead(const struct stack *stack)
{
	static const char *const signs[] = { "handle_mm_fault", "ia32",	 "syscall_32",
					     "compat",		"int80", "el0t_32" };

	for (size_t i = 0; i < stack->depth; i++) {
		for (size_t j = 0; j < ARRAY_SIZE(signs); j++) {
			if (strstr(stack->frames[i].symbol, signs[j]))
				return true;
		}
	}
	return !stack->depth;
}

/* NULL for any other, and if the task has gone on to another call than that of @row. */
static const struct file_call *file_call_of(const struct row *row, long number)
{
	const char *entry = path_call(path_of(&row->stack));

	for (size_t i = 0; i < ARRAY_SIZE(file_calls); i++) {
		if (file_calls[i].number == number &&
		    (!entry || !strcmp(entry, file_calls[i].entry)))
			return &file_calls[i];
	}
	return NULL;
}

/* Interned; empty if there is none. */
static const char *link_of(pid_t tid, const char *name)
{
	char text[PATH_MAX];
	ssize_t length = readlink(intern_format("/proc/%d/%s", tid, name), text, sizeof(text));

	return intern_format("%.*s", length > 0 ? (int)length : 0, text);
}

static bool shares_link(pid_t tid, const char *name)
{
	return *link_of(tid, name) && link_of(tid, name) == link_of(getpid(), name);
}

/*
 * A task that a freeze holds up has found its directory, so this takes only cached lookups. It opens
 * no file: O_PATH gives just its place.
 */
static int find_again(pid_t tid, const struct file_call *call, int directory, unsigned long address)
{
	char path[PATH_MAX + 1] = "";
	const struct iovec ours = { path, PATH_MAX }, theirs = { (void *)address, PATH_MAX };
	const char *start = directory == AT_FDCWD ? "cwd" : intern_format("fd/%d", directory);
	bool follows =
		!strncmp(call->entry, "open", strlen("open")) || !strcmp(call->entry, "creat()");
	int fd = -1;

	if (!shares_link(tid, "ns/mnt") || !shares_link(tid, "root") ||
	    process_vm_readv(tid, &ours, 1, &theirs, 1, 0) <= 0)
		return -1;
	directory = open(intern_format("/proc/%d/%s", tid, start), O_PATH | O_CLOEXEC);
	if (follows)
		fd = openat(directory, path, O_PATH | O_CLOEXEC);
	if (fd < 0)
		fd = openat(directory, dirname(path), O_PATH | O_CLOEXEC);
	close(directory);
	return fd;
}

static void describe_file(pid_t tid, int fd, struct answer *answer)
{
	const char *line = strstr(proc_read(tid, intern_format("fdinfo/%d", fd)) ?: "", "mnt_id:");

	snprintf(answer->path, PATH_MAX, "%s", link_of(tid, intern_format("fd/%d", fd)));
	answer->shares_mounts = shares_link(tid, "ns/mnt");
	answer->is_complete =
		*answer->path == '/' && line && sscanf(line, "mnt_id: %u", &answer->mount_id) == 1;
}

static void ask(const struct row *row, struct answer *answer)
{
	const struct file_call *call;
	pid_t tid = row->thread.id;
	unsigned long first, second;
	long number;
	int fd;

	if (tid <= 0 || may_mislead(&row->stack) ||
	    sscanf(proc_read(tid, "syscall") ?: "", "%ld %lx %lx", &number, &first, &second) != 3)
		return;
	call = file_call_of(row, number);
	if (!call)
		return;
	if (call->argument == BY_FD) {
		describe_file(tid, (int)first, answer);
	} else if (row->type == LOCKSTAT_TYPE_PERCPU_RWSEM_READ) {
		fd = call->argument == BY_PATH ? find_again(tid, call, AT_FDCWD, first) :
						 find_again(tid, call, (int)first, second);
		describe_file(getpid(), fd, answer);
		close(fd);
	}
}

/* These files wait for the lock that guards an exec, and only a fatal signal ends that wait. */
static void ask_in_child(struct row *const *rows, size_t count, struct answer *answers)
{
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return;
	child = fork();
	if (!child) {
		/* Should it get stuck all the same, it must not keep a pipe's reader waiting. */
		for (int fd = 0; fd < ends[1]; fd++)
			close(fd);
		for (size_t i = 0; i < count; i++)
			ask(rows[i], &answers[i]);
		_exit(EXIT_SUCCESS);
	}
	close(ends[1]);
	if (child > 0) {
		bool has_ended = poll(&(struct pollfd){ .fd = ends[0] }, 1, PATIENCE_MS) > 0;

		kill(child, SIGKILL);
		waitpid(child, NULL, has_ended ? 0 : WNOHANG);
	}
	close(ends[0]);
}

static const char *object_of(const struct row *row, const struct answer *answer,
			     struct mount_views *views)
{
	const struct mount_view *view = mount_views_of(views, row->thread.id, 0);
	const char *prefix = view && view->prefix ? view->prefix : "";

	for (size_t i = 0; view && i < view->table.count; i++) {
		const struct mount *mount = &view->table.mounts[i];

		if (row->type == LOCKSTAT_TYPE_PERCPU_RWSEM_READ && mount->id == answer->mount_id)
			return intern_format("%s%s", prefix, *mount->point ? mount->point : "/");
	}
	if (answer->shares_mounts)
		return intern(answer->path);
	return *prefix ? intern_format("%s%s", prefix, answer->path) : NULL;
}

void open_files_name(struct row *const *rows, size_t count)
{
	size_t size = MAX_TASKS * sizeof(struct answer);
	struct mount_views views = {};
	struct answer *answers;

	count = min_u64(count, MAX_TASKS);
	if (!count || !proc_is_ours())
		return;
	answers = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (answers == MAP_FAILED)
		return;
	ask_in_child(rows, count, answers);
	for (size_t i = 0; i < count; i++) {
		if (answers[i].is_complete)
			rows[i]->object = object_of(rows[i], &answers[i], &views);
	}
	mount_views_free(&views);
	munmap(answers, size);
}
