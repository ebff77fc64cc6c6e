// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family: it takes no request, and sends to one socket and no other. */
#include <fcntl.h>
#include <sched.h>
#include <stddef.h>
#include <time.h>

#include "lib/accuracy.h"
#include "lib/netlink.h"

#define PRIVATE LOCKSTAT_CAPTURE_PRIVATE
/* The kernel hands out process ids and negative numbers, and these are neither. */
#define PORT (1U << 23)
#define OTHER_PORT (PORT + 1)
#define RACERS 4
#define RACE_STEPS 24

FIXTURE(netlink)
{
	int fd;
	int socket;
};

FIXTURE_SETUP(netlink)
{
	load_modules("");
	self->fd = device_open();
	self->socket = netlink_open(NETLINK_GENERIC, PORT);
}

FIXTURE_TEARDOWN(netlink)
{
	close(self->fd);
}

#define CONTROL(request) device_control(self->fd, LOCKSTAT_IOC_##request, PRIVATE)

static int configure(int fd, __u32 port)
{
	struct lockstat_config config = stream_config(port);

	return device_ioctl(fd, LOCKSTAT_IOC_CONFIGURE, &config);
}

/* Starts the capture unless it runs, and returns once each wait has been sent or dropped. */
static void stream_waits(int fd, unsigned long count)
{
	REQUIRE(!device_control(fd, LOCKSTAT_IOC_START, PRIVATE));
	REQUIRE(!known_time_out(count));
	REQUIRE(!device_control(fd, LOCKSTAT_IOC_STOP, PRIVATE));
}

static int drain(int socket)
{
	struct message message;
	int count = 0;

	while (netlink_receive(socket, &message))
		count++;
	return count;
}

static __u64 drops(int fd)
{
	return device_status(fd, PRIVATE).stream_drops;
}

static struct message request_with_text(int family, int command, int type, const char *text)
{
	struct nlattr attribute = { .nla_len = NLA_HDRLEN + strlen(text) + 1, .nla_type = type };
	struct message request = {
		.header.nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN + NLA_ALIGN(attribute.nla_len)),
		.header.nlmsg_type = family,
		.header.nlmsg_flags = NLM_F_REQUEST,
		.generic.cmd = command,
	};

	strcpy(mempcpy(request.attributes, &attribute, sizeof(attribute)), text);
	return request;
}

/* The kernel has answered by the time that send() returns. */
static struct message ask(int socket, struct message request)
{
	struct message answer;

	REQUIRE(send(socket, &request, request.header.nlmsg_len, 0) == request.header.nlmsg_len);
	REQUIRE(netlink_receive(socket, &answer));
	return answer;
}

static struct message describe_family(int socket)
{
	return ask(socket, request_with_text(GENL_ID_CTRL, CTRL_CMD_GETFAMILY,
					     CTRL_ATTR_FAMILY_NAME, LOCKSTAT_GENL_NAME));
}

static int family_id(int socket)
{
	struct message family = describe_family(socket);
	__u16 id;

	message_get(&family, CTRL_ATTR_FAMILY_ID, &id, sizeof(id));
	return id;
}

/* The error with which @request is refused, after the assignments are made to a copy of it. */
#define REFUSAL(...)                                              \
	({                                                        \
		struct message copy = request, answer;            \
		__VA_ARGS__;                                      \
		answer = ask(self->socket, copy);                 \
		REQUIRE(answer.header.nlmsg_type == NLMSG_ERROR); \
		answer.answer.error;                              \
	})

TEST_F(netlink, family_has_no_operation_and_no_group)
{
	struct message family = describe_family(self->socket);
	__u32 version;

	message_get(&family, CTRL_ATTR_VERSION, &version, sizeof(version));
	EXPECT_EQ(LOCKSTAT_GENL_VERSION, version);
	EXPECT_FALSE(!!message_find(&family, CTRL_ATTR_OPS));
	EXPECT_FALSE(!!message_find(&family, CTRL_ATTR_MCAST_GROUPS));
}

TEST_F(netlink, requests_are_refused_and_disturb_no_stream)
{
	const int commands[] = { 0, LOCKSTAT_CMD_WAIT, LOCKSTAT_CMD_WAIT + 1, UINT8_MAX };
	int family = family_id(self->socket);

	ASSERT_EQ(0, configure(self->fd, PORT));
	ASSERT_EQ(0, CONTROL(START));
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		struct message request =
			request_with_text(family, commands[i], LOCKSTAT_ATTR_WAIT, "too short");

		EXPECT_EQ(-EOPNOTSUPP, REFUSAL());
		EXPECT_EQ(-EOPNOTSUPP, REFUSAL(copy.header.nlmsg_flags |= NLM_F_DUMP));
		EXPECT_EQ(-EOPNOTSUPP, REFUSAL(copy.generic.version = UINT8_MAX));
		EXPECT_EQ(-EOPNOTSUPP, REFUSAL(memset(copy.attributes, 0xff, NLA_HDRLEN)));
		EXPECT_EQ(-EOPNOTSUPP, REFUSAL(copy.header.nlmsg_len = NLMSG_LENGTH(1024)));
		EXPECT_EQ(-EINVAL, REFUSAL(copy.header.nlmsg_len = NLMSG_HDRLEN));
		/* From 6.1 on the kernel looks at these before the command. */
		EXPECT_GT(0, REFUSAL(copy.header.nlmsg_flags = UINT16_MAX));
		EXPECT_GT(0, REFUSAL(copy.generic.reserved = 1));
	}
	stream_waits(self->fd, 3);
	EXPECT_EQ(3, drain(self->socket));
}

TEST_F(netlink, message_is_as_the_header_describes)
{
	__u64 time_ns, wait_ns, dropped, frames[2 * LOCKSTAT_MAX_FRAMES];
	int family = family_id(self->socket);
	struct known known = { .hold_us = 1000 };
	time_t start = time(NULL);
	struct lockstat_wait wait;
	struct message message;
	int callers = 0;

	ASSERT_EQ(0, configure(self->fd, PORT));
	ASSERT_EQ(0, known_start(&known));
	ASSERT_EQ(0, CONTROL(START));
	ASSERT_EQ(0, known_run(&known, KNOWN_SEMAPHORE, 1));
	ASSERT_EQ(0, CONTROL(STOP));
	known_stop(&known);
	ASSERT_TRUE(netlink_receive(self->socket, &message));
	EXPECT_EQ(0, drain(self->socket));

	EXPECT_EQ(family, message.header.nlmsg_type);
	EXPECT_EQ(LOCKSTAT_CMD_WAIT, message.generic.cmd);
	EXPECT_EQ(LOCKSTAT_GENL_VERSION, message.generic.version);
	for_each_attribute(attribute, &message)
		EXPECT_TRUE(attribute->nla_type && attribute->nla_type < LOCKSTAT_NR_ATTRS);

	message_get(&message, LOCKSTAT_ATTR_TIME_NS, &time_ns, sizeof(time_ns));
	message_get(&message, LOCKSTAT_ATTR_WAIT_NS, &wait_ns, sizeof(wait_ns));
	message_get(&message, LOCKSTAT_ATTR_DROPS, &dropped, sizeof(dropped));
	message_get(&message, LOCKSTAT_ATTR_WAIT, &wait, sizeof(wait));
	message_get(&message, LOCKSTAT_ATTR_FRAMES, frames,
		    (wait.nr_frames + wait.nr_owner_frames) * sizeof(*frames));
	EXPECT_LE(start, time_ns / 1000000000);
	EXPECT_GE(time(NULL) + 1, time_ns / 1000000000);
	EXPECT_LE(known.measures[KNOWN_SEMAPHORE].least_ns * 99 / 100, wait_ns);
	EXPECT_GE(known.measures[KNOWN_SEMAPHORE].total_ns * 101 / 100, wait_ns);
	EXPECT_EQ(0, dropped);

	EXPECT_EQ(LOCKSTAT_TYPE_SEMAPHORE, wait.type);
	EXPECT_STREQ(in_kallsyms(known_names(KNOWN_SEMAPHORE).lock),
		     device_symbol(self->fd, wait.lock).name);
	EXPECT_EQ(known.waiter_tid, wait.thread.id);
	EXPECT_STREQ(KNOWN_WAITER_NAME, wait.thread.comm);
	EXPECT_EQ(getpid(), wait.process.id);
	EXPECT_EQ(known.waiter_cpu, wait.cpu);
	for (int i = 0; i < wait.nr_frames; i++)
		callers += !strcmp(known_names(KNOWN_SEMAPHORE).caller,
				   device_symbol(self->fd, frames[i]).name);
	EXPECT_EQ(1, callers);
}

TEST_F(netlink, sends_only_while_it_runs_and_only_to_its_port)
{
	int bystander = netlink_open(NETLINK_GENERIC, OTHER_PORT);

	ASSERT_EQ(0, configure(self->fd, PORT));
	ASSERT_EQ(0, known_time_out(1));
	ASSERT_EQ(0, CONTROL(START));
	EXPECT_EQ(-EBUSY, configure(self->fd, OTHER_PORT));
	stream_waits(self->fd, 2);
	ASSERT_EQ(0, known_time_out(4));
	EXPECT_EQ(2, drain(self->socket));
	EXPECT_EQ(0, drain(bystander));
	EXPECT_EQ(0, drops(self->fd));
}

TEST_F(netlink, port_without_a_socket_that_listens_is_refused)
{
	struct sockaddr_nl peer = { .nl_family = AF_NETLINK, .nl_pid = OTHER_PORT };

	EXPECT_EQ(-ECONNREFUSED, configure(self->fd, UINT32_MAX));
	close(netlink_open(NETLINK_GENERIC, OTHER_PORT));
	EXPECT_EQ(-ECONNREFUSED, configure(self->fd, OTHER_PORT));
	netlink_open(NETLINK_ROUTE, OTHER_PORT);
	EXPECT_EQ(-ECONNREFUSED, configure(self->fd, OTHER_PORT));
	ASSERT_EQ(0, connect(self->socket, (void *)&peer, sizeof(peer)));
	EXPECT_EQ(-ECONNREFUSED, configure(self->fd, PORT));
	EXPECT_EQ(-ENODATA, CONTROL(START));
}

TEST_F(netlink, socket_closed_while_it_runs_has_no_heir)
{
	int heir;

	ASSERT_EQ(0, configure(self->fd, PORT));
	ASSERT_EQ(0, CONTROL(START));
	close(self->socket);
	heir = netlink_open(NETLINK_GENERIC, PORT);
	stream_waits(self->fd, 1);
	stream_waits(self->fd, 2);
	EXPECT_EQ(0, drain(heir));
	EXPECT_EQ(1 + 2, drops(self->fd));

	ASSERT_EQ(0, configure(self->fd, PORT));
	stream_waits(self->fd, 4);
	EXPECT_EQ(4, drain(heir));
}

TEST_F(netlink, socket_closed_before_the_start_has_no_heir)
{
	int heir;

	ASSERT_EQ(0, configure(self->fd, PORT));
	close(self->socket);
	heir = netlink_open(NETLINK_GENERIC, PORT);
	stream_waits(self->fd, 2);
	EXPECT_EQ(0, drain(heir));
	EXPECT_EQ(2, drops(self->fd));
}

TEST_F(netlink, closing_other_sockets_does_not_end_it)
{
	ASSERT_EQ(0, configure(self->fd, PORT));
	close(netlink_open(NETLINK_GENERIC, OTHER_PORT));
	close(netlink_open(NETLINK_ROUTE, PORT));
	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	close(netlink_open(NETLINK_GENERIC, PORT));
	stream_waits(self->fd, 2);
	EXPECT_EQ(2, drain(self->socket));
}

TEST_F(netlink, port_is_in_the_namespace_of_the_caller)
{
	int outside = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC), inside;

	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	EXPECT_EQ(-ECONNREFUSED, configure(self->fd, PORT));
	inside = netlink_open(NETLINK_GENERIC, PORT);
	EXPECT_EQ(family_id(self->socket), family_id(inside));
	ASSERT_EQ(0, configure(self->fd, PORT));
	ASSERT_EQ(0, setns(outside, CLONE_NEWNET));
	stream_waits(self->fd, 1);
	EXPECT_EQ(1, drain(inside));

	/* The capture is now all that keeps the namespace. */
	close(inside);
	stream_waits(self->fd, 2);
	EXPECT_EQ(2, drops(self->fd));
	EXPECT_EQ(0, drain(self->socket));
}

TEST_F(netlink, full_socket_loses_waits_and_is_told_how_many)
{
	struct message message;
	int smallest = 0, other = device_open();
	__u64 dropped;

	ASSERT_EQ(0, setsockopt(self->socket, SOL_SOCKET, SO_RCVBUF, &smallest, sizeof(smallest)));
	ASSERT_EQ(0, configure(self->fd, PORT));
	stream_waits(self->fd, 50);
	EXPECT_EQ(0, configure(other, PORT));
	EXPECT_LT(0, drops(self->fd));
	EXPECT_EQ(50, drain(self->socket) + drops(self->fd));

	stream_waits(self->fd, 1);
	ASSERT_TRUE(netlink_receive(self->socket, &message));
	message_get(&message, LOCKSTAT_ATTR_DROPS, &dropped, sizeof(dropped));
	EXPECT_EQ(drops(self->fd), dropped);
	ASSERT_EQ(0, CONTROL(RESET));
	EXPECT_EQ(0, drops(self->fd));
}

/* Each step closes a socket that the shared file may be sending to. */
static void *race(void *argument)
{
	const unsigned long controls[] = { LOCKSTAT_IOC_START, LOCKSTAT_IOC_RESET,
					   LOCKSTAT_IOC_STOP };
	int fd = *(int *)argument;

	for (int step = 0; step < RACE_STEPS; step++) {
		int socket = netlink_open(NETLINK_GENERIC, 0);
		int error = configure(fd, netlink_port(socket));

		REQUIRE(!error || error == -EBUSY);
		REQUIRE(!device_control(fd, controls[step % ARRAY_SIZE(controls)], PRIVATE));
		REQUIRE(!known_time_out(10));
		close(socket);
	}
	return NULL;
}

TEST_F(netlink, threads_race_on_one_file_and_close_its_sockets)
{
	struct lockstat_config config = stream_config(PORT);
	int bystander = device_start(&config);
	pthread_t threads[RACERS];

	for (int i = 0; i < RACERS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, race, &self->fd));
	for (int i = 0; i < RACERS; i++)
		pthread_join(threads[i], NULL);
	ASSERT_EQ(0, device_control(bystander, LOCKSTAT_IOC_STOP, PRIVATE));
	EXPECT_EQ(RACERS * RACE_STEPS * 10, drain(self->socket) + drops(bystander));

	ASSERT_EQ(0, CONTROL(STOP));
	ASSERT_EQ(0, configure(self->fd, PORT));
	stream_waits(self->fd, 5);
	EXPECT_EQ(5, drain(self->socket));
}

TEST_HARNESS_MAIN
