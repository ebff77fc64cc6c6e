// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perf/object.h"
#include "perf/tasks.h"
#include "util/proc.h"

/* A task runs on for a while after its exit record, to free its memory and files. */
#define EXIT_GRACE_NS (5 * NSEC_PER_SEC)
#define END_OF_TIME (~0ULL)
#define FIRST_PID_NAMESPACE_INODE 0xeffffffc

/* The executable mappings that a process's threads share. A later one hides an earlier one. */
struct memory {
	struct mapping *mappings;
	size_t count;
	size_t users;
};

struct known_task {
	u64 tid; /* the key of the tree */
	bool is_first; /* of its process, whose id finds the memory */
	bool is_followed;
	const char *comm;
	struct memory *memory;
	u64 exit_time; /* if not 0, the list of exited tasks owns it */
	struct known_task *next_exited;
};

static struct known_task *find_task(const struct tasks *tasks, u64 tid)
{
	return tree_find(&tasks->tree, &tid, compare_leading_u64);
}

/*
 * Many tasks share the other ids: 0 stands for any that is outside our pid namespace, and -1 for
 * any that has been reaped. What one of them is called or has mapped says nothing of the next.
 */
static bool is_one_task(u32 id)
{
	return (pid_t)id > 0;
}

static void set_memory(struct known_task *task, struct memory *memory)
{
	if (memory)
		memory->users++;
	if (task->memory && !--task->memory->users) {
		free(task->memory->mappings);
		free(task->memory);
	}
	task->memory = memory;
}

static void free_task(void *task)
{
	set_memory(task, NULL);
	free(task);
}

static void remove_task(struct tasks *tasks, struct known_task *task)
{
	tdelete(task, &tasks->tree, compare_leading_u64);
	if (!task->exit_time)
		free_task(task);
}

static struct known_task *get_task(struct tasks *tasks, u32 pid, u32 tid)
{
	struct known_task *task = find_task(tasks, tid);

	if (task)
		return task;
	task = zalloc(sizeof(*task));
	task->tid = tid;
	task->is_first = pid == tid;
	set_memory(task,
		   pid == tid ? zalloc(sizeof(struct memory)) : get_task(tasks, pid, pid)->memory);
	must(tsearch(task, &tasks->tree, compare_leading_u64));
	return task;
}

static struct known_task *replace_task(struct tasks *tasks, u32 pid, u32 tid)
{
	struct known_task *old = find_task(tasks, tid);

	if (old)
		remove_task(tasks, old);
	return get_task(tasks, pid, tid);
}

static void add_mapping(struct memory *memory, struct mapping added)
{
	size_t kept = 0;

	for (size_t i = 0; i < memory->count; i++) {
		if (memory->mappings[i].start < added.start || memory->mappings[i].end > added.end)
			memory->mappings[kept++] = memory->mappings[i];
	}
	memory->count = kept;
	APPEND(memory->mappings, memory->count, added);
}

static void on_mmap(struct tasks *tasks, const struct mmap2_record *record)
{
	if (!is_one_task(record->tid))
		return;
	add_mapping(get_task(tasks, record->pid, record->tid)->memory,
		    (struct mapping){ record->start, record->start + record->size, record->offset,
				      object_get(record->path, record->inode) });
}

static void on_comm(struct tasks *tasks, const struct comm_record *record)
{
	struct known_task *task;

	if (!is_one_task(record->tid))
		return;
	task = get_task(tasks, record->pid, record->tid);
	/* A thread that execs takes over the id of the first, which has exited by then. */
	if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC) {
		bool is_followed = task->is_followed;

		task = replace_task(tasks, record->pid, record->tid);
		task->is_followed = is_followed;
	}
	task->comm = intern(record->comm);
}

static void on_fork(struct tasks *tasks, const struct task_record *record)
{
	struct known_task *child, *parent;

	if (!is_one_task(record->tid))
		return;
	child = replace_task(tasks, record->pid, record->tid);
	if (!is_one_task(record->parent_tid))
		return;
	parent = get_task(tasks, record->parent_pid, record->parent_tid);
	child->comm = parent->comm;
	child->is_followed = parent->is_followed;
	if (child->memory == parent->memory)
		return;
	for (size_t i = 0; i < parent->memory->count; i++)
		APPEND(child->memory->mappings, child->memory->count, parent->memory->mappings[i]);
}

static void list_as_exited(struct tasks *tasks, struct known_task *task, u64 time)
{
	task->exit_time = time;
	task->next_exited = NULL;
	if (tasks->first_exited)
		tasks->last_exited->next_exited = task;
	else
		tasks->first_exited = task;
	tasks->last_exited = task;
}

static void forget_exited(struct tasks *tasks, u64 now)
{
	while (tasks->first_exited && tasks->first_exited->exit_time + EXIT_GRACE_NS < now) {
		struct known_task *task = tasks->first_exited;
		bool has_its_id = find_task(tasks, task->tid) == task;

		tasks->first_exited = task->next_exited;
		if (has_its_id && task->is_first && task->memory->users > 1 && now != END_OF_TIME) {
			list_as_exited(tasks, task, now);
			continue;
		}
		if (has_its_id)
			tdelete(task, &tasks->tree, compare_leading_u64);
		free_task(task);
	}
}

static void on_exit_record(struct tasks *tasks, const struct task_record *record)
{
	struct known_task *task;

	forget_exited(tasks, record->time);
	task = find_task(tasks, record->tid);
	if (task && !task->exit_time)
		list_as_exited(tasks, task, record->time);
}

static void on_ksymbol(struct tasks *tasks, const struct ksymbol_record *record)
{
	struct symbol symbol = {
		.address = record->address,
		.size = record->size ?: 1,
		.name = record->flags & KSYMBOL_UNREGISTERED ? NULL : intern(record->name),
		.module = record->kind == KSYMBOL_BPF ? intern(BPF_MODULE) : NULL,
	};

	if (tasks->kernel)
		kernel_symbols_change(tasks->kernel, symbol);
}

void tasks_update(struct tasks *tasks, const struct perf_event_header *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP2:
		on_mmap(tasks, (const void *)record);
		break;
	case PERF_RECORD_COMM:
		on_comm(tasks, (const void *)record);
		break;
	case PERF_RECORD_FORK:
		on_fork(tasks, (const void *)record);
		break;
	case PERF_RECORD_EXIT:
		on_exit_record(tasks, (const void *)record);
		break;
	case RECORD_KSYMBOL:
		on_ksymbol(tasks, (const void *)record);
		break;
	}
}

void tasks_free(struct tasks *tasks)
{
	forget_exited(tasks, END_OF_TIME);
	tdestroy(tasks->tree, free_task);
	kernel_symbols_free(tasks->kernel);
	*tasks = (struct tasks){};
}

/* Returns false if it shows none, as a thread that has exited does, even the first. */
static bool read_mappings(struct known_task *task)
{
	char *text = proc_read(task->tid, "maps"), executable;
	struct mapping mapping;
	bool found = false;
	u64 inode;
	int path;

	for_each_line(line, text) {
		if (sscanf(line, "%llx-%llx %*2c%c%*c %llx %*s %llu %n", &mapping.start,
			   &mapping.end, &executable, &mapping.offset, &inode, &path) != 5 ||
		    executable != 'x')
			continue;
		mapping.object = object_get(line[path] ? line + path : ANONYMOUS_PATH, inode);
		add_mapping(task->memory, mapping);
		found = true;
	}
	free(text);
	return found;
}

static void read_process(struct tasks *tasks, u32 pid)
{
	struct id_list threads = {};
	bool has_mappings = false;

	proc_list_threads(pid, &threads);
	for (size_t i = 0; i < threads.count; i++) {
		struct known_task *task = get_task(tasks, pid, threads.ids[i]);

		task->comm = proc_comm(task->tid) ?: task->comm;
		has_mappings = has_mappings || read_mappings(task);
	}
	free(threads.ids);
}

void tasks_read_process(struct tasks *tasks, u32 pid)
{
	if (proc_is_ours())
		read_process(tasks, pid);
}

static bool is_in_first_pid_namespace(void)
{
	struct stat namespace;

	return stat("/proc/self/ns/pid", &namespace) ||
	       namespace.st_ino == FIRST_PID_NAMESPACE_INODE;
}

void tasks_read_all(struct tasks *tasks)
{
	struct id_list processes = {};

	if (proc_is_ours())
		proc_list_processes(&processes);
	else
		note("/proc belongs to another pid namespace, so tasks that already run have no names");
	for (size_t i = 0; i < processes.count; i++)
		read_process(tasks, processes.ids[i]);
	tasks->name_of_zero = intern(is_in_first_pid_namespace() ? "swapper" : "(outside)");
	free(processes.ids);
}

void tasks_follow(struct tasks *tasks, u32 tid)
{
	get_task(tasks, tid, tid)->is_followed = true;
}

bool tasks_is_followed(const struct tasks *tasks, u32 tid)
{
	const struct known_task *task = find_task(tasks, tid);

	return task && task->is_followed;
}

const char *tasks_comm(const struct tasks *tasks, u32 tid)
{
	const struct known_task *task = find_task(tasks, tid);

	if (!tid)
		return tasks->name_of_zero;
	return task ? task->comm : NULL;
}

static struct location locate_in_kernel(const struct tasks *tasks, u64 address, u64 time)
{
	struct kernel_name name = {};

	if (tasks->kernel)
		name = kernel_name_then(tasks->kernel, address, time);
	return (struct location){ name.module ?: intern(KERNEL_OBJECT), name.symbol, name.offset };
}

static struct location locate_by_mapping(const struct mapping *mapping, u32 tid, u64 address)
{
	struct location location = {};
	const struct symbol *symbol;

	if (!mapping)
		return location;
	symbol = mapping_symbol(mapping, tid, address, &location.offset);
	if (symbol)
		location.symbol = symbol->name;
	if (symbol || (address >= mapping->start && address < mapping->end))
		location.object = object_name(mapping->object);
	return location;
}

struct location tasks_locate(const struct tasks *tasks, const struct sample *sample, u64 address)
{
	const struct mapping *below = NULL, *above = NULL;
	const struct known_task *task = find_task(tasks, sample->pid);
	struct location location;

	if (sample->in_guest)
		return (struct location){ .object = intern(GUEST_OBJECT) };
	if (is_kernel_address(address))
		return locate_in_kernel(tasks, address, sample->time);
	for (size_t i = task ? task->memory->count : 0; i--;) {
		const struct mapping *mapping = &task->memory->mappings[i];

		if (address < mapping->start)
			above = above && above->start <= mapping->start ? above : mapping;
		else if (address >= mapping->end)
			below = below && below->end >= mapping->end ? below : mapping;
		else
			return locate_by_mapping(mapping, sample->tid, address);
	}
	/* An object's variables lie next to its code. */
	location = locate_by_mapping(below, sample->tid, address);
	return location.symbol ? location : locate_by_mapping(above, sample->tid, address);
}
