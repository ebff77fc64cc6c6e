// SPDX-License-Identifier: GPL-2.0
#include "device.h"
#include "netlink.h"
#include "require.h"

int netlink_open(int protocol, __u32 port)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_pid = port };
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol);
	int yes = 1;

	REQUIRE(fd >= 0 && !bind(fd, (void *)&address, sizeof(address)));
	REQUIRE(!setsockopt(fd, SOL_NETLINK, NETLINK_NO_ENOBUFS, &yes, sizeof(yes)));
	return fd;
}

__u32 netlink_port(int socket)
{
	struct sockaddr_nl address;
	socklen_t size = sizeof(address);

	REQUIRE(!getsockname(socket, (void *)&address, &size));
	return address.nl_pid;
}

bool netlink_receive(int socket, struct message *message)
{
	do {
		ssize_t length = recv(socket, message, sizeof(*message), MSG_DONTWAIT);

		if (length < 0 && errno == EAGAIN)
			return false;
		REQUIRE(length >= NLMSG_HDRLEN && length == message->header.nlmsg_len);
	} while (message->header.nlmsg_type == NLMSG_NOOP);
	return true;
}

const struct nlattr *message_find(const struct message *message, int type)
{
	for_each_attribute(attribute, message) {
		REQUIRE(attribute->nla_len >= NLA_HDRLEN);
		if ((attribute->nla_type & NLA_TYPE_MASK) == type)
			return attribute;
	}
	return NULL;
}

void message_get(const struct message *message, int type, void *value, size_t size)
{
	const struct nlattr *attribute = message_find(message, type);

	REQUIRE(attribute && attribute->nla_len == NLA_HDRLEN + size);
	memcpy(value, attribute + 1, size);
}

struct lockstat_config stream_config(__u32 port)
{
	struct lockstat_config config = {
		.size = sizeof(config),
		.flags = LOCKSTAT_CONFIG_STREAM,
		.stack_depth = LOCKSTAT_MAX_FRAMES,
		.stream_port = port,
		.stream_rate = LOCKSTAT_MAX_RATE,
	};

	device_only_known(&config);
	return config;
}
