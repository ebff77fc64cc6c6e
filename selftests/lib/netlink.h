/* SPDX-License-Identifier: GPL-2.0 */
/* Netlink sockets with no library in between, so that a test sees every byte. */
#ifndef SELFTESTS_NETLINK_H
#define SELFTESTS_NETLINK_H

#include <stdbool.h>
#include <sys/socket.h>

#include <linux/genetlink.h>
#include <lockstat.h>

struct message {
	struct nlmsghdr header;
	union {
		struct {
			struct genlmsghdr generic;
			char attributes[2048];
		};
		struct nlmsgerr answer;
	};
};

#define for_each_attribute(attribute, message)                                                \
	for (const struct nlattr *attribute = (const void *)(message)->attributes;            \
	     (const void *)attribute < (const void *)(message) + (message)->header.nlmsg_len; \
	     attribute = (const void *)attribute + NLA_ALIGN(attribute->nla_len))

/* A socket bound to @port, or to a free one if that is 0. */
int netlink_open(int protocol, __u32 port);
__u32 netlink_port(int socket);
/* Never waits, and passes over an NLMSG_NOOP. Returns false if there is no message. */
bool netlink_receive(int socket, struct message *message);

/* NULL if @message has none of this @type. */
const struct nlattr *message_find(const struct message *message, int type);
/* Copies the value of an attribute that must be there, and of just this @size. */
void message_get(const struct message *message, int type, void *value, size_t size);

/* Sends the waits of device_only_known() to @port, as fast as they come. */
struct lockstat_config stream_config(__u32 port);

#endif
