/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc and /sys show. A task may be gone at any moment, so no failure is fatal. */
#ifndef UTIL_PROC_H
#define UTIL_PROC_H

#include <sys/types.h>

#include "util/list.h"

struct proc_status {
	char state; /* 0 if the task is gone */
	pid_t parent;
	int threads; /* in its process */
	u64 sleeps; /* its voluntary context switches */
};

struct proc_stat {
	char state; /* 0 if the task is gone */
	bool is_kernel_thread;
	u32 cpu; /* where it last ran */
	u64 lifetime_ns; /* at most */
};

/* These read a file in /sys or /proc. The first allocates, or gives NULL with errno set. */
char *read_whole(const char *path);
/* Interned; NULL if there is none. */
const char *first_line(const char *path);

/* As read_whole(). */
char *proc_read(pid_t tid, const char *name);
/* Neither of these waits for the task's mmap_lock, or for the lock that guards its exec. */
struct proc_status proc_status(pid_t tid);
/* Interned; NULL if the task is gone. */
const char *proc_comm(pid_t tid);
/* Cheaper, but it waits for the lock that guards the task's exec. */
struct proc_stat proc_stat(pid_t tid);
/* From the text of /proc/stat, which may be NULL. Waiting for I/O is idle too. 0 if not known. */
u64 proc_cpu_idle_ns(const char *stat, u32 cpu);
/* Whether /proc is mounted, and has the ids of our pid namespace. */
bool proc_is_ours(void);
/* These add to @list. */
void proc_list_processes(struct id_list *list);
void proc_list_threads(pid_t pid, struct id_list *list);
/* The processes that descend from those in it. */
void proc_list_descendants(struct id_list *list);
/* Our own, without the zombies and those whose end sends no SIGCHLD. */
void proc_list_children(struct id_list *list);

/* So that this process needs no disk from now on, for its code, its data or the time zone. */
void proc_stay_in_memory(void);

#endif /* UTIL_PROC_H */
