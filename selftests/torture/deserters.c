// SPDX-License-Identifier: GPL-2.0
/*
 * deserters SEED ADDRESS: starts processes with a thread asleep on each kind of user lock, and has
 * each meet another fate meanwhile. Each waits exactly once for a mutex at ADDRESS, and at least once
 * for each kind of file lock. It prints how many processes there were, and how often the kernel
 * says that the mutex's waiters slept beyond that once, as after a spurious wake-up.
 *
 * Its files go in the current directory. It deletes its own executable, so run a copy.
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/task_files.h"

#define LONGEST_LIFE_US 60000
#define LONGEST_PATIENCE_NS 40000000
#define NSEC_PER_SEC 1000000000
#define PAGE 4096
#define STACK_SIZE (128 << 10)
#define BROKEN_WORDS 64
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

struct locks {
	pthread_mutex_t counted, mutex, inheriting, of_condvar;
	pthread_rwlock_t written, read;
	pthread_cond_t condvar;
	sem_t semaphore;
	struct flock range;
};

static struct locks *locks;
static pthread_mutex_t *shared_mutex;
static char *stacks;
static unsigned int seed;
/* Its lock is the first process's. The other file has the shared mutex too. */
static int posix_file;
static int held_file, flock_file, ofd_file;
static long sleeps_before_mutex;
static long *extra_sleeps; /* shared by all the processes */

/* random() has a lock, which a child may inherit from a thread that it does not have. */
static int draw(void)
{
	return rand_r(&seed);
}

static void live(void)
{
	usleep(draw() % LONGEST_LIFE_US);
}

static void wait_for_counted_mutex(const struct timespec *unused)
{
	struct rusage usage;

	REQUIRE(!getrusage(RUSAGE_THREAD, &usage));
	__atomic_store_n(&sleeps_before_mutex, usage.ru_nvcsw, __ATOMIC_RELAXED);
	pthread_mutex_lock(&locks->counted);
}

static void wait_for_flock(const struct timespec *unused)
{
	flock(flock_file, LOCK_EX);
}

static void wait_for_ofd_lock(const struct timespec *unused)
{
	fcntl(ofd_file, F_OFD_SETLKW, &locks->range);
}

static void wait_for_posix_lock(const struct timespec *unused)
{
	fcntl(posix_file, F_SETLKW, &locks->range);
}

static void pass_through(pthread_mutex_t *mutex, const struct timespec *deadline)
{
	if (!pthread_mutex_timedlock(mutex, deadline))
		pthread_mutex_unlock(mutex);
}

static void wait_for_mutex(const struct timespec *deadline)
{
	pass_through(&locks->mutex, deadline);
}

static void wait_for_pi_mutex(const struct timespec *deadline)
{
	pass_through(&locks->inheriting, deadline);
}

static void wait_for_shared_mutex(const struct timespec *deadline)
{
	pass_through(shared_mutex, deadline);
}

static void wait_to_read(const struct timespec *deadline)
{
	if (!pthread_rwlock_timedrdlock(&locks->written, deadline))
		pthread_rwlock_unlock(&locks->written);
}

static void wait_to_write(const struct timespec *deadline)
{
	if (!pthread_rwlock_timedwrlock(&locks->read, deadline))
		pthread_rwlock_unlock(&locks->read);
}

static void wait_for_condvar(const struct timespec *deadline)
{
	pthread_mutex_lock(&locks->of_condvar);
	pthread_cond_timedwait(&locks->condvar, &locks->of_condvar, deadline);
	pthread_mutex_unlock(&locks->of_condvar);
}

static void wait_for_semaphore(const struct timespec *deadline)
{
	sem_timedwait(&locks->semaphore, deadline);
}

static void sleep_on_word(void)
{
	const struct timespec patience = { .tv_nsec = LONGEST_PATIENCE_NS };
	static int word;

	syscall(SYS_futex, &word, FUTEX_WAIT, 0, &patience);
}

/* Its return address and its callers' frames become garbage, of which some points at code. */
static __attribute__((noinline)) void wait_on_broken_stack(const struct timespec *unused)
{
	volatile unsigned long *frames = __builtin_frame_address(0);
	const unsigned long bases[] = { 0, (unsigned long)live, (unsigned long)flock,
					(unsigned long)frames, -PAGE };

	for (;;) {
		for (int i = 0; i < BROKEN_WORDS; i++)
			frames[i + 1] = bases[draw() % ARRAY_SIZE(bases)] + draw() % PAGE;
		sleep_on_word();
	}
}

static void wait_without_stack(const struct timespec *unused)
{
	const unsigned long places[] = { 0, 1, (unsigned long)stacks - 8, 1UL << 47, -8 };
	unsigned long place = places[draw() % ARRAY_SIZE(places)];
	static int word;

#ifdef __aarch64__
	asm volatile("mov sp, %0; 1: mov x0, %1; mov x1, %2; mov x2, xzr; mov x3, xzr;"
		     "mov x8, %3; svc #0; b 1b"
		     :
		     : "r"(place), "r"(&word), "i"(FUTEX_WAIT_PRIVATE), "i"(SYS_futex)
		     : "x0", "x1", "x2", "x3", "x8");
#else
	asm volatile("mov %0, %%rsp; xor %%r10d, %%r10d; 1: mov %1, %%eax; syscall; jmp 1b"
		     :
		     : "b"(place), "i"(SYS_futex), "D"(&word), "S"(FUTEX_WAIT_PRIVATE), "d"(0));
#endif
	__builtin_unreachable();
}

static struct waiter {
	void (*wait)(const struct timespec *deadline);
	long call; /* in which it is known to sleep before the fate; 0 if it comes and goes */
	pid_t tid;
} waiters[] = {
	{ wait_for_counted_mutex, SYS_futex },
	{ wait_for_flock, SYS_flock },
	{ wait_for_ofd_lock, SYS_fcntl },
	{ wait_for_posix_lock, SYS_fcntl },
	{ wait_for_mutex },
	{ wait_for_pi_mutex },
	{ wait_for_shared_mutex },
	{ wait_to_read },
	{ wait_to_write },
	{ wait_for_condvar },
	{ wait_for_semaphore },
	{ wait_on_broken_stack },
	{ wait_without_stack },
};

/* Half of those that may give up do, so that waits also begin while the fate is under way. */
static void *run_waiter(void *argument)
{
	volatile unsigned long room_to_break[BROKEN_WORDS] __attribute__((unused)) = {};
	struct waiter *waiter = argument;
	long patience_ns = draw() % 2 ? draw() % LONGEST_PATIENCE_NS : 1000L * NSEC_PER_SEC;
	struct timespec deadline;

	__atomic_store_n(&waiter->tid, gettid(), __ATOMIC_RELAXED);
	do {
		clock_gettime(CLOCK_REALTIME, &deadline);
		deadline.tv_nsec += patience_ns;
		deadline.tv_sec += deadline.tv_nsec / NSEC_PER_SEC;
		deadline.tv_nsec %= NSEC_PER_SEC;
		waiter->wait(&deadline);
		live();
	} while (!waiter->call);
	return NULL;
}

static bool task_file_matches(pid_t tid, const char *name, const char *format, void *value)
{
	char path[64];
	bool matches;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%d/%s", tid, name);
	file = fopen(path, "r");
	REQUIRE(file);
	matches = fscanf(file, format, value) == 1;
	fclose(file);
	return matches;
}

/* The kernel shows a task's call only once that task is off its CPU. */
static bool is_asleep(const struct waiter *waiter)
{
	pid_t tid = __atomic_load_n(&waiter->tid, __ATOMIC_RELAXED);
	char state;
	long call;

	return tid && task_file_matches(tid, "stat", "%*d %*s %c", &state) && state == 'S' &&
	       task_file_matches(tid, "syscall", "%ld", &call) && call == waiter->call;
}

static void count_extra_sleeps(pid_t tid)
{
	long sleeps = sleeps_of(tid);

	REQUIRE(sleeps > sleeps_before_mutex);
	__atomic_add_fetch(extra_sleeps, sleeps - sleeps_before_mutex - 1, __ATOMIC_RELAXED);
}

static void *map(void *address, size_t size, int flags, int fd)
{
	void *memory = mmap(address, size, PROT_READ | PROT_WRITE, flags, fd, 0);

	REQUIRE(memory != MAP_FAILED);
	return memory;
}

static void hold_new_mutex(pthread_mutex_t *mutex, int protocol, int sharing)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, protocol);
	pthread_mutexattr_setpshared(&attributes, sharing);
	REQUIRE(!pthread_mutex_init(mutex, &attributes) && !pthread_mutex_lock(mutex));
}

static void hold_locks(const char *file)
{
	held_file = open(file, O_RDWR | O_CREAT, 0600);
	flock_file = open(file, O_RDWR);
	ofd_file = open(file, O_RDWR);
	REQUIRE(flock_file >= 0 && ofd_file >= 0 && !ftruncate(held_file, PAGE) && !unlink(file));
	shared_mutex = map(NULL, PAGE, MAP_SHARED, flock_file);
	map(locks, PAGE, ANONYMOUS | MAP_FIXED_NOREPLACE, -1);
	locks->range.l_type = F_WRLCK;
	REQUIRE(!flock(held_file, LOCK_EX) && !fcntl(held_file, F_OFD_SETLK, &locks->range));

	hold_new_mutex(&locks->counted, PTHREAD_PRIO_NONE, PTHREAD_PROCESS_PRIVATE);
	hold_new_mutex(&locks->mutex, PTHREAD_PRIO_NONE, PTHREAD_PROCESS_PRIVATE);
	hold_new_mutex(&locks->inheriting, PTHREAD_PRIO_INHERIT, PTHREAD_PROCESS_PRIVATE);
	hold_new_mutex(shared_mutex, PTHREAD_PRIO_NONE, PTHREAD_PROCESS_SHARED);
	REQUIRE(!pthread_rwlock_wrlock(&locks->written) && !pthread_rwlock_rdlock(&locks->read));
	REQUIRE(!sem_init(&locks->semaphore, 0, 0));
}

static void start_waiters(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	stacks = map(NULL, ARRAY_SIZE(waiters) * STACK_SIZE, ANONYMOUS, -1);
	pthread_attr_init(&attributes);
	for (size_t i = 0; i < ARRAY_SIZE(waiters); i++) {
		pthread_attr_setstack(&attributes, stacks + i * STACK_SIZE, STACK_SIZE);
		REQUIRE(!pthread_create(&thread, &attributes, run_waiter, &waiters[i]));
	}
	for (size_t i = 0; i < ARRAY_SIZE(waiters); i++)
		REQUIRE(!waiters[i].call || EVENTUALLY(is_asleep(&waiters[i])));
}

static void release(void)
{
	pthread_mutex_unlock(&locks->counted);
	pthread_mutex_unlock(&locks->mutex);
	pthread_mutex_unlock(&locks->inheriting);
	pthread_mutex_unlock(shared_mutex);
	pthread_rwlock_unlock(&locks->written);
	pthread_rwlock_unlock(&locks->read);
	pthread_cond_broadcast(&locks->condvar);
	sem_post(&locks->semaphore);
}

static void *end_soon(void *unused)
{
	live();
	if (draw() % 2)
		raise(SIGKILL);
	_exit(0);
}

static void *exec_self(void *unused)
{
	execl("/proc/self/exe", "deserters", "--again", NULL);
	err(1, "exec");
}

static void in_thread(void *(*run)(void *))
{
	pthread_t thread;

	REQUIRE(!pthread_create(&thread, NULL, run, NULL));
}

static void holder_exits(void)
{
	in_thread(end_soon);
	syscall(SYS_exit, 0);
}

static void exec_in_any_thread(void)
{
	if (draw() % 2)
		exec_self(NULL);
	in_thread(exec_self);
	pause();
}

/* The child's locks name a holder in another process, and it keeps the files' locks. */
static void fork_a_waiter(void)
{
	struct timespec deadline = { time(NULL) + 1 };
	pid_t child = fork();

	REQUIRE(child >= 0);
	if (child)
		return;
	in_thread(end_soon);
	pass_through(draw() % 2 ? shared_mutex : &locks->mutex, &deadline);
}

static void close_files(void)
{
	close(flock_file);
	close(ofd_file);
	close(posix_file);
	live();
	close(held_file);
}

static void replace(void *memory, size_t size)
{
	switch (draw() % 4) {
	case 0:
		REQUIRE(!munmap(memory, size));
		break;
	case 1:
		map(memory, size, ANONYMOUS | MAP_FIXED, -1);
		break;
	case 2:
		map(memory, size, MAP_SHARED | MAP_FIXED, held_file);
		break;
	default:
		REQUIRE(!mprotect(memory, size, PROT_NONE));
	}
}

static void replace_locks(void)
{
	replace(locks, PAGE);
	replace(shared_mutex, PAGE);
	REQUIRE(!ftruncate(held_file, 0));
}

static void replace_stacks(void)
{
	replace(stacks, ARRAY_SIZE(waiters) * STACK_SIZE);
	live();
	release();
}

static int garbage_id(void)
{
	const int ids[] = { 1,	       2,
			    -1,	       INT_MAX,
			    getppid(), draw() % getpid(),
			    draw(),    waiters[draw() % ARRAY_SIZE(waiters)].tid };

	return ids[draw() % ARRAY_SIZE(ids)];
}

static void forge_owners(void)
{
	for (int i = 0; i < 3; i++) {
		locks->mutex.__data.__owner = garbage_id();
		locks->written.__data.__cur_writer = garbage_id();
		shared_mutex->__data.__owner = garbage_id();
		live();
	}
	locks->inheriting.__data.__lock = garbage_id();
}

static const struct fate {
	const char *name;
	void (*befall)(void);
	bool may_crash;
} fates[] = {
	{ "ends", live },
	{ "releases", release },
	{ "holder-exits", holder_exits, true },
	{ "execs", exec_in_any_thread },
	{ "forks", fork_a_waiter },
	{ "closes", close_files },
	{ "loses-locks", replace_locks, true },
	{ "loses-stacks", replace_stacks, true },
	{ "forges-owners", forge_owners, true },
};

static pid_t start_deserter(const struct fate *fate)
{
	unsigned int own_seed = draw();
	pid_t pid = fork();

	REQUIRE(pid >= 0);
	if (pid)
		return pid;
	seed = own_seed;
	/* A failure to set the scene must not pass for the fate's crash. */
	signal(SIGABRT, _exit);
	hold_locks(fate->name);
	start_waiters();
	live();
	count_extra_sleeps(waiters[0].tid);
	signal(SIGABRT, SIG_DFL);
	/* The C library has its say before it aborts. */
	if (fate->may_crash)
		close(STDERR_FILENO);
	fate->befall();
	end_soon(NULL);
	abort();
}

static void await_deserter(const struct fate *fate, pid_t pid)
{
	int status;

	REQUIRE(waitpid(pid, &status, 0) == pid);
	if (status && !(WIFSIGNALED(status) && (fate->may_crash || WTERMSIG(status) == SIGKILL)))
		errx(1, "the process that %s ended with status %#x", fate->name, status);
}

int main(int argc, char **argv)
{
	pid_t pids[ARRAY_SIZE(fates)];

	if (argc == 2 && !strcmp(argv[1], "--again")) {
		sleep_on_word();
		return 0;
	}
	if (argc != 3)
		errx(2, "usage: deserters SEED ADDRESS");
	seed = atoi(argv[1]);
	locks = (void *)strtoul(argv[2], NULL, 0);
	REQUIRE(!setrlimit(RLIMIT_CORE, &(struct rlimit){}) && !prctl(PR_SET_CHILD_SUBREAPER, 1));
	extra_sleeps = map(NULL, PAGE, MAP_SHARED | MAP_ANONYMOUS, -1);
	posix_file = open("posix", O_RDWR | O_CREAT, 0600);
	REQUIRE(!lockf(posix_file, F_TLOCK, 0));

	for (size_t i = 0; i < ARRAY_SIZE(fates); i++)
		pids[i] = start_deserter(&fates[i]);
	live();
	REQUIRE(!unlink(argv[0]) && !unlink("posix"));
	for (size_t i = 0; i < ARRAY_SIZE(fates); i++)
		await_deserter(&fates[i], pids[i]);
	while (wait(NULL) > 0)
		;
	printf("%zu %ld\n", ARRAY_SIZE(fates), *extra_sleeps);
	return 0;
}
