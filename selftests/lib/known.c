// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "affinity.h"
#include "facts.h"
#include "known.h"
#include "require.h"

#define THREAD_STACK_SIZE (64 * 1024)
/* Well short of what the lockup detectors allow a holder that spins. */
#define MAX_HOLD_US 4000000
#define MAX_LONG_WAITS 20

/* On PREEMPT_RT most locks are built on an rt-mutex, and some report only that: @rt_type. */
static const struct {
	const char *lock, *caller, *type, *rt_type;
} kinds[KNOWN_NR_KINDS] = {
#define KIND(kind, lock, caller, ...) \
	[KNOWN_##kind] = { "known_" lock, "known_take_" caller, __VA_ARGS__ }
	KIND(MUTEX, "mutex", "mutex", "mutex", "rt-mutex"),
	KIND(MUTEX_KILLABLE, "killable_mutex", "killable", "mutex", "rt-mutex"),
	KIND(MUTEX_INTERRUPTIBLE, "interruptible_mutex", "interruptible", "mutex", "rt-mutex"),
	KIND(MUTEX_DROWSY, "mutex", "drowsy", "mutex", "rt-mutex"),
	KIND(WW_MUTEX, "ww_mutex", "ww_mutex", "mutex", "rt-mutex"),
	KIND(RWSEM_READ, "rwsem", "rwsem_read", "rwsem:R", "rwlock-rt:R"),
	KIND(RWSEM_WRITE, "rwsem", "rwsem_write", "rwsem:W", "rt-mutex"),
	KIND(RWSEM_BEHIND_READER, "rwsem", "rwsem_killable", "rwsem:W", "rwlock-rt:W"),
	KIND(RT_MUTEX, "rt_mutex", "rt_mutex", "rt-mutex"),
	KIND(SEMAPHORE, "semaphore", "semaphore", "semaphore"),
	KIND(PERCPU_READ, "percpu_rwsem", "percpu_read", "pcpu-sem:R"),
	KIND(PERCPU_WRITE, "percpu_rwsem", "percpu_write", "pcpu-sem:W"),
	KIND(FAILED_MUTEX, "interruptible_mutex", "interruptible", "mutex", "rt-mutex"),
	KIND(FAILED_RT_MUTEX, "rt_mutex", "rt_interruptible", "rt-mutex"),
	KIND(FAILED_SEMAPHORE, "semaphore", "sem_interruptible", "semaphore"),
	KIND(SPINLOCK, "spinlock", "spinlock", "spinlock"),
	KIND(FIRST_SPINNER, "spinlock", "spinlock", "spinlock"),
	KIND(RWLOCK_READ, "rwlock", "rwlock_read", "rwlock:R", "rwlock-rt:R"),
	KIND(RWLOCK_WRITE, "rwlock", "rwlock_write", "rwlock:W", "rwlock-rt:W"),
	KIND(NESTED_SEMAPHORE, "semaphore", "semaphore", "semaphore"),
	KIND(NESTED_RT_MUTEX, "rt_mutex", "rt_mutex", "rt-mutex"),
	KIND(NESTED_RWLOCK, "rwlock", "rwlock_read", "rwlock:R"),
	KIND(SOFTIRQ, "softirq_lock", "softirq", "spinlock"),
	KIND(HARDIRQ, "hardirq_lock", "hardirq", "spinlock"),
	KIND(NMI, "nmi_lock", "nmi", "spinlock"),
	KIND(INTERRUPTED, "interrupted_lock", "interrupted", "spinlock"),
#undef KIND
};

/* What a new thread is to do. It fills in @tid, and posts @ready once it has its name. */
struct part {
	int fd;
	unsigned long request;
	const char *name;
	pid_t tid;
	sem_t ready;
};

/*
 * A waiter after the first. There may be tens of thousands, so it is a bare thread, which needs no
 * mapping of its own and no handshake. The kernel clears @alive when it has left its stack.
 */
struct known_other {
	pid_t tid, alive;
	char stack[496] __attribute__((aligned(16)));
};

/* Old kernels make a percpu-rwsem's waiters wait on an ordinary rwsem inside it. */
static bool waits_on_inner_rwsem(enum known_kind kind)
{
	return (kind == KNOWN_PERCPU_READ || kind == KNOWN_PERCPU_WRITE) &&
	       !kernel_has("percpu_rwsem_wait");
}

struct known_names known_names(enum known_kind kind)
{
	struct known_names names = {
		.lock = kinds[kind].lock,
		.caller = kinds[kind].caller,
		.type = kinds[kind].type,
		.symbol = kinds[kind].lock,
	};

	if (waits_on_inner_rwsem(kind)) {
		names.type = kind == KNOWN_PERCPU_READ ? "rwsem:R" : "rwsem:W";
		names.symbol = "known_percpu_rwsem+0x*";
	}
	if (!kernel_has("preempt_rt"))
		return names;
	if (kinds[kind].rt_type)
		names.type = kinds[kind].rt_type;
	/* One writer waits for another on the rwsem's rt-mutex. */
	if (kind == KNOWN_RWSEM_WRITE)
		names.symbol = "known_rwsem+0x8";
	return names;
}

bool known_holder_is_named(enum known_kind kind)
{
	/* Its waiter has gone by the time of the release. */
	if (kind == KNOWN_FAILED_SEMAPHORE)
		return false;
	return strcmp(fact(known_names(kind).type), "nothing");
}

static void *play(void *argument)
{
	struct part *part = argument;
	unsigned long request = part->request;
	int fd = part->fd;
	sigset_t all;

	/* A signal meant for the test would fail an interruptible wait. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	prctl(PR_SET_NAME, part->name);
	part->tid = syscall(SYS_gettid);
	sem_post(&part->ready);
	ioctl(fd, request);
	return NULL;
}

/* Returns the new thread's id, or -1. */
static pid_t add_thread(struct known *known, unsigned long request, const char *name)
{
	struct part part = { .fd = known->fd, .request = request, .name = name };
	pthread_attr_t attributes;
	int error;

	sem_init(&part.ready, 0, 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
	pthread_attr_setguardsize(&attributes, 0);
	error = pthread_create(&known->threads[known->nr_threads], &attributes, play, &part);
	pthread_attr_destroy(&attributes);
	if (error) {
		errno = error;
		return -1;
	}
	known->nr_threads++;
	TEMP_FAILURE_RETRY(sem_wait(&part.ready));
	return part.tid;
}

/* The last CPU that the calling thread may use, apart from @except; -1 if there is none. */
static int last_cpu(int except)
{
	cpu_set_t allowed = allowed_cpus();
	int cpu;

	for (cpu = CPU_SETSIZE - 1; cpu >= 0; cpu--)
		if (cpu != except && CPU_ISSET(cpu, &allowed))
			break;
	return cpu;
}

const char *known_obstacle(enum known_kind kind)
{
	if (kind < KNOWN_SPINLOCK)
		return NULL;
	if (last_cpu(last_cpu(-1)) < 0)
		return "spinning takes two CPUs";
	if (!spinlocks_queue())
		return "spinlocks do not queue under this hypervisor";
	if ((kind == KNOWN_NMI || kind == KNOWN_INTERRUPTED) && !kernel_has("x86"))
		return NO_NMIS;
	if (kind == KNOWN_NESTED_RWLOCK && kernel_has("preempt_rt"))
		return "a PREEMPT_RT rwlock has no queue lock";
	if (kind == KNOWN_SOFTIRQ && kernel_has("preempt_rt"))
		return "a PREEMPT_RT softirq runs in a thread";
	return NULL;
}

int known_pin_waiter(struct known *known, int cpu)
{
	known->waiter_cpu = cpu;
	known->holder_cpu = last_cpu(cpu);
	if (known->holder_cpu < 0)
		known->holder_cpu = cpu;
	if (try_pin(known->waiter_tid, cpu, cpu))
		return -1;
	return try_pin(known->holder_tid, known->holder_cpu, known->holder_cpu);
}

/* The dynamic linker, which would overrun this stack, has bound syscall() for play() already. */
static int play_other(void *fd)
{
	return syscall(SYS_ioctl, (long)fd, KNOWN_IOC_WAIT);
}

static int add_other(struct known *known)
{
	const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
			  CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
	struct known_other *other = &known->others[known->nr_others];

	other->alive = true;
	if (clone(play_other, other->stack + sizeof(other->stack), flags, (void *)(long)known->fd,
		  &other->tid, NULL, &other->alive) < 0)
		return -1;
	known->nr_others++;
	return 0;
}

/* They inherit their name and, for the reason in play(), their deafness to signals. */
static int add_others(struct known *known)
{
	sigset_t all, usual;
	char name[16];
	int result = 0;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &usual);
	prctl(PR_GET_NAME, name);
	prctl(PR_SET_NAME, known->waiter_name ?: KNOWN_WAITER_NAME);
	while (!result && known->nr_others + 1 < known->waiters)
		result = add_other(known);
	prctl(PR_SET_NAME, name);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	return result;
}

pid_t known_waiter_tid(const struct known *known, unsigned int index)
{
	return index ? known->others[index - 1].tid : known->waiter_tid;
}

/* All but the other waiters. known_stop() cleans up after a failure. */
static int open_stage(struct known *known)
{
	known->waiters = known->waiters ?: 1;
	known->fd = open(KNOWN_DEVICE, O_RDWR | O_CLOEXEC);
	if (known->fd < 0)
		return -1;
	known->others = calloc(known->waiters, sizeof(*known->others));
	if (!known->others) {
		close(known->fd);
		return -1;
	}
	known->holder_tid =
		add_thread(known, KNOWN_IOC_HOLD, known->holder_name ?: KNOWN_HOLDER_NAME);
	known->waiter_tid =
		add_thread(known, KNOWN_IOC_WAIT, known->waiter_name ?: KNOWN_WAITER_NAME);
	return known->holder_tid < 0 || known->waiter_tid < 0 ? -1 : 0;
}

int known_start(struct known *known)
{
	int result = open_stage(known);

	if (!result && known->waiters == 1)
		result = known_pin_waiter(known, last_cpu(-1));
	else if (!result)
		result = add_others(known);
	if (result)
		known_stop(known);
	return result;
}

static void join_other(struct known_other *other)
{
	while (__atomic_load_n(&other->alive, __ATOMIC_ACQUIRE))
		syscall(SYS_futex, &other->alive, FUTEX_WAIT, true, NULL);
}

void known_stop(struct known *known)
{
	if (!known->others)
		return;
	ioctl(known->fd, KNOWN_IOC_QUIT);
	while (known->nr_others)
		join_other(&known->others[--known->nr_others]);
	while (known->nr_threads)
		pthread_join(known->threads[--known->nr_threads], NULL);
	close(known->fd);
	free(known->others);
	known->others = NULL;
}

static int start_round(struct known *known, unsigned long request, enum known_kind kind)
{
	struct known_round round = { kind, known->waiters, known->hold_us };

	if (kind >= KNOWN_SPINLOCK && known->waiter_cpu == known->holder_cpu) {
		errno = EOPNOTSUPP;
		return -1;
	}
	known->open_kind = kind;
	return ioctl(known->fd, request, &round);
}

int known_begin(struct known *known, enum known_kind kind)
{
	return start_round(known, KNOWN_IOC_BEGIN, kind);
}

int known_end(struct known *known)
{
	struct known_measure round, *sum = &known->measures[known->open_kind];

	if (ioctl(known->fd, KNOWN_IOC_END, &round))
		return -1;
	if (!sum->count || round.min_ns < sum->min_ns)
		sum->min_ns = round.min_ns;
	if (round.max_ns > sum->max_ns)
		sum->max_ns = round.max_ns;
	sum->count += round.count;
	sum->failed += round.failed;
	sum->total_ns += round.total_ns;
	sum->least_ns += round.least_ns;
	return 0;
}

int known_run(struct known *known, enum known_kind kind, unsigned int rounds)
{
	while (rounds--)
		if (start_round(known, KNOWN_IOC_PLAY, kind) || known_end(known))
			return -1;
	return 0;
}

int known_start_in_burst(struct known *known, enum known_kind kind)
{
	if (open_stage(known) || start_round(known, KNOWN_IOC_PLAY, kind)) {
		known_stop(known);
		return -1;
	}
	/* A round that lacks a waiter can be ended only by killing the process. */
	REQUIRE(!add_others(known));
	return known_end(known);
}

static bool measures_agree(const struct known_measure *sum)
{
	return sum->least_ns * 100 >= sum->total_ns * 92;
}

int known_run_timed(struct known *known, enum known_kind kind, unsigned int rounds)
{
	const struct known_measure *sum = &known->measures[kind];
	unsigned int hold_us = known->hold_us;
	int result = known_run(known, kind, rounds);

	for (int added = 0; !result && !measures_agree(sum); added++) {
		__u64 lacking_ns = (sum->total_ns - sum->least_ns) * 16 - sum->least_ns;

		REQUIRE(added < MAX_LONG_WAITS);
		/* One is enough, unless the host stalls the guest during it. */
		if (added)
			log_retry("a long wait left the two measures more than 8% apart");
		known->hold_us = MIN(hold_us + lacking_ns / 1000, MAX_HOLD_US);
		result = known_run(known, kind, 1);
	}
	known->hold_us = hold_us;
	return result;
}

int known_make(enum known_kind kind, unsigned int rounds)
{
	struct known known = {};
	int result = known_start(&known) ?: known_run(&known, kind, rounds);

	known_stop(&known);
	return result;
}

static int request_alone(unsigned long request, unsigned long argument)
{
	int fd = open(KNOWN_DEVICE, O_RDWR | O_CLOEXEC);
	int result;

	if (fd < 0)
		return -1;
	result = ioctl(fd, request, argument);
	close(fd);
	return result;
}

int known_find(struct known_addresses *addresses)
{
	return request_alone(KNOWN_IOC_ADDRESSES, (unsigned long)addresses);
}

int known_time_out(unsigned long count)
{
	return request_alone(KNOWN_IOC_TIME_OUT, count);
}

int known_time_out_distinct(unsigned long count)
{
	return request_alone(KNOWN_IOC_TIME_OUT_DISTINCT, count);
}
