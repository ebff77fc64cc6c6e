/* SPDX-License-Identifier: GPL-2.0 */
/* What the unit tests share. Each test runs in a process of its own. */
#ifndef TESTS_HELPERS_H
#define TESTS_HELPERS_H

#include <fcntl.h>
#include <ftw.h>
#include <json.h>
#include <kselftest_harness.h>

#include "model/result.h"
#include "util/proc.h"

#define EXPECT_HOLDS(text, part)                                        \
	do {                                                            \
		const char *whole = (text);                             \
		EXPECT_STREQ(part, strstr(whole, part) ? part : whole); \
	} while (0)

/* How some code that may exit ended, and the start of what it said. */
struct outcome {
	int status;
	char message[1024];
};

static inline struct outcome collect_outcome(pid_t child, int pipe_ends[2])
{
	struct outcome outcome = {};
	FILE *messages = fdopen(pipe_ends[0], "r");
	int status;

	close(pipe_ends[1]);
	outcome.message[fread(outcome.message, 1, sizeof(outcome.message) - 1, messages)] = '\0';
	fclose(messages);
	waitpid(child, &status, 0);
	outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
	return outcome;
}

/* Evaluates its arguments in a child process. */
#define OUTCOME_OF(...)                                         \
	({                                                      \
		int ends[2];                                    \
		pid_t child = pipe2(ends, O_CLOEXEC) ?: fork(); \
		if (!child) {                                   \
			dup2(ends[1], STDERR_FILENO);           \
			__VA_ARGS__;                            \
			_exit(0);                               \
		}                                               \
		collect_outcome(child, ends);                   \
	})

/* The code exits with @expected, after exactly one line that holds @words. */
#define EXPECT_REFUSAL(expected, words, ...)                        \
	do {                                                        \
		struct outcome ended = OUTCOME_OF(__VA_ARGS__);     \
		EXPECT_EQ(expected, ended.status);                  \
		EXPECT_STREQ("\n", strchrnul(ended.message, '\n')); \
		EXPECT_HOLDS(ended.message, words);                 \
	} while (0)

/* From ASan, whose header gcc does not ship. */
size_t __sanitizer_get_current_allocated_bytes(void);

/* Tests that exit() leave what they were building, and that is no leak. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}

static inline void add_waits(struct lockstat_stats *stats, u64 count, u64 ns)
{
	struct bucket one = { .count = count };

	one.index = LOCKSTAT_NR_BUCKETS - 1;
	while (LOCKSTAT_BUCKET_START_NS(one.index) > ns)
		one.index--;
	stats_add(stats, &(struct stats){ count, count * ns, ns, ns, &one, .nr_buckets = 1 });
}

static inline struct lockstat_stats unpacked(const struct stats *stats)
{
	struct lockstat_stats full = {
		stats->count, stats->total_ns, stats->min_ns, stats->max_ns, {}
	};

	for (size_t i = 0; i < stats->nr_buckets; i++)
		full.histogram[stats->buckets[i].index] = stats->buckets[i].count;
	return full;
}

static inline void add_packed_waits(struct stats *stats, u64 count, u64 ns)
{
	struct lockstat_stats full = unpacked(stats);
	struct stats before = *stats;

	add_waits(&full, count, ns);
	*stats = stats_pack(&full);
	stats->blame = before.blame;
	stats->spin = before.spin;
}

/* Unless @row has some blame, its owner held the lock throughout. */
static inline void add_row(struct result *result, u64 count, u64 ns, struct row row)
{
	row.stats.blame.ns = row.stats.blame.ns ?: count * ns;
	add_packed_waits(&row.stats, count, ns);
	result_add(result, &row);
}

static inline json_object *json_in(const char *text, const char *path)
{
	json_object *member = NULL;

	json_pointer_get(json_tokener_parse(text), path, &member);
	return member;
}

static inline const char *read_file(const char *path)
{
	return read_whole(path) ?: "(missing)";
}

static inline void write_file(const char *path, const char *text)
{
	FILE *file = must(fopen(path, "w"));

	fputs(text, file);
	fclose(file);
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
			       struct FTW *walk)
{
	return remove(path);
}

/* Makes a new directory the working one, and returns its path for remove_scratch(). */
static inline char *enter_scratch(void)
{
	char *path = format_string("%s/lockstat-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");

	if (!mkdtemp(path) || chdir(path))
		abort();
	return path;
}

static inline void remove_scratch(const char *path)
{
	nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

#endif /* TESTS_HELPERS_H */
