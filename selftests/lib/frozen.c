// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "actors.h"
#include "disk.h"
#include "frozen.h"
#include "keeper.h"
#include "links.h"
#include "require.h"

/* From linux/fs.h, which older C libraries cannot have beside sys/mount.h. */
#ifndef FIFREEZE
#define FIFREEZE _IOWR('X', 119, int)
#define FITHAW _IOWR('X', 120, int)
#endif

const char *frozen_obstacle(void)
{
	return disk_obstacle();
}

static void __attribute__((noreturn)) write_for_ever(void)
{
	static char block[64 << 10];
	int fd = open(DISK_ROOT "/file", O_WRONLY | O_CREAT, 0600);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, FROZEN_WRITER_NAME);
	/* The pause leaves the CPUs to the reader. */
	while (pwrite(fd, block, sizeof(block), 0) > 0)
		usleep(5000);
	abort();
}

/* A task that is stuck on a frozen filesystem cannot be killed, and would hang the guest. */
static void thaw(void *root)
{
	ioctl(*(int *)root, FITHAW, 0);
}

void frozen_mount(struct frozen *frozen)
{
	disk_mount(2);
	frozen->root = open(DISK_ROOT, O_RDONLY | O_CLOEXEC);
	REQUIRE(frozen->root >= 0);
	frozen->keeper = keeper_start(thaw, &frozen->root);
}

void frozen_start(struct frozen *frozen)
{
	frozen_mount(frozen);
	for (int i = 0; i < FROZEN_WRITERS; i++) {
		frozen->writers[i] = fork();
		REQUIRE(frozen->writers[i] >= 0);
		if (!frozen->writers[i])
			write_for_ever();
	}
}

void frozen_freeze(const struct frozen *frozen)
{
	REQUIRE(!ioctl(frozen->root, FIFREEZE, 0));
	for (int i = 0; i < FROZEN_WRITERS && frozen->writers[i]; i++) {
		await_state(frozen->writers[i], 'D');
		links_await_sleep(frozen->writers[i]);
	}
}

void frozen_thaw(struct frozen *frozen)
{
	thaw(&frozen->root);
}

void frozen_end(struct frozen *frozen)
{
	if (!frozen->keeper)
		return;
	keeper_end(&frozen->keeper);
	for (int i = 0; i < FROZEN_WRITERS && frozen->writers[i]; i++) {
		kill(frozen->writers[i], SIGKILL);
		waitpid(frozen->writers[i], NULL, 0);
	}
	close(frozen->root);
	*frozen = (struct frozen){};
}
