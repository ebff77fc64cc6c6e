/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading that may hang on the lock under study, in a wait that no signal ends. A process that
 * holds nothing else of ours does it, and is left behind if it gets stuck.
 */
#ifndef UTIL_DEPUTY_H
#define UTIL_DEPUTY_H

#include <limits.h>
#include <sys/types.h>

#include "util/util.h"

#define DEPUTY_NAME "lockstat-deputy"

/* Zero it to begin with. */
struct deputy {
	pid_t child;
	int socket;
	bool is_stuck;
	unsigned int recent_stalls;
	u64 stalled_ns;
	u64 failures; /* errands that it did not finish */
};

/* The deputy was forked earlier, so this is all that @run may take from us. */
struct errand {
	void (*run)(const struct errand *errand);
	long number;
	char path[PATH_MAX];
};

/* For the deputy to call. An empty @text is not passed on. */
void deputy_tell(const char *text);
void deputy_tell_bytes(const void *bytes, size_t size);
/* Calls @take with each text that the errand tells. Returns whether it ran to its end. */
bool deputy_send(struct deputy *deputy, const struct errand *errand,
		 void (*take)(const char *text, void *context), void *context);
void deputy_close(struct deputy *deputy);

/* For a deputy that has work of its own, and no errands. @serve may use @kept_fd. */
bool deputy_start(struct deputy *deputy, void (*serve)(int socket, const void *context),
		  const void *context, int kept_fd);
/* What it has told next, allocated and terminated; NULL if it has gone or is stuck. */
char *deputy_receive(const struct deputy *deputy, size_t *size);
/* Closes one that has failed. Even if it is stuck another can start, unless many have failed. */
void deputy_abandon(struct deputy *deputy);
bool deputy_is_running(const struct deputy *deputy);
u64 deputy_cpu_ns(const struct deputy *deputy);

static inline bool deputy_is_there(const struct deputy *deputy)
{
	return deputy->child && !deputy->is_stuck;
}

#endif /* UTIL_DEPUTY_H */
