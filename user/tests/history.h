/* SPDX-License-Identifier: GPL-2.0 */
/* Histories whose lines are spelt out here, and not by the recorder, in the directory "h". */
#ifndef TESTS_HISTORY_H
#define TESTS_HISTORY_H

#include <math.h>
#include <sys/stat.h>
#include <time.h>

#include "tests/why.h"

/* Times are in seconds from this one, 2024-03-01 00:00:00 UTC. */
#define ORIGIN_SECOND 1709251200
#define HOUR 3600
#define DAY 86400
#define THREE (3 * HOUR)
#define BERLIN "CET-1CEST,M3.5.0,M10.5.0/3"

FIXTURE(history)
{
	char *scratch;
	const char *recorded; /* the text of a history that the recorder wrote */
};

static inline void set_zone(const char *zone)
{
	setenv("TZ", zone, 1);
	tzset();
}

FIXTURE_SETUP(history)
{
	self->recorded = read_file("tests/history-2.json");
	self->scratch = enter_scratch();
	mkdir("h", 0700);
	set_zone("UTC0");
}

FIXTURE_TEARDOWN(history)
{
	remove_scratch(self->scratch);
}

static inline u64 ns_of(double seconds)
{
	return llround(seconds * 1e6) * 1000;
}

static inline u64 moment_at(double seconds)
{
	return ORIGIN_SECOND * NSEC_PER_SEC + ns_of(seconds);
}

static inline double seconds_now(void)
{
	return (double)time(NULL) - ORIGIN_SECOND;
}

static inline const char *joined(const char *const *texts)
{
	return *texts ? intern_format("%s%s", *texts, joined(texts + 1)) : "";
}

#define JOINED(...) joined((const char *[]){ __VA_ARGS__, NULL })

/* Who waits for what. Its texts are as in JSON. */
struct scene {
	const char *lock, *holder; /* none, for an unknown one */
	const char *object, *comm, *type, *caller;
	int tid, holder_tid;
	const char *more; /* members, each after a comma */
};

static const struct scene log_file = {
	"inode.i_rwsem", "backup", "/data/app.log",  "app", "rwsem:W",
	"file_write",	 101,	   .holder_tid = 412
};
static const struct scene routes = { "rtnl_mutex", "ip",	NULL, "netd",
				     "mutex",	   "rtnl_lock", 202,  .holder_tid = 77 };

static inline u64 address_of(struct scene scene)
{
	const char *name = intern_format("%s%s", scene.lock, scene.object ?: "");
	u32 hash = 0;

	while (*name)
		hash = hash * 31 + *name++;
	return 0xffff888000000000 + 8ULL * hash;
}

static inline const char *keys_of(struct scene scene)
{
	const char *object = scene.object ? intern_format(",\"object\":\"%s\"", scene.object) : "";

	return intern_format(
		JOINED("\"address\":\"0x%llx\",\"symbol\":\"%s\",\"type\":\"%s\",\"caller\":\"%s+0x2d\",",
		       "\"stack\":[\"%s+0x2d\",\"vfs_write+0x9\",\"ksys_write+0x6b\"],",
		       "\"tid\":%d,\"comm\":\"%s\",\"pid\":%d,\"process\":\"%s\",\"cgroup\":\"/web\",",
		       "\"owner_tid\":%d,\"owner_comm\":\"%s\",\"owner_cgroup\":\"%s\"%s%s%s"),
		address_of(scene), scene.lock, scene.type, scene.caller, scene.caller, scene.tid,
		scene.comm, scene.tid, scene.comm, scene.holder ? scene.holder_tid : -1,
		scene.holder ?: "Unknown", scene.holder ? "/cron" : "Unknown",
		scene.holder ? "" : ",\"owner_unknown\":true", object, scene.more ?: "");
}

/* Two for each doubling, from 16 ns. */
static inline int bucket_of(u64 ns)
{
	int bits = 63 - __builtin_clzll(ns);

	return 2 * (bits - 4) + 1 + (ns >> (bits - 1) & 1);
}

/* @count waits of @seconds each. */
static inline const char *waits(struct scene scene, u64 count, double seconds)
{
	u64 ns = ns_of(seconds);

	return intern_format(
		JOINED("{%s,\"contended\":%llu,\"wait_total_ns\":%llu,\"wait_max_ns\":%llu,",
		       "\"wait_min_ns\":%llu,\"buckets\":[%d,%llu]}"),
		keys_of(scene), count, count * ns, ns, ns, bucket_of(ns), count);
}

/* Likewise, for the member "folded". */
static inline const char *nameless(const char *type, u64 count, double seconds)
{
	u64 ns = ns_of(seconds);

	return intern_format("\"%s\":[%llu,%llu,%llu,0,%d,%llu]", type, count * ns, ns, ns,
			     bucket_of(ns), count);
}

static inline const char *stuck_on(struct scene scene, u64 tasks, double seconds)
{
	return intern_format(
		JOINED("\"open_waits\":%llu,\"stuck\":{\"tasks\":%llu,\"locks\":1,\"keys\":[\"lock\",",
		       "\"caller\",\"thread\",\"process\",\"owner\",\"owner-cgroup\",\"cgroup\"],",
		       "\"groups\":[{%s,\"tasks\":%llu,\"age_ns\":%llu,\"waited_ns\":%llu}]},"),
		tasks, tasks, keys_of(scene), tasks, ns_of(seconds), tasks * ns_of(seconds));
}

/* One wait of a stall's chain. Its holder, if it has one, sleeps in @function. */
static inline const char *link_of(struct scene scene, double seconds, const char *function)
{
	return intern_format(
		JOINED("{%s,\"age_ns\":%llu,\"owner_state\":\"%s\",\"owner_origin\":\"%s\",",
		       "\"owner_stack\":[%s]}"),
		keys_of(scene), ns_of(seconds), function ? "asleep" : "unknown",
		function ? "sleep" : "none",
		function ? intern_format("\"%s+0x1\",\"do_work+0x2\"", function) : "");
}

static inline const char *stall_of(double seen, u64 tasks, const char *links)
{
	return intern_format(
		JOINED("\"stalled_tasks\":%llu,\"stalls\":[{\"seen_ns\":%llu,\"tasks\":%llu,",
		       "\"waits\":[%s]}],"),
		tasks, moment_at(seen), tasks, links);
}

static inline const char *waited(double seconds)
{
	return intern_format("\"waited_ns\":%llu,", ns_of(seconds));
}

static inline const char *stepped(int seconds)
{
	return intern_format("\"clock_step_ns\":%d000000000,", seconds);
}

struct entry {
	double begin;
	u64 number;
	const char *rows;
	const char *more[4]; /* members, each before a comma */
	const char *folded, *host;
	double seconds; /* 10, if 0 */
};

/* Allocated. */
static inline char *line_of(struct entry entry)
{
	double seconds = entry.seconds ?: 10;

	return format_string(
		JOINED("{\"format\":2,\"host\":\"%s\",\"kernel\":\"6.1\",",
		       "\"source\":\"tracepoints\",\"time_ns\":%llu,\"duration_ns\":%llu,",
		       "\"interval\":%llu,\"folded\":{%s},%s%s%s%s\"rows\":[%s]}\n"),
		entry.host ?: "db1", moment_at(entry.begin + seconds), ns_of(seconds), entry.number,
		entry.folded ?: "", entry.more[0] ?: "", entry.more[1] ?: "", entry.more[2] ?: "",
		entry.more[3] ?: "", entry.rows ?: "");
}

static inline void append(const char *path, const char *bytes, size_t size)
{
	FILE *file = must(fopen(path, "a"));

	fwrite(bytes, 1, size, file);
	fclose(file);
}

static inline const char *day_path(double seconds)
{
	time_t second = ORIGIN_SECOND + (time_t)floor(seconds);
	char path[64];

	strftime(path, sizeof(path), "h/lockstat-%F.json", gmtime(&second));
	return intern(path);
}

static inline void record(struct entry entry)
{
	char *line = line_of(entry);

	append(day_path(entry.begin), line, strlen(line));
	free(line);
}

#define LINE(...) line_of((struct entry){ .begin = __VA_ARGS__ })
#define RECORD(...) record((struct entry){ .begin = __VA_ARGS__ })
#define FIRST_DAY "h/lockstat-2024-03-01.json"

/* With single spaces, since tables are padded and screens are wrapped. */
static inline const char *squeezed(const char *text, const char *spaces)
{
	char *copy = must(strdup(text)), *end = copy;

	for (; *text; text++) {
		if (!strchr(spaces, *text))
			*end++ = *text;
		else if (end > copy && !strchr("\n ", end[-1]))
			*end++ = ' ';
	}
	*end = '\0';
	return copy;
}

/* @span has options. */
static inline const char *timeline_of(const char *span)
{
	return squeezed(output_of(intern_format("history -q -i h %s", span)), " ");
}

static inline const char *why_of(const char *span)
{
	return squeezed(output_of(intern_format("why -i h %s", span)), "\n ");
}

/* The number of waits that ended, or -1. */
static inline long count_in(const char *span)
{
	const char *text = output_of(intern_format("-q -i h --by type -x , -F contended %s", span));
	long sum = 0;

	if (strstr(text, PROGRAM))
		return -1;
	for (; *text; text = strchr(text, '\n') + 1)
		sum += atol(text);
	return sum;
}

#endif /* TESTS_HISTORY_H */
