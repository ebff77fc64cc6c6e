// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdlib.h>

#include "capture/stream.h"
#include "symbols/cgroups.h"

#define RECEIVE_BUFFER_BYTES (8 << 20)
#define MAX_MESSAGE_BYTES 8192
#define CGROUP_RESCAN_NS (100 * NSEC_PER_MSEC)

static struct nla_policy policy[LOCKSTAT_NR_ATTRS] = {
	[LOCKSTAT_ATTR_TIME_NS] = { .type = NLA_U64 },
	[LOCKSTAT_ATTR_WAIT_NS] = { .type = NLA_U64 },
	[LOCKSTAT_ATTR_WAIT] = { .minlen = sizeof(struct lockstat_wait) },
	[LOCKSTAT_ATTR_DROPS] = { .type = NLA_U64 },
};

static int check(int result)
{
	if (result < 0)
		die("cannot receive waits over netlink: %s", nl_geterror(result));
	return result;
}

static void connect_socket(struct stream *stream)
{
	int size = RECEIVE_BUFFER_BYTES, yes = 1;

	stream->socket = must(nl_socket_alloc());
	check(genl_connect(stream->socket));
	stream->family = genl_ctrl_resolve(stream->socket, LOCKSTAT_GENL_NAME);
	if (stream->family == -NLE_OBJ_NOTFOUND)
		die("the module has no netlink family '%s'; build it and this reader from one release",
		    LOCKSTAT_GENL_NAME);
	check(stream->family);

	/* Without CAP_NET_ADMIN, net.core.rmem_max is the limit. */
	if (setsockopt(stream_fd(stream), SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)))
		check(nl_socket_set_buffer_size(stream->socket, size, 0));
	/* The module counts what does not fit, so an overrun need not be an error here. */
	if (setsockopt(stream_fd(stream), SOL_NETLINK, NETLINK_NO_ENOBUFS, &yes, sizeof(yes)))
		check(-nl_syserr2nlerr(errno));
	check(nl_socket_set_msg_buf_size(stream->socket, MAX_MESSAGE_BYTES));
	check(nl_socket_set_nonblocking(stream->socket));
}

void stream_open(struct stream *stream, struct capture *capture, pid_t command, u32 rate)
{
	struct lockstat_config extras = { .flags = LOCKSTAT_CONFIG_STREAM, .stream_rate = rate };

	*stream = (struct stream){ .capture = capture };
	connect_socket(stream);
	extras.stream_port = nl_socket_get_local_port(stream->socket);
	capture_configure(capture, command, &extras);
}

void stream_close(struct stream *stream)
{
	nl_socket_free(stream->socket);
}

int stream_fd(const struct stream *stream)
{
	return nl_socket_get_fd(stream->socket);
}

/* One that is gone would otherwise cost a scan for each of its waits. */
static void learn_cgroup(struct stream *stream, u64 id)
{
	if (!id || *cgroup_path(id) == '/' ||
	    monotonic_ns() - stream->cgroups_scanned_ns < CGROUP_RESCAN_NS)
		return;
	cgroups_scan();
	stream->cgroups_scanned_ns = monotonic_ns();
}

static void take_shares(struct event *event, const struct wait_record *record)
{
	event->owner_basis = record->basis;
	event->nr_shares = record->nr_shares;
	for (size_t i = 0; i < record->nr_shares; i++) {
		const struct lockstat_share *share = &record->shares[i];

		event->shares[i] = (struct share){ capture_name_task(&share->holder), share->blame,
						   share->basis };
	}
}

static void decode(struct stream *stream, struct nlmsghdr *message, struct event *event)
{
	struct nlattr *attributes[LOCKSTAT_NR_ATTRS];
	u64 frames[2 * LOCKSTAT_MAX_FRAMES] = {};
	struct lockstat_wait wait;
	struct wait_record record = { .wait = &wait, .frames = frames };
	struct genlmsghdr *header = genlmsg_hdr(message);

	check(genlmsg_parse(message, 0, attributes, LOCKSTAT_NR_ATTRS - 1, policy));
	if (!attributes[LOCKSTAT_ATTR_WAIT])
		check(-NLE_MISSING_ATTR);
	/* Attributes are aligned to only four bytes. */
	nla_memcpy(&wait, attributes[LOCKSTAT_ATTR_WAIT], sizeof(wait));
	nla_memcpy(frames, attributes[LOCKSTAT_ATTR_FRAMES], sizeof(frames));
	record_set_attributes(&record, genlmsg_attrdata(header, 0), genlmsg_attrlen(header, 0));

	learn_cgroup(stream, wait.cgroup);
	learn_cgroup(stream, record.owner_cgroup);
	names_reconsider(&stream->capture->names);
	capture_name_wait(stream->capture, stream->capture->request->keys, &record, &event->row);
	if (event->row.type == LOCKSTAT_TYPE_UNSORTED)
		event->row.type = LOCKSTAT_TYPE_FUTEX;
	event->keys = stream->capture->request->keys;
	take_shares(event, &record);
	event->spin = capture_spin(stream->capture, &record);
	event->time_ns = nla_get_u64(attributes[LOCKSTAT_ATTR_TIME_NS]);
	event->wait_ns = nla_get_u64(attributes[LOCKSTAT_ATTR_WAIT_NS]);
	event->dropped = nla_get_u64(attributes[LOCKSTAT_ATTR_DROPS]);
}

static bool is_wait(const struct stream *stream, struct nlmsghdr *message, int length)
{
	return nlmsg_ok(message, length) && message->nlmsg_type == stream->family &&
	       genlmsg_valid_hdr(message, 0) && genlmsg_hdr(message)->cmd == LOCKSTAT_CMD_WAIT;
}

/* The module sends each wait as a datagram of its own. */
bool stream_read(struct stream *stream, struct event *event)
{
	bool found = false;

	while (!found) {
		struct sockaddr_nl sender;
		unsigned char *datagram;
		int length = nl_recv(stream->socket, &sender, &datagram, NULL);

		if (!length || length == -NLE_AGAIN)
			return false;
		found = is_wait(stream, (void *)datagram, check(length)) && !sender.nl_pid;
		if (found)
			decode(stream, (void *)datagram, event);
		free(datagram);
	}
	return true;
}
