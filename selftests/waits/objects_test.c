// SPDX-License-Identifier: GPL-2.0
/* Each kind of object that -l gives a lock. Paths have a program of their own. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/loop.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "lib/actors.h"
#include "lib/affinity.h"
#include "lib/container.h"
#include "lib/facts.h"
#include "lib/files.h"
#include "lib/harness.h"
#include "lib/ledger.h"
#include "lib/mount.h"

#define DATA "/mnt"
#define GENERATIONS 40
#define NICE_CPU 1
#define ENOUGH_RQ_WAITS 12

/* clang-format off */
FIXTURE(objects) { };
/* clang-format on */

FIXTURE_SETUP(objects)
{
	if (kernel_has("preempt_rt"))
		SKIP_IN_SETUP(NO_RWSEM);
	ledger_open();
	mount_privately("tmpfs", DATA, "tmpfs", NULL);
}

FIXTURE_TEARDOWN(objects)
{
}

static bool map_and_unmap(int fd)
{
	return !munmap(mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0), 1);
}

TEST_F(objects, files_and_filesystems)
{
	struct reader *reader = reader_begin(LEDGER_VIEW);
	int file = make_file(DATA "/logs/app.log"), top = open(DATA, O_RDONLY);
	int directory = open(DATA "/logs", O_RDONLY), memory = memfd_create("scratch", 0);

	LEDGER_WRITE(file, DATA "/logs/app.log");
	LEDGER_WAIT("i_rwsem", directory, !mkdirat(directory, "old", 0700), DATA "/logs");
	LEDGER_WAIT("i_rwsem", top, !mkdirat(top, "old", 0700), DATA);
	LEDGER_WAIT("f_pos_lock", file, !lseek(file, 0, SEEK_SET), DATA "/logs/app.log");
	LEDGER_WAIT("i_mmap_rwsem", file, map_and_unmap(file), DATA "/logs/app.log");
	LEDGER_WAIT("s_umount", file, !syncfs(file), DATA);
	LEDGER_SPIN("i_lock", file, DATA "/logs/app.log");
	LEDGER_SPIN("i_pages", file, DATA "/logs/app.log");
	LEDGER_SPIN("d_lock", file, DATA "/logs/app.log");
	LEDGER_SPIN("d_lock", directory, DATA "/logs");
	LEDGER_WRITE(memory, "tmpfs 0:*:memfd:scratch");
	EXPECT_ALL_RIGHT(reader_json(reader_end(reader)));
}

/* Returns once it has that @name. */
static pid_t start_idler(const char *name)
{
	int ends[2];
	pid_t pid;
	char byte;

	REQUIRE(!pipe(ends));
	pid = fork();
	REQUIRE(pid >= 0);
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, name);
		REQUIRE(write(ends[1], "", 1) == 1);
		for (;;)
			pause();
	}
	REQUIRE(read(ends[0], &byte, 1) == 1 && !close(ends[0]) && !close(ends[1]));
	return pid;
}

static void end_process(pid_t pid)
{
	REQUIRE(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
}

static void wait_on_process(pid_t pid, const char *name)
{
	char path[32], byte;
	int fd;

	/* Fresh from a fork it takes page faults, and would wait for the lock as well. */
	await_state(pid, 'S');
	snprintf(path, sizeof(path), "/proc/%d/cmdline", pid);
	fd = open(path, O_RDONLY);
	LEDGER_WAIT("mmap_lock", pid, read(fd, &byte, 1) == 1, "%s[%d]", name, pid);
	close(fd);
	LEDGER_SPIN("siglock", pid, "%s[%d]", name, pid);
}

TEST_F(objects, processes_that_exit_and_leave_their_memory_to_the_next)
{
	struct reader *reader = reader_begin(LEDGER_VIEW);
	char name[16];

	/* A slab's objects come back to the CPU that freed them. */
	pin_to(0);
	for (int i = 0; i < GENERATIONS; i++) {
		pid_t pid;

		snprintf(name, sizeof(name), "svc-%d", i);
		pid = start_idler(name);
		wait_on_process(pid, name);
		end_process(pid);
	}
	EXPECT_ALL_RIGHT(reader_json(reader_end(reader)));
	EXPECT_LT(0, ledger_reuses());
}

/* On loopback, at a port of the kernel's choice. */
static int bound_socket(int type, struct sockaddr_in *address)
{
	socklen_t size = sizeof(*address);
	int fd = socket(AF_INET, type, 0);

	*address = (struct sockaddr_in){ AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	REQUIRE(!bind(fd, (void *)address, size) && !getsockname(fd, (void *)address, &size));
	return fd;
}

static void wait_on_internet_sockets(void)
{
	struct sockaddr_in server, client;
	int listener = bound_socket(SOCK_STREAM, &server);
	int caller = bound_socket(SOCK_STREAM, &client), accepted;

	REQUIRE(!listen(listener, 1) && !connect(caller, (void *)&server, sizeof(server)));
	accepted = accept(listener, NULL, NULL);
	LEDGER_SPIN("slock", listener, "tcp 127.0.0.1:%d", ntohs(server.sin_port));
	LEDGER_SPIN("slock", accepted, "tcp 127.0.0.1:%d -> 127.0.0.1:%d", ntohs(server.sin_port),
		    ntohs(client.sin_port));
	LEDGER_SPIN("slock", caller, "tcp 127.0.0.1:%d -> 127.0.0.1:%d", ntohs(client.sin_port),
		    ntohs(server.sin_port));

	for (int i = 0; i < GENERATIONS; i++) {
		int fd = bound_socket(SOCK_DGRAM, &server);

		LEDGER_SPIN("receive_queue", fd, "udp 127.0.0.1:%d", ntohs(server.sin_port));
		close(fd);
	}
}

static void wait_on_ipv6_socket(void)
{
	struct sockaddr_in6 address = { AF_INET6, .sin6_addr = in6addr_loopback };
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET6, SOCK_DGRAM, 0);

	REQUIRE(!bind(fd, (void *)&address, size) && !getsockname(fd, (void *)&address, &size));
	LEDGER_SPIN("slock", fd, "udp [::1]:%d", ntohs(address.sin6_port));
}

static void wait_on_unix_sockets(void)
{
	const struct sockaddr_un named = { AF_UNIX, DATA "/log" }, abstract = { AF_UNIX, "\0bus" };
	int server = socket(AF_UNIX, SOCK_DGRAM, 0), client = socket(AF_UNIX, SOCK_DGRAM, 0);
	int bus = socket(AF_UNIX, SOCK_STREAM, 0), pair[2];
	struct stat status;

	REQUIRE(!bind(server, (void *)&named, sizeof(named)));
	REQUIRE(!connect(client, (void *)&named, sizeof(named)));
	REQUIRE(!bind(bus, (void *)&abstract, offsetof(struct sockaddr_un, sun_path) + 4));
	REQUIRE(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair) && !fstat(pair[0], &status));
	LEDGER_SPIN("receive_queue", server, "unix " DATA "/log");
	LEDGER_SPIN("receive_queue", client, "unix -> " DATA "/log");
	LEDGER_SPIN("receive_queue", bus, "unix @bus");
	LEDGER_SPIN("receive_queue", pair[0], "unix socket:[%lu]", status.st_ino);
}

TEST_F(objects, sockets)
{
	struct reader *reader = reader_begin(LEDGER_VIEW);

	wait_on_internet_sockets();
	if (kernel_has("ipv6"))
		wait_on_ipv6_socket();
	wait_on_unix_sockets();
	EXPECT_ALL_RIGHT(reader_json(reader_end(reader)));
}

TEST_F(objects, queues_of_a_network_device)
{
	struct reader *reader = reader_begin(LEDGER_VIEW);

	LEDGER_SPIN("xmit_lock", 0, "objects0 queue 0");
	LEDGER_SPIN("xmit_lock", 3, "objects0 queue 3");
	EXPECT_ALL_RIGHT(reader_json(reader_end(reader)));
}

/* RHEL makes none unless asked. */
static int open_loop_device(int number)
{
	int control = open("/dev/loop-control", O_RDWR);
	char path[32];

	REQUIRE(ioctl(control, LOOP_CTL_ADD, number) == number || errno == EEXIST);
	close(control);
	snprintf(path, sizeof(path), "/dev/loop%d", number);
	return open(path, O_RDONLY);
}

TEST_F(objects, queues_of_block_devices)
{
	struct reader *reader;

	if (access("/sys/block", F_OK))
		SKIP(return, "this kernel has no block devices");
	ASSERT_EQ(0, system("modprobe loop"));
	reader = reader_begin(LEDGER_VIEW);
	LEDGER_SPIN("queue_lock", open_loop_device(0), "loop0");
	LEDGER_SPIN("queue_lock", open_loop_device(5), "loop5");
	EXPECT_ALL_RIGHT(reader_json(reader_end(reader)));
}

/* That takes the run queue's lock of the CPU where the target last ran. */
static pid_t start_renicer(int cpu, pid_t target)
{
	pid_t pid = fork();

	REQUIRE(pid >= 0);
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "renicer");
	pin_to(cpu);
	for (int nice = 0;; nice ^= 1)
		REQUIRE(!setpriority(PRIO_PROCESS, target, nice));
}

static __u64 waits_on_per_cpu_locks(int fd)
{
	struct snapshot rows = snapshot_take(fd, LOCKSTAT_CAPTURE_PRIVATE, 0, 0);
	__u64 waits = 0;

	for_each_snapshot_row(row, &rows) {
		if (device_symbol(fd, row->wait.lock).flags & LOCKSTAT_SYMBOL_PERCPU)
			waits += row->stats.count;
	}
	snapshot_free(&rows);
	return waits;
}

/* They are busy, so a capture of the test's own tells when to stop them, and not a reader. */
static void renice_on_all_cpus(const pid_t *targets, int nr_cpus)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK, 256);
	pid_t renicers[nr_cpus];
	int fd;

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		renicers[cpu] = start_renicer(cpu, targets[cpu]);
	config.processes = DEVICE_LIST(renicers, nr_cpus);
	fd = device_start(&config);
	while (waits_on_per_cpu_locks(fd) < ENOUGH_RQ_WAITS)
		usleep(50000);
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		end_process(renicers[cpu]);
	close(fd);
}

TEST_F(objects, the_cpu_of_a_run_queue)
{
	const int nr_cpus = get_nprocs();
	cpu_set_t all = allowed_cpus();
	json_object *own, *standing;
	pid_t targets[nr_cpus];
	struct reader *reader;

	pin_to(NICE_CPU);
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		targets[cpu] = start_idler("target");
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(all), &all));
	ASSERT_EQ(0, reader_run("start")->status || reader_run("reset")->status);
	reader = reader_begin(LEDGER_VIEW " -Y spinlock --comm renicer");
	renice_on_all_cpus(targets, nr_cpus);
	own = reader_json(reader_end(reader));
	standing = reader_json(reader_run("--json -l -Y spinlock"));
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		end_process(targets[cpu]);

	/* They also meet other CPUs' as they are scheduled. */
	EXPECT_LT(rows_waits(own, "symbol=rq_lock") / 2,
		  rows_waits(own, "symbol=rq_lock object=cpu%d", NICE_CPU));
	EXPECT_LT(0, rows_waits(standing, "symbol=rq_lock object=cpu%d", NICE_CPU));
	EXPECT_EQ(rows_count(standing, "symbol=rq_lock"),
		  rows_count(standing, "symbol=rq_lock object=cpu[0-9]*"));
}

static struct container container;

static void enter_container(void)
{
	container_enter(&container);
}

static void wait_on_init(const char *unused)
{
	wait_on_process(1, CONTAINER_INIT);
}

static void wait_on_named_socket(const char *path)
{
	struct sockaddr_un address = { AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0);

	strcpy(address.sun_path, path);
	REQUIRE(!bind(fd, (void *)&address, sizeof(address)));
	LEDGER_SPIN("receive_queue", fd, "unix %s", strstr(path, "secret") ? "socket:[*]" : path);
}

TEST_F(objects, a_container_is_told_only_of_its_own)
{
	pid_t outsider = start_idler("secret");
	struct reader *reader;

	container_start(&container);
	reader_prepare = enter_container;
	reader = reader_begin(LEDGER_VIEW);
	container_run(&container, wait_on_init, "");
	container_run(&container, wait_on_named_socket, "/inside");
	LEDGER_SPIN("siglock", outsider, "(outside)");
	wait_on_named_socket(DATA "/secret");
	EXPECT_ALL_RIGHT(reader_json(reader_end(reader)));
	EXPECT_EQ(NULL, strstr(reader->out, "secret"));
	container_stop(&container);
	end_process(outsider);
}

TEST_HARNESS_MAIN
