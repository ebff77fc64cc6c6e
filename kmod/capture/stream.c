// SPDX-License-Identifier: GPL-2.0
/*
 * The generic netlink family. It takes no requests and has no multicast group,
 * whose members older kernels could not check for CAP_PERFMON: a port gets
 * messages only by being named through an open file of the device.
 */
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <net/genetlink.h>

#include "base/memory.h"
#include "base/ring.h"
#include "base/workqueue.h"
#include "capture/config.h"
#include "capture/stream.h"
#include "compat/compat.h"
#include "key/export.h"

static struct genl_family family __ro_after_init = {
	.name = LOCKSTAT_GENL_NAME,
	.version = LOCKSTAT_GENL_VERSION,
	.netnsok = true,
	.module = THIS_MODULE,
};

/* CPUs that race at the turn of a second may let a few more through. */
static bool within_rate(struct lockstat_stream *stream)
{
	unsigned long second = jiffies / HZ;

	if (READ_ONCE(stream->second) != second) {
		WRITE_ONCE(stream->second, second);
		atomic_set(&stream->sent_this_second, 0);
	}
	return atomic_inc_return(&stream->sent_this_second) <= stream->rate;
}

static struct lockstat_event *take_event(struct lockstat_stream *stream)
{
	u32 next;

	if (!READ_ONCE(stream->port) || !within_rate(stream))
		return NULL;
	if (!lockstat_ring_claim(&stream->next, &stream->oldest, LOCKSTAT_STREAM_EVENTS, &next))
		return NULL;
	return &stream->events[next % LOCKSTAT_STREAM_EVENTS];
}

/* Returns an event that must get its shares and be committed; or NULL. Safe in any context. */
struct lockstat_event *lockstat_stream_prepare(struct lockstat_stream *stream,
					       const struct lockstat_key *key,
					       const struct lockstat_cost *cost)
{
	struct lockstat_event *event = take_event(stream);

	if (!event) {
		atomic64_inc(&stream->drops);
		return NULL;
	}

	event->time_ns = ktime_get_real_fast_ns();
	event->wait_ns = cost->ns;
	event->spin_ns = cost->spin_ns;
	lockstat_key_copy(&stream->layout, key, &event->key);
	return event;
}

void lockstat_stream_commit(struct lockstat_stream *stream, struct lockstat_event *event)
{
	smp_store_release(&event->ready, true); /* see send_events() */
	irq_work_queue(&stream->kick);
}

/* The message has room for them. They are laid out as netlink's already. */
static void put_attributes(struct sk_buff *message, const struct lockstat_stream *stream,
			   const struct lockstat_event *event)
{
	const struct lockstat_figures figures = {
		.total_ns = event->wait_ns,
		.spin_ns = event->spin_ns,
		.shares = event->shares,
		.nr_shares = event->nr_shares,
	};
	unsigned int length = message->len;
	void *room = skb_put_zero(message, lockstat_attributes_size(stream->attributes));

	skb_trim(message, length + lockstat_export_attributes(room, &event->key, &figures,
							      stream->attributes, &stream->opener));
}

static int put_event(struct sk_buff *message, struct lockstat_stream *stream,
		     const struct lockstat_event *event)
{
	struct lockstat_wait wait = {};
	u64 frames[LOCKSTAT_MAX_FRAMES];

	lockstat_key_export(&wait, frames, &event->key, &stream->opener);
	return nla_put_u64_64bit(message, LOCKSTAT_ATTR_TIME_NS, event->time_ns,
				 LOCKSTAT_ATTR_PAD) ||
	       nla_put_u64_64bit(message, LOCKSTAT_ATTR_WAIT_NS, event->wait_ns,
				 LOCKSTAT_ATTR_PAD) ||
	       nla_put_u64_64bit(message, LOCKSTAT_ATTR_DROPS, atomic64_read(&stream->drops),
				 LOCKSTAT_ATTR_PAD) ||
	       nla_put(message, LOCKSTAT_ATTR_WAIT, sizeof(wait), &wait) ||
	       nla_put(message, LOCKSTAT_ATTR_FRAMES, wait.nr_frames * sizeof(u64), frames);
}

static bool send_event(struct lockstat_stream *stream, const struct lockstat_event *event)
{
	size_t size = 3 * nla_total_size_64bit(sizeof(u64)) +
		      nla_total_size(sizeof(struct lockstat_wait)) +
		      nla_total_size(stream->layout.nr_frames * sizeof(u64)) +
		      lockstat_attributes_size(stream->attributes);
	struct sk_buff *message = genlmsg_new(size, LOCKSTAT_GFP);
	void *header;
	u32 port;

	if (!message)
		return false;

	header = genlmsg_put(message, 0, 0, &family, 0, LOCKSTAT_CMD_WAIT);
	port = READ_ONCE(stream->port);
	if (!port || !header || put_event(message, stream, event)) {
		nlmsg_free(message);
		return false;
	}
	put_attributes(message, stream, event);
	genlmsg_end(message, header);

	/* This never waits for the reader, and frees the message either way. */
	return !genlmsg_unicast(stream->net, message, port);
}

/* The handler of any event that this leaves has yet to queue it again, or has done so since. */
static void send_events(struct work_struct *work)
{
	struct lockstat_stream *stream = container_of(work, struct lockstat_stream, send_work);
	unsigned int i;

	for (i = 0; i < LOCKSTAT_STREAM_EVENTS; i++) {
		struct lockstat_event *event =
			&stream->events[stream->oldest % LOCKSTAT_STREAM_EVENTS];

		/* The handler's filling comes before our reading. */
		if (!smp_load_acquire(&event->ready))
			break;
		if (!send_event(stream, event))
			atomic64_inc(&stream->drops);
		WRITE_ONCE(event->ready, false);
		/* And all of that comes before the next handler's filling. */
		smp_store_release(&stream->oldest, stream->oldest + 1);
		cond_resched();
	}
}

static void queue_sending(struct irq_work *kick)
{
	struct lockstat_stream *stream = container_of(kick, struct lockstat_stream, kick);

	queue_work(lockstat_workqueue, &stream->send_work);
}

/* Once no handler can add an event, this leaves each one either sent or counted. */
void lockstat_stream_flush(struct lockstat_stream *stream)
{
	irq_work_sync(&stream->kick);
	smp_rmb(); /* we see the work that the kick has queued */
	flush_work(&stream->send_work);
}

/* Anyone at all could bind the port next. */
static int forget_closed_port(struct notifier_block *block, unsigned long action, void *data)
{
	struct lockstat_stream *stream =
		container_of(block, struct lockstat_stream, socket_notifier);
	const struct netlink_notify *socket = data;

	if (action == NETLINK_URELEASE && socket->protocol == NETLINK_GENERIC &&
	    net_eq(socket->net, stream->net) && socket->portid == READ_ONCE(stream->port))
		WRITE_ONCE(stream->port, 0);
	return NOTIFY_DONE;
}

/*
 * A port with no socket has no closing to be noticed, and would go to whoever
 * bound it first. Sending to it is the only way that a module has to find out.
 */
static int check_port(struct lockstat_stream *stream, u32 port)
{
	struct sk_buff *message = nlmsg_new(0, LOCKSTAT_GFP);
	int ret;

	if (!message || !nlmsg_put(message, 0, 0, NLMSG_NOOP, 0, 0)) {
		nlmsg_free(message);
		return -ENOMEM;
	}
	ret = genlmsg_unicast(stream->net, message, port);
	return ret == -EAGAIN ? 0 : ret; /* a full socket is there all the same */
}

static u32 keys_of(const struct lockstat_config *config)
{
	u32 keys = lockstat_known_keys() & ~lockstat_keys_of_form(LOCKSTAT_FORM_COARSE) &
		   ~(LOCKSTAT_KEY_OWNER_STACK | LOCKSTAT_KEY_CLASS);

	if (!config->max_objects)
		keys &= ~LOCKSTAT_KEY_OBJECT;
	if (!(config->attributes & BIT_ULL(LOCKSTAT_ATTR_OWNER_CGROUP)))
		keys &= ~LOCKSTAT_KEY_OWNER_CGROUP;
	if (!(config->flags & LOCKSTAT_USER_FLAGS))
		keys &= ~LOCKSTAT_USER_STACK_KEYS;
	if (!(config->attributes & BIT_ULL(LOCKSTAT_ATTR_OWNER_USER_STACK)))
		keys &= ~LOCKSTAT_KEY_OWNER_USER_STACK;
	return keys;
}

struct lockstat_stream *lockstat_stream_create(const struct lockstat_config *config,
					       const struct lockstat_opener *opener,
					       u32 stack_depth)
{
	struct lockstat_stream *stream = lockstat_alloc(sizeof(*stream));
	int ret;

	if (!stream)
		return ERR_PTR(-ENOMEM);

	stream->net = current->nsproxy->net_ns;
	stream->port = config->stream_port;
	stream->rate = config->stream_rate;
	stream->attributes = config->attributes & LOCKSTAT_MESSAGE_ATTRIBUTES;
	stream->opener.addresses_hidden = opener->addresses_hidden;
	stream->socket_notifier.notifier_call = forget_closed_port;
	lockstat_layout_init(&stream->layout, keys_of(config), stack_depth);
	/* PREEMPT_RT leaves other kinds to a thread, which stops before its CPU does. */
	stream->kick = IRQ_WORK_INIT_HARD(queue_sending);
	INIT_WORK(&stream->send_work, send_events);

	ret = netlink_register_notifier(&stream->socket_notifier);
	if (ret) {
		lockstat_free(stream);
		return ERR_PTR(ret);
	}
	get_net(stream->net);

	ret = check_port(stream, config->stream_port);
	if (ret) {
		lockstat_stream_destroy(stream);
		return ERR_PTR(ret);
	}
	return stream;
}

/* Its capture has been stopped, and so the stream flushed. */
void lockstat_stream_destroy(struct lockstat_stream *stream)
{
	netlink_unregister_notifier(&stream->socket_notifier);
	put_net(stream->net);
	lockstat_free(stream);
}

int lockstat_streams_init(void)
{
	return genl_register_family(&family);
}

void lockstat_streams_exit(void)
{
	genl_unregister_family(&family);
}
