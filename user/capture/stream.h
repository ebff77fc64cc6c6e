/* SPDX-License-Identifier: GPL-2.0 */
/* The single waits that a capture sends over generic netlink. Any failure is fatal. */
#ifndef CAPTURE_STREAM_H
#define CAPTURE_STREAM_H

#include "capture/capture.h"
#include "model/event.h"

struct stream {
	struct capture *capture;
	struct nl_sock *socket;
	int family;
	u64 cgroups_scanned_ns;
};

/* Sets up @capture, whose request has EVENT_KEYS, as capture_configure() does. */
void stream_open(struct stream *stream, struct capture *capture, pid_t command, u32 rate);
void stream_close(struct stream *stream);
/* To poll. */
int stream_fd(const struct stream *stream);
/* Returns false if none has arrived. The capture's late filter is left to the caller. */
bool stream_read(struct stream *stream, struct event *event);

#endif /* CAPTURE_STREAM_H */
