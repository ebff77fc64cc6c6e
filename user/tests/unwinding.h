/* SPDX-License-Identifier: GPL-2.0 */
/* The unwinder and the reader in one process, with no module and no deputy. */
#ifndef TESTS_UNWINDING_H
#define TESTS_UNWINDING_H

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "model/type.h"
#include "symbols/user_stacks.h"

#define STACK_ID 1
/* In DWARF, on x86-64. */
#define FRAME_POINTER 6
#define STACK_POINTER 7
#define NR_REGISTERS 17

static struct user_stacks reader;
static int to_reader;

static inline void tell_reader(const void *report, size_t size)
{
	int unread;

	if (write(to_reader, &size, sizeof(size)) < 0 || write(to_reader, report, size) < 0)
		abort();
	/* It only listens to a deputy that has a process. */
	reader.deputy.child = getpid();
	do
		user_stacks_tend(&reader);
	while (!ioctl(reader.deputy.socket, FIONREAD, &unread) && unread);
	reader.deputy.child = 0;
}

/* The reader forgets what it was told. Its unwinder has the wishes of -U -u. */
static inline void restart_reader(void)
{
	static const struct device no_device = { .fd = -1 };
	static int ends[2];

	if (!ends[1] && socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		abort();
	to_reader = ends[1];
	user_stacks_close(&reader);
	reader = (struct user_stacks){
		.device = &no_device,
		.unwinder = { -1, USER_LOCK_TYPES, LOCKSTAT_MAX_FRAMES, true, .send = tell_reader },
		.deputy.socket = ends[0],
	};
}

/* NULL if the reader has not been told of it. */
static inline const struct user_stack *told_stack(void)
{
	return user_stack_of(&reader, STACK_ID, &(struct wait_record){});
}

#endif /* TESTS_UNWINDING_H */
