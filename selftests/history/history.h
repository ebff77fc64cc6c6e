/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of record and history share. */
#ifndef SELFTESTS_HISTORY_H
#define SELFTESTS_HISTORY_H

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <time.h>

#include "lib/clock.h"
#include "lib/disk.h"
#include "lib/frozen.h"
#include "lib/links.h"
#include "lib/mount.h"
#include "why/why.h"

#define LOG DISK_ROOT "/log"
#define NSEC_PER_SEC 1000000000LL

static inline double time_now(void)
{
	return clock_ns(CLOCK_REALTIME) / 1e9;
}

/* For a test that needs no real disk. */
static inline void mount_memory(void)
{
	mount_privately("tmpfs", "/mnt", "tmpfs", NULL);
	REQUIRE(!mkdir(DISK_ROOT, 0755));
}

static inline glob_t log_files(void)
{
	glob_t files = {};

	glob(LOG "/lockstat-*.json", 0, NULL, &files);
	return files;
}

/* The latest end of an interval in the last file, read without the product; 0 if there is none. */
static inline double recorded_until(void)
{
	static const char member[] = "\"time_ns\":";
	glob_t files = log_files();
	int fd = files.gl_pathc ? open(files.gl_pathv[files.gl_pathc - 1], O_RDONLY | O_CLOEXEC) :
				  -1;
	char *text = fd < 0 ? strdup("") : text_read(fd);
	double time = 0;

	for (const char *at = text; (at = strstr(at, member)); at++)
		time = strtod(at + strlen(member), NULL) / 1e9;
	free(text);
	globfree(&files);
	return time;
}

/* Returns once all that has happened so far is on the disk. */
static inline void await_record(void)
{
	double now = time_now();

	while (recorded_until() <= now)
		usleep(50000);
}

#define recorder_spawn(...) reader_spawn("record --dir " LOG " " __VA_ARGS__)
#define recorder_start(...)                                           \
	({                                                            \
		struct reader *started = recorder_spawn(__VA_ARGS__); \
		await_record();                                       \
		started;                                              \
	})

static inline struct reader *recorder_stop(struct reader *recorder)
{
	REQUIRE(!kill(recorder->pid, SIGTERM));
	return reader_end(recorder);
}

static inline void recorder_kill(struct reader *recorder)
{
	REQUIRE(!kill(recorder->pid, SIGKILL));
	REQUIRE(reader_wait(recorder)->status == -SIGKILL);
}

#define history_view(...) reader_json(reader_run("-i " LOG " --json " __VA_ARGS__))

/* Its records are the rows of a result. */
#define timeline(...)                                                                            \
	({                                                                                       \
		json_object *all =                                                               \
			reader_json(reader_run("history -i " LOG " --json " __VA_ARGS__));       \
		json_object_object_add(all, "rows", json_object_get(json_at(all, "intervals"))); \
		all;                                                                             \
	})

static inline const char *timeline_table(void)
{
	struct reader *history = reader_run("history -i " LOG);

	for (char *rest = strdup(history->out); rest && *rest;)
		fprintf(stderr, "# | %s\n", strsep(&rest, "\n"));
	REQUIRE(!history->status);
	return history->out;
}

#define KNOWN_SEMAPHORE_WAITS(view) rows_waits(view, "type=semaphore")

#endif
