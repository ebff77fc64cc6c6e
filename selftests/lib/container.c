// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "container.h"
#include "facts.h"
#include "text.h"

#define STORE "/tmp/container"
#define ROOT STORE "/root"

struct job {
	void (*work)(const char *text);
	char text[128];
};

const char *container_obstacle(const struct container *container)
{
	return container->is_overlay && !kernel_has("overlayfs") ? "this kernel has no overlayfs" :
								   NULL;
}

static void mount_in_root(const char *source, const char *name, const char *type)
{
	REQUIRE(!mkdir(name + 1, 0755));
	REQUIRE(!mount(source, name + 1, type, type ? 0 : MS_BIND, NULL));
}

static void mount_root(bool is_overlay)
{
	REQUIRE(!mount("store", STORE, "tmpfs", 0, NULL) && !mkdir(ROOT, 0755));
	if (!is_overlay) {
		REQUIRE(!mount(ROOT, ROOT, NULL, MS_BIND, NULL));
		return;
	}
	REQUIRE(!mkdir(STORE "/image", 0755) && !mkdir(STORE "/diff", 0755));
	REQUIRE(!mkdir(STORE "/work", 0755));
	REQUIRE(!mount("overlay", ROOT, "overlay", 0,
		       "lowerdir=" STORE "/image,upperdir=" STORE "/diff,workdir=" STORE "/work"));
}

static void change_root(const struct container *container)
{
	static const char *const lent[] = { "/bin", "/dev", "/lib", "/lib64", "/sys", "/usr" };

	REQUIRE(!mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	mount_root(container->is_overlay);
	REQUIRE(!chdir(ROOT));
	for (size_t i = 0; i < ARRAY_SIZE(lent); i++)
		if (!access(lent[i], F_OK))
			mount_in_root(lent[i], lent[i], NULL);
	mount_in_root("proc", "/proc", "proc");
	if (container->volume)
		mount_in_root(container->volume, CONTAINER_VOLUME, NULL);
	REQUIRE(!syscall(SYS_pivot_root, ".", ".") && !umount2(".", MNT_DETACH) && !chdir("/"));
}

static void __attribute__((noreturn)) be_init(const struct container *container, int socket)
{
	struct job job;
	int status = 0;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, CONTAINER_INIT);
	change_root(container);
	while (write(socket, &status, sizeof(status)) > 0 && read(socket, &job, sizeof(job)) > 0) {
		pid_t worker = fork();

		if (!worker) {
			prctl(PR_SET_NAME, "box-worker");
			job.work(job.text);
			_exit(0);
		}
		REQUIRE(waitpid(worker, &status, 0) == worker);
	}
	_exit(0);
}

static void await_success(const struct container *container)
{
	int status;

	REQUIRE(read(container->socket, &status, sizeof(status)) == sizeof(status) && !status);
}

void container_start(struct container *container)
{
	int ends[2];

	REQUIRE(!mkdir(STORE, 0755) || errno == EEXIST);
	REQUIRE(!socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends));
	container->init = syscall(SYS_clone, CLONE_NEWNS | CLONE_NEWPID | SIGCHLD, 0L, 0L, 0L, 0L);
	REQUIRE(container->init >= 0);
	if (!container->init)
		be_init(container, ends[1]);
	close(ends[1]);
	container->socket = ends[0];
	snprintf(container->prefix, sizeof(container->prefix),
		 CONTAINER_INIT "[%d]:", container->init);
	await_success(container);
}

void container_run(const struct container *container, void (*work)(const char *), const char *text)
{
	struct job job = { work };

	snprintf(job.text, sizeof(job.text), "%s", text);
	REQUIRE(write(container->socket, &job, sizeof(job)) == sizeof(job));
	await_success(container);
}

static int open_namespace(const struct container *container, const char *kind)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/ns/%s", container->init, kind);
	return open(path, O_RDONLY | O_CLOEXEC);
}

void container_enter(const struct container *container)
{
	int mounts = open_namespace(container, "mnt"), status;
	pid_t child;

	REQUIRE(!setns(open_namespace(container, "pid"), CLONE_NEWPID));
	child = fork();
	REQUIRE(child >= 0);
	if (!child) {
		REQUIRE(!setns(mounts, CLONE_NEWNS));
		return;
	}
	REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status));
	_exit(WEXITSTATUS(status));
}

void container_stop(struct container *container)
{
	REQUIRE(!kill(container->init, SIGKILL) && waitpid(container->init, NULL, 0) > 0);
	close(container->socket);
}
