// SPDX-License-Identifier: GPL-2.0
#include <malloc.h>
#include <signal.h>
#include <sys/prctl.h>

#include "locks.h"

#define CASHIERS 8
#define CLERKS 3
#define AUDIT_US 300000
#define FILING_US 10000
#define ALLOCATORS 4
#define BUFFER_SIZE (256 << 10)
#define FUTEX_BUCKETS 4096

#ifndef PR_FUTEX_HASH
#define PR_FUTEX_HASH 78
#define PR_FUTEX_HASH_SET_SLOTS 1
#endif

static void start_crowd(int count, const char *name, void *(*body)(void *))
{
	while (count--)
		start_thread(name, body, NULL);
}

static void stay(void)
{
	tell("playing");
	pause();
}

static FRAME void book_sale(void)
{
	pthread_mutex_lock(&ledger_lock);
	usleep(1000);
	pthread_mutex_unlock(&ledger_lock);
}

static FRAME void *run_cashier(void *unused)
{
	for (;;) {
		book_sale();
		usleep(200);
	}
	return NULL;
}

void play_rush(const char *unused)
{
	await_cue();
	start_crowd(CASHIERS, "cashier", run_cashier);
	stay();
}

/* Who holds the lock, and how long others have waited for each. It is changed under that lock. */
struct turns {
	_Atomic int waiters;
	uint64_t caused_ns[2]; /* by the clerks, and by the auditor */
	_Atomic bool is_over;
	_Atomic int running;
};

static struct turns *turns;
static struct lock chosen;

static __always_inline void take_turn(struct lock *lock, bool is_auditor)
{
	uint64_t until_ns, before_ns;

	turns->waiters++;
	lock_take(lock, false);
	turns->waiters--;
	before_ns = now_ns();
	until_ns = before_ns + (is_auditor ? AUDIT_US : FILING_US) * 1000ULL;
	while (before_ns < until_ns) {
		uint64_t after_ns;

		usleep(FILING_US / 2);
		after_ns = now_ns();
		turns->caused_ns[is_auditor] += (after_ns - before_ns) * turns->waiters;
		before_ns = after_ns;
	}
	lock_release(lock);
}

static FRAME void audit_ledger(struct lock *lock)
{
	take_turn(lock, true);
}

static FRAME void file_receipt(struct lock *lock)
{
	take_turn(lock, false);
}

static void *take_turns(void *is_auditor)
{
	struct lock lock = chosen;

	lock_open(&lock);
	while (!turns->is_over) {
		(is_auditor ? audit_ledger : file_receipt)(&lock);
		/* Or it would take the lock again before the one whom it woke. */
		usleep(FILING_US);
	}
	turns->running--;
	return NULL;
}

/* The account is the auditor's share of all waiting, in percent. */
void play_turns(const char *lock)
{
	turns = shared_page();
	turns->running = CLERKS + 1;
	chosen = lock_named(lock);
	await_cue();
	for (long i = 0; i <= CLERKS; i++) {
		if (chosen.needs_processes)
			start_process(i ? "clerk" : "auditor", take_turns, (void *)(long)!i);
		else
			start_thread(i ? "clerk" : "auditor", take_turns, (void *)(long)!i);
	}
	usleep(5 * AUDIT_US);
	turns->is_over = true;
	WAIT_UNTIL(!turns->running);
	tell("%d", (int)(100 * turns->caused_ns[1] / (turns->caused_ns[0] + turns->caused_ns[1])));
}

static FRAME void *make_order(size_t size)
{
	return malloc(size);
}

static FRAME void drop_order(void *order)
{
	free(order);
}

static FRAME void *run_packer(void *unused)
{
	for (unsigned int i = 0;; i++)
		drop_order(make_order(2048 + i % 64 * 64));
	return NULL;
}

void play_arena(const char *unused)
{
	REQUIRE(mallopt(M_ARENA_MAX, 1));
	await_cue();
	start_crowd(ALLOCATORS, "packer", run_packer);
	stay();
}

static FRAME void use_buffer(void)
{
	char *buffer = malloc(BUFFER_SIZE);

	/* The compiler would leave out a buffer that nothing uses. */
	__asm__("" : : "r"(buffer) : "memory");
	free(buffer);
}

static FRAME void *run_printer(void *unused)
{
	for (;;)
		use_buffer();
	return NULL;
}

/* A fixed threshold keeps glibc from raising it after the first free(). */
void play_buffers(const char *unused)
{
	REQUIRE(mallopt(M_MMAP_THRESHOLD, BUFFER_SIZE / 2));
	await_cue();
	start_crowd(ALLOCATORS, "printer", run_printer);
	stay();
}

struct idler {
	pthread_mutex_t mutex;
	pthread_cond_t work;
	pthread_t thread;
	bool is_dismissed;
};

static struct idler *idlers;
static _Atomic int nr_idle;
static _Atomic bool is_closing;

static FRAME void *await_work(void *argument)
{
	struct idler *idler = argument;

	pthread_mutex_lock(&idler->mutex);
	nr_idle++;
	while (!idler->is_dismissed)
		pthread_cond_wait(&idler->work, &idler->mutex);
	return NULL;
}

static void start_idlers(int count)
{
	/* Recent kernels would hash them all into four buckets a CPU, and stall. Old ones refuse. */
	prctl(PR_FUTEX_HASH, PR_FUTEX_HASH_SET_SLOTS, FUTEX_BUCKETS, 0, 0);
	idlers = calloc(count, sizeof(*idlers));
	for (int i = 0; i < count; i++)
		idlers[i].thread = start_thread("idler", await_work, &idlers[i]);
	WAIT_UNTIL(nr_idle == count);
}

/* Each wakes, finds nothing to do, and sleeps again. */
static void *rouse_idlers(void *unused)
{
	while (!is_closing) {
		for (int i = 0; i < nr_idle; i++)
			pthread_cond_signal(&idlers[i].work);
		usleep(20000);
	}
	return NULL;
}

void play_idlers(const char *count)
{
	start_idlers(atoi(count));
	await_cue();
	start_thread("rouser", rouse_idlers, NULL);
	stay();
}

/* Thousands of threads that exit at once can keep RCU's own from an emulated CPU until it warns. */
static void dismiss_one_by_one(void)
{
	for (struct idler *idler = idlers; idler < idlers + nr_idle; idler++) {
		pthread_mutex_lock(&idler->mutex);
		idler->is_dismissed = true;
		pthread_mutex_unlock(&idler->mutex);
		pthread_cond_signal(&idler->work);
		pthread_join(idler->thread, NULL);
	}
}

/* A second cue closes the shop. */
void play_duel_among(const char *count)
{
	pthread_t rouser;

	start_idlers(atoi(count));
	rouser = start_thread("rouser", rouse_idlers, NULL);
	play_duel("mutex");
	getchar();
	is_closing = true;
	pthread_join(rouser, NULL);
	dismiss_one_by_one();
	tell("closed");
}
