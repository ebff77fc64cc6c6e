// SPDX-License-Identifier: GPL-2.0
/* Prometheus's text format. docs/formats.rst lists the metrics. */
#include <stdlib.h>
#include <string.h>

#include "model/stable.h"
#include "render/metrics.h"
#include "util/text.h"

/* Each bound is four times the one before, and is the edge of one of the module's buckets. */
#define FIRST_BOUND_NS (1ULL << 8)
#define LAST_BOUND_NS (1ULL << 34)

struct type_total {
	const char *labels; /* NULL if the type has no series */
	struct lockstat_stats sum;
};

struct metrics {
	FILE *out;
	const char *family; /* whose samples are being printed */
	struct type_total types[TYPE_MIXED + 1];
};

static const char *label(const char *name, const char *value)
{
	char *text = text_for_terminal(value), *quoted = zalloc(2 * strlen(text) + 1);
	const char *pair;
	size_t length = 0;

	for (const char *at = text; *at; at++) {
		if (*at == '"' || *at == '\\')
			quoted[length++] = '\\';
		quoted[length++] = *at;
	}
	pair = intern_format("%s=\"%s\"", name, quoted);
	free(quoted);
	free(text);
	return pair;
}

static const char *whole(u64 count)
{
	return intern_format("%llu", count);
}

static const char *seconds(u64 ns)
{
	return intern_format("%llu.%09llu", ns / NSEC_PER_SEC, ns % NSEC_PER_SEC);
}

static const char *figure(const struct stats *stats, enum field_id field)
{
	return (fields[field].is_time ? seconds : whole)(stats_field(stats, field));
}

static void begin_family(struct metrics *metrics, const char *name, const char *type,
			 const char *help)
{
	metrics->family = name;
	fprintf(metrics->out, "# HELP lockstat_%s %s\n# TYPE lockstat_%s %s\n", name, help, name,
		type);
}

static void sample(const struct metrics *metrics, const char *suffix, const char *labels,
		   const char *value)
{
	fprintf(metrics->out, "lockstat_%s%s", metrics->family, suffix);
	if (labels)
		fprintf(metrics->out, "{%s}", labels);
	fprintf(metrics->out, " %s\n", value);
}

/* A type that cannot be seen here has no series, since a zero would pass for no contention. */
static void add_up_types(struct metrics *metrics, const struct result *result)
{
	for (size_t i = 0; i < result->nr_rows; i++)
		stats_add(&metrics->types[result->rows[i].type].sum, &result->rows[i].stats);
	for (unsigned int type = 0; type <= TYPE_MIXED; type++) {
		if (metrics->types[type].sum.count ||
		    (type < LOCKSTAT_NR_LOCK_TYPES && result->coverage[type] == LOCKSTAT_COVERED))
			metrics->types[type].labels = label("type", type_name(type));
	}
}

static void sample_types(const struct metrics *metrics, enum field_id field)
{
	for (unsigned int type = 0; type <= TYPE_MIXED; type++) {
		const struct type_total *total = &metrics->types[type];
		struct stats stats = stats_pack(&total->sum);

		if (total->labels)
			sample(metrics, "", total->labels, figure(&stats, field));
	}
}

static void sample_histogram(const struct metrics *metrics, const struct type_total *total)
{
	const struct lockstat_stats *stats = &total->sum;
	u64 shorter = 0;
	int bucket = 0;

	for (u64 bound = FIRST_BOUND_NS; bound <= LAST_BOUND_NS; bound *= 4) {
		for (; LOCKSTAT_BUCKET_START_NS(bucket) < bound; bucket++)
			shorter += stats->histogram[bucket];
		sample(metrics, "_bucket",
		       intern_format("%s,le=\"%.12g\"", total->labels,
				     (double)bound / NSEC_PER_SEC),
		       whole(shorter));
	}
	sample(metrics, "_bucket", intern_format("%s,le=\"+Inf\"", total->labels),
	       whole(stats->count));
	sample(metrics, "_sum", total->labels, seconds(stats->total_ns));
	sample(metrics, "_count", total->labels, whole(stats->count));
}

static void print_types(struct metrics *metrics, const struct result *result)
{
	add_up_types(metrics, result);
	begin_family(metrics, "waits_total", "counter", "Waits for kernel locks that have ended.");
	sample_types(metrics, FIELD_CONTENDED);
	begin_family(metrics, "wait_seconds_total", "counter", "Time that those waits took.");
	sample_types(metrics, FIELD_WAIT_TOTAL);

	begin_family(metrics, "wait_duration_seconds", "histogram", "The length of each wait.");
	for (unsigned int type = 0; type <= TYPE_MIXED; type++) {
		if (metrics->types[type].labels)
			sample_histogram(metrics, &metrics->types[type]);
	}

	begin_family(metrics, "type_available", "gauge",
		     "0 if this kernel or hypervisor hides the waits of a lock type.");
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (result->coverage[type] != LOCKSTAT_NOT_IN_KERNEL)
			sample(metrics, "", label("type", type_name(type)),
			       whole(result->coverage[type] == LOCKSTAT_COVERED));
	}
}

static void print_capture(struct metrics *metrics, const struct result *result)
{
	begin_family(metrics, "info", "gauge", "The kernel, and where its events come from.");
	sample(metrics, "",
	       intern_format("%s,%s", label("kernel", result->kernel),
			     label("source", result->source)),
	       "1");
	begin_family(metrics, "capture_running", "gauge", "0 if the standing capture is stopped.");
	sample(metrics, "", NULL, whole(!result->stopped));
	begin_family(metrics, "capture_seconds_total", "counter", "Time that it has run.");
	sample(metrics, "", NULL, seconds(result->duration_ns));
	begin_family(metrics, "open_waits", "gauge", "Waits that have begun and not ended.");
	sample(metrics, "", NULL, whole(result->open_waits));

	begin_family(metrics, "lost_waits_total", "counter", "Waits that could not be counted.");
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++)
		sample(metrics, "", label("reason", loss_name(loss)), whole(result->losses[loss]));
}

/* Where the open waits are not known there is no series, since a zero would pass for no hang. */
static void print_oldest_wait(struct metrics *metrics, const struct hangs *hangs)
{
	begin_family(metrics, "oldest_wait_seconds", "gauge",
		     "Age of the oldest open wait; 0 if none has lasted 10 ms.");
	if (hangs->listed)
		sample(metrics, "", NULL,
		       seconds(max_u64(hang_list_age_ns(&hangs->lists[HANG_STUCK]),
				       hang_list_age_ns(&hangs->lists[HANG_WAITING]))));
}

static void sample_stuck(const struct metrics *metrics, const struct result *stuck,
			 size_t max_locks, bool ages)
{
	for (size_t i = 0; i < min_u64(max_locks, stuck->nr_rows); i++) {
		const struct row *row = &stuck->rows[i];

		sample(metrics, "",
		       intern_format("%s,%s,%s", label("lock", row->symbol),
				     label("type", type_name(row->type)),
				     label("caller", row->caller)),
		       ages ? seconds(row->stats.max_ns) : whole(row->stats.nr_stuck));
	}
}

static void print_stuck(struct metrics *metrics, const struct hang_list *list, size_t max_locks)
{
	struct result stuck = { .keys = HANG_KEYS };

	for (size_t i = 0; i < list->count; i++) {
		struct row row = hang_as_row(&list->all[i], 0);

		result_add(&stuck, &row);
	}
	result_keep_stable_names(&stuck);
	result_regroup(&stuck, KEY_NAME | KEY_CALLER);
	result_sort(&stuck, FIELD_WAIT_MAX);

	begin_family(metrics, "stuck_tasks", "gauge",
		     "Tasks that are stuck on each of the locks with the oldest waits.");
	sample_stuck(metrics, &stuck, max_locks, false);
	begin_family(metrics, "stuck_wait_seconds", "gauge", "Age of the oldest of those waits.");
	sample_stuck(metrics, &stuck, max_locks, true);
	result_free(&stuck);
}

static const char *lock_labels(const struct row *row)
{
	return intern_format("%s,%s", label("lock", row->symbol),
			     label("kind", type_kind_name(row->type)));
}

static void sample_locks(const struct metrics *metrics, const struct result *result,
			 size_t max_locks, enum field_id field)
{
	for (size_t i = 0; i < min_u64(max_locks, result->nr_rows); i++) {
		const struct row *row = &result->rows[i];

		if (!row->other)
			sample(metrics, "", lock_labels(row), figure(&row->stats, field));
	}
}

/* By name, since an address would make a new series with each boot and each allocation. */
static void print_top_locks(struct metrics *metrics, struct result *result, size_t max_locks)
{
	result_keep_stable_names(result);
	result_regroup(result, KEY_NAME);
	result_sort(result, FIELD_WAIT_TOTAL);

	begin_family(metrics, "top_lock_wait_seconds", "gauge",
		     "Time waited for each of the locks with the most; a lower bound.");
	sample_locks(metrics, result, max_locks, FIELD_WAIT_TOTAL);
	begin_family(metrics, "top_lock_waits", "gauge", "Waits for those locks; a lower bound.");
	sample_locks(metrics, result, max_locks, FIELD_CONTENDED);
}

/*
 * Every name gets a series: a choice of the heaviest would pass over a lock that has only just
 * turned hot. The other row gets none, since it falls when one of its locks gets a name.
 */
static void print_lock_counters(struct metrics *metrics, struct result *by_name)
{
	result_regroup(by_name, KEY_NAME);
	begin_family(metrics, "lock_waits_total", "counter",
		     "Waits that have ended, for all the locks of one name.");
	sample_locks(metrics, by_name, by_name->nr_rows, FIELD_CONTENDED);
	begin_family(metrics, "lock_wait_seconds_total", "counter", "Time that those waits took.");
	sample_locks(metrics, by_name, by_name->nr_rows, FIELD_WAIT_TOTAL);
}

/* What the rows by lock call the slab's place in @total; NULL unless they agree. */
static const char *agreed_alias(const struct result *by_lock, const struct row *total)
{
	const char *agreed = NULL;

	for (size_t i = 0; i < by_lock->nr_rows; i++) {
		const struct row *row = &by_lock->rows[i];

		if (!row->slab || type_kind(row->type) != type_kind(total->type) ||
		    strcmp(row->slab, total->symbol) != 0 || !strcmp(row->symbol, row->slab))
			continue;
		if (agreed && strcmp(agreed, row->symbol) != 0)
			return NULL;
		agreed = row->symbol;
	}
	return agreed;
}

/* A name that depends on the takers can change, so it is kept out of the counters' labels. */
static void print_aliases(struct metrics *metrics, const struct result *by_name,
			  const struct result *by_lock)
{
	begin_family(metrics, "lock_alias", "gauge",
		     "The present name of a lock whose counters give only its place.");
	for (size_t i = 0; i < by_name->nr_rows; i++) {
		const struct row *total = &by_name->rows[i];
		const char *alias = !total->other && *total->symbol == SLAB_PREFIX ?
					    agreed_alias(by_lock, total) :
					    NULL;

		if (alias)
			sample(metrics, "",
			       intern_format("%s,%s", lock_labels(total), label("alias", alias)),
			       "1");
	}
}

void render_metrics(FILE *out, struct result *result, struct result *by_name, size_t max_locks)
{
	struct metrics metrics = { .out = out };

	print_capture(&metrics, result);
	print_oldest_wait(&metrics, &result->hangs);
	if (max_locks)
		print_stuck(&metrics, &result->hangs.lists[HANG_STUCK], max_locks);
	print_types(&metrics, result);
	if (by_name) {
		print_lock_counters(&metrics, by_name);
		print_aliases(&metrics, by_name, result);
	}
	if (max_locks && result->keys & KEY_LOCK)
		print_top_locks(&metrics, result, max_locks);
}
