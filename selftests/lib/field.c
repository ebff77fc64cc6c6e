// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "field.h"
#include "require.h"

#define THREAD_STACK_SIZE (64 * 1024)
#define MAX_SKEW 50

/* One of each pair makes as many more as the other makes fewer. */
static unsigned int batch_of(const struct field *field, unsigned int index)
{
	unsigned int skew = index / 2 % MAX_SKEW + 1;

	if (index % 2)
		return field->batch - skew;
	return index + 1 < field->nr_threads ? field->batch + skew : field->batch;
}

static void *scatter(void *argument)
{
	struct field_thread *self = argument;
	struct field *field = self->field;
	unsigned int index = self - field->threads;
	struct known_scatter request = { batch_of(field, index), field->stacks, index };

	self->tid = syscall(SYS_gettid);
	pthread_barrier_wait(&field->gate);
	do {
		REQUIRE(!ioctl(field->fd, KNOWN_IOC_SCATTER, &request));
		self->waits += request.waits;
		request.seed += field->nr_threads;
	} while (__atomic_load_n(&field->repeats, __ATOMIC_RELAXED));
	return NULL;
}

void field_start(struct field *field)
{
	pthread_attr_t attributes;

	REQUIRE(field->batch > MAX_SKEW);
	field->nr_threads = field->nr_threads ?: 1;
	field->stacks = field->stacks ?: 1;
	field->locks = calloc(field->nr_locks, sizeof(*field->locks));
	field->threads = calloc(field->nr_threads, sizeof(*field->threads));
	field->fd = open(KNOWN_DEVICE, O_RDWR | O_CLOEXEC);
	REQUIRE(field->locks && field->threads && field->fd >= 0);
	REQUIRE(!ioctl(field->fd, KNOWN_IOC_FIELD, field->nr_locks));

	pthread_barrier_init(&field->gate, NULL, field->nr_threads + 1);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
	pthread_attr_setguardsize(&attributes, 0);
	for (unsigned int i = 0; i < field->nr_threads; i++) {
		struct field_thread *thread = &field->threads[i];

		thread->field = field;
		errno = pthread_create(&thread->thread, &attributes, scatter, thread);
		REQUIRE(!errno);
	}
	pthread_attr_destroy(&attributes);
	pthread_barrier_wait(&field->gate);
}

static int compare_addresses(const void *a, const void *b)
{
	const struct known_field_lock *left = a, *right = b;

	return (left->address > right->address) - (left->address < right->address);
}

void field_finish(struct field *field)
{
	__atomic_store_n(&field->repeats, false, __ATOMIC_RELAXED);
	for (unsigned int i = 0; i < field->nr_threads; i++)
		pthread_join(field->threads[i].thread, NULL);

	REQUIRE(!ioctl(field->fd, KNOWN_IOC_FIELD_COUNTS, field->locks));
	qsort(field->locks, field->nr_locks, sizeof(*field->locks), compare_addresses);
	for (unsigned int i = 0; i < field->nr_locks; i++)
		field->waits += field->locks[i].waits;
}

const struct known_field_lock *field_lock(const struct field *field, __u64 address)
{
	struct known_field_lock wanted = { .address = address };

	return bsearch(&wanted, field->locks, field->nr_locks, sizeof(wanted), compare_addresses);
}
