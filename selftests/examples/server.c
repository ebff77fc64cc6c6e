// SPDX-License-Identifier: GPL-2.0
/*
 * The patient of docs/guide.rst. Its workers stall whenever its reporter starts a helper
 * with fork(), which copies the page tables of the whole cache.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define CACHE_BYTES (128UL << 20)
#define REQUEST_BYTES (16UL << 10)
#define NR_WORKERS 3

static void *allocate(size_t bytes)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void *serve(void *unused)
{
	prctl(PR_SET_NAME, "worker");
	for (;;) {
		munmap(allocate(REQUEST_BYTES), REQUEST_BYTES);
		usleep(5000);
	}
	return NULL;
}

static void run_helper(void)
{
	if (!fork())
		_exit(execl("/bin/true", "true", NULL));
	wait(NULL);
}

int main(void)
{
	pthread_t worker;

	/* Huge pages would leave few page tables to copy. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	allocate(CACHE_BYTES);
	for (int i = 0; i < NR_WORKERS; i++)
		pthread_create(&worker, NULL, serve, NULL);

	prctl(PR_SET_NAME, "reporter");
	puts("ready");
	fflush(stdout);
	for (;;) {
		usleep(250000);
		run_helper();
	}
}
