// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "frozen.h"
#include "links.h"
#include "mount.h"
#include "text.h"

/* From linux/fs.h, which older C libraries cannot have beside sys/mount.h. */
#ifndef FIFREEZE
#define FIFREEZE _IOWR('X', 119, int)
#define FITHAW _IOWR('X', 120, int)
#endif

#define DIRECTORY "/mnt"
#define ROOT DIRECTORY "/root"
#define IMAGE DIRECTORY "/image"

const char *frozen_obstacle(void)
{
	return access("/sys/block", F_OK) ? "this kernel has no block devices" : NULL;
}

static void __attribute__((noreturn)) write_for_ever(void)
{
	static char block[64 << 10];
	int fd = open(ROOT "/file", O_WRONLY | O_CREAT, 0600);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, FROZEN_WRITER_NAME);
	/* The pause leaves the CPUs to the reader. */
	while (pwrite(fd, block, sizeof(block), 0) > 0)
		usleep(5000);
	abort();
}

/* A task that is stuck on a frozen filesystem cannot be killed, and would hang the guest. */
static void start_keeper(struct frozen *frozen)
{
	int ends[2];
	char byte;

	REQUIRE(!pipe2(ends, O_CLOEXEC));
	frozen->keeper = fork();
	REQUIRE(frozen->keeper >= 0);
	if (!frozen->keeper) {
		/* The harness kills the test's process group. */
		setsid();
		close(ends[1]);
		_exit(read(ends[0], &byte, 1) || ioctl(frozen->root, FITHAW, 0));
	}
	close(ends[0]);
	frozen->leash = ends[1];
}

void frozen_start(struct frozen *frozen)
{
	mount_privately("tmpfs", DIRECTORY, "tmpfs", NULL);
	REQUIRE(!system("mkdir " ROOT " && mkfs.ext4 -q -O ^has_journal " IMAGE " 2M >/dev/null"));
	REQUIRE(!system("modprobe loop && mount -t ext4 -o loop " IMAGE " " ROOT));
	frozen->root = open(ROOT, O_RDONLY | O_CLOEXEC);
	REQUIRE(frozen->root >= 0);
	for (int i = 0; i < FROZEN_WRITERS; i++) {
		frozen->writers[i] = fork();
		REQUIRE(frozen->writers[i] >= 0);
		if (!frozen->writers[i])
			write_for_ever();
	}
	start_keeper(frozen);
}

static bool is_uninterruptible(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	return strstr(text_read(open(path, O_RDONLY | O_CLOEXEC)), "\nState:\tD");
}

void frozen_freeze(const struct frozen *frozen)
{
	REQUIRE(!ioctl(frozen->root, FIFREEZE, 0));
	for (int i = 0; i < FROZEN_WRITERS; i++) {
		WAIT_UNTIL(is_uninterruptible(frozen->writers[i]));
		links_await_sleep(frozen->writers[i]);
	}
}

void frozen_end(struct frozen *frozen)
{
	if (!frozen->keeper)
		return;
	close(frozen->leash);
	waitpid(frozen->keeper, NULL, 0);
	for (int i = 0; i < FROZEN_WRITERS; i++) {
		kill(frozen->writers[i], SIGKILL);
		waitpid(frozen->writers[i], NULL, 0);
	}
	close(frozen->root);
	*frozen = (struct frozen){};
}
