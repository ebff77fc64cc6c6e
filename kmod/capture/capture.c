// SPDX-License-Identifier: GPL-2.0
/* A capture's memory, and the flush that moves waits from its tallies to its tables. */
#include <linux/cpuhotplug.h>
#include <linux/pid_namespace.h>
#include <linux/sizes.h>

#include "capture/capture.h"
#include "capture/holds.h"
#include "capture/memory.h"
#include "capture/stream.h"
#include "capture/workqueue.h"
#include "compat/compat.h"

/* Of each tally of a pair. They keep a capture under 512 KiB a CPU. */
static const size_t tally_bytes[LOCKSTAT_NR_TALLY_PAIRS] = { 216 * SZ_1K, 28 * SZ_1K };

static enum cpuhp_state hotplug_state;

static void flush_tally(struct lockstat_capture *capture, struct lockstat_tally *tally)
{
	struct lockstat_key key;
	unsigned int i, t;

	for (i = 0; i < tally->used; i++) {
		struct lockstat_entry *entry = lockstat_tally_entry(tally, i);
		u64 weight = entry->total_ns + entry->count;

		if (!entry->count)
			continue;
		capture->waits += entry->count;
		lockstat_key_unpack(&capture->layout, &entry->key, &key);
		for (t = 0; t < capture->nr_tables; t++)
			lockstat_entry_merge(lockstat_table_charge(capture->tables[t], &key,
								   weight),
					     entry);
		cond_resched();
	}

	for (i = 0; tally->spilled && i < LOCKSTAT_NR_TYPES; i++) {
		capture->waits += tally->other[i].count;
		for (t = 0; t < capture->nr_tables; t++)
			lockstat_stats_merge(&capture->tables[t]->other[i], &tally->other[i]);
	}
}

static void flush_pair(struct lockstat_capture *capture, struct lockstat_tally_pair *pair, bool all)
{
	struct lockstat_tally *tally;

	/* See prepare_pair(): with a spare, a missing tally is only out on loan. */
	if (!smp_load_acquire(&pair->spare))
		return;

	for (;; cpu_relax()) {
		tally = READ_ONCE(pair->live);
		if (!tally)
			continue;
		if (all ? !READ_ONCE(tally->used) : !lockstat_tally_wants_flush(tally))
			return;
		if (cmpxchg(&pair->live, tally, pair->spare) == tally)
			break;
	}

	flush_tally(capture, tally);
	lockstat_tally_clear(tally);
	WRITE_ONCE(pair->spare, tally);
}

static void flush(struct lockstat_capture *capture, bool all)
{
	unsigned int cpu, i;

	lockdep_assert_held(&capture->lock);
	for_each_possible_cpu(cpu) {
		for (i = 0; i < LOCKSTAT_NR_TALLY_PAIRS; i++)
			flush_pair(capture, &per_cpu_ptr(capture->cpus, cpu)->pairs[i], all);
		cond_resched();
	}
}

/* Puts every wait that has ended so far into the tables. */
void lockstat_capture_flush(struct lockstat_capture *capture)
{
	flush(capture, true);
}

static void flush_filling_tallies(struct work_struct *work)
{
	struct lockstat_capture *capture = container_of(work, struct lockstat_capture, flusher);

	mutex_lock(&capture->lock);
	flush(capture, false);
	mutex_unlock(&capture->lock);
}

static void queue_flush(struct irq_work *kick)
{
	struct lockstat_capture_cpu *cpu = container_of(kick, struct lockstat_capture_cpu, kick);

	queue_work(lockstat_workqueue, &cpu->capture->flusher);
}

static int prepare_pair(struct lockstat_tally_pair *pair, const struct lockstat_layout *layout,
			size_t bytes, int node)
{
	struct lockstat_tally *live, *spare;

	if (READ_ONCE(pair->spare))
		return 0;

	live = lockstat_tally_alloc(layout, bytes, node);
	spare = lockstat_tally_alloc(layout, bytes, node);
	if (!live || !spare) {
		lockstat_free(live);
		lockstat_free(spare);
		return -ENOMEM;
	}

	pair->live = live;
	smp_store_release(&pair->spare, spare); /* see flush_pair() */
	return 0;
}

/*
 * Guests often have many more possible CPUs than they will ever run, so a CPU
 * gets its tallies as it comes online. It keeps them when it goes.
 */
static int prepare_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct lockstat_capture *capture = container_of(node, struct lockstat_capture, hotplug);
	struct lockstat_tally_pair *pairs = per_cpu_ptr(capture->cpus, cpu)->pairs;
	unsigned int i;
	int ret = 0;

	for (i = 0; i < LOCKSTAT_NR_TALLY_PAIRS && !ret; i++)
		ret = prepare_pair(&pairs[i], &capture->layout, tally_bytes[i], cpu_to_node(cpu));
	return ret;
}

static int alloc_cpus(struct lockstat_capture *capture)
{
	unsigned int cpu;

	capture->cpus = lockstat_alloc_percpu(sizeof(*capture->cpus), __alignof__(*capture->cpus));
	if (!capture->cpus)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		per_cpu_ptr(capture->cpus, cpu)->capture = capture;
		/* PREEMPT_RT leaves other kinds to a thread, which stops before its CPU does. */
		per_cpu_ptr(capture->cpus, cpu)->kick = IRQ_WORK_INIT_HARD(queue_flush);
	}
	return capture->nr_tables ? cpuhp_state_add_instance(hotplug_state, &capture->hotplug) : 0;
}

static void free_cpus(struct lockstat_capture *capture)
{
	unsigned int cpu, i;

	if (!capture->cpus)
		return;
	if (!hlist_unhashed(&capture->hotplug))
		cpuhp_state_remove_instance_nocalls(hotplug_state, &capture->hotplug);

	/* In this order, because a kick that is still on its way queues the work. */
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu_ptr(capture->cpus, cpu)->kick);
	cancel_work_sync(&capture->flusher);

	for_each_possible_cpu(cpu) {
		for (i = 0; i < LOCKSTAT_NR_TALLY_PAIRS; i++) {
			lockstat_free(per_cpu_ptr(capture->cpus, cpu)->pairs[i].live);
			lockstat_free(per_cpu_ptr(capture->cpus, cpu)->pairs[i].spare);
		}
	}
	free_percpu(capture->cpus);
}

static int alloc_tables(struct lockstat_capture *capture, const struct lockstat_config *config)
{
	unsigned int i;

	for (i = 0; i < LOCKSTAT_MAX_TABLES && config->tables[i].max_rows; i++) {
		capture->tables[i] = lockstat_table_alloc(&config->tables[i], capture->stack_depth);
		if (!capture->tables[i])
			return -ENOMEM;
		capture->nr_tables++;
	}
	return 0;
}

static int alloc_extras(struct lockstat_capture *capture, const struct lockstat_config *config,
			const struct lockstat_terms *terms, const struct lockstat_opener *opener)
{
	struct lockstat_stream *stream;

	if (capture->needs & LOCKSTAT_KEY_OWNER_STACK || terms->needs_holds) {
		capture->holds = lockstat_alloc(sizeof(*capture->holds));
		if (!capture->holds)
			return -ENOMEM;
	}
	/* A waiter's stack is where it took the lock, once it has become the owner. */
	if (capture->needs & LOCKSTAT_KEY_OWNER_STACK)
		capture->needs |= LOCKSTAT_KEY_STACK;

	if (config->flags & LOCKSTAT_CONFIG_STREAM) {
		stream = lockstat_stream_create(config, opener, capture->stack_depth);
		if (IS_ERR(stream))
			return PTR_ERR(stream);
		capture->stream = stream;
		capture->needs |= LOCKSTAT_STREAM_KEYS;
	}
	return 0;
}

/* The lists in @config are in the current task's memory. The capture is stopped. */
struct lockstat_capture *lockstat_capture_create(const struct lockstat_config *config,
						 const struct lockstat_capabilities *capabilities,
						 const struct lockstat_opener *opener)
{
	struct lockstat_capture *capture;
	int keys = lockstat_config_check(config, capabilities);
	int ret;

	if (keys < 0)
		return ERR_PTR(keys);

	capture = lockstat_alloc(sizeof(*capture));
	if (!capture)
		return ERR_PTR(-ENOMEM);

	mutex_init(&capture->lock);
	INIT_WORK(&capture->flusher, flush_filling_tallies);
	capture->running_index = -1;
	capture->flags = config->flags;
	capture->counts_contention = !capabilities->terms.replaces_contention;
	capture->min_wait_ns = config->min_wait_ns;
	capture->needs = keys | (config->functions.count ? LOCKSTAT_KEY_STACK : 0);
	capture->stack_depth =
		round_up(config->stack_depth, sizeof(u64) / sizeof(lockstat_frame_t));
	lockstat_layout_init(&capture->layout, keys, capture->stack_depth);
	if (opener->pid_ns != &init_pid_ns)
		capture->pid_ns = get_pid_ns(opener->pid_ns);

	ret = lockstat_filter_init(&capture->filter, config, opener);
	if (ret)
		goto err_destroy;
	ret = alloc_extras(capture, config, &capabilities->terms, opener);
	if (ret)
		goto err_destroy;
	ret = alloc_tables(capture, config);
	if (ret)
		goto err_destroy;
	ret = alloc_cpus(capture);
	if (ret)
		goto err_destroy;

	capture->plain = !capture->filter.selective && !capture->filter.functions.count &&
			 !capture->min_wait_ns && !capture->pid_ns && !capture->holds &&
			 !capture->stream;
	return capture;

err_destroy:
	lockstat_capture_destroy(capture);
	return ERR_PTR(ret);
}

/* The capture must be stopped. */
void lockstat_capture_destroy(struct lockstat_capture *capture)
{
	free_cpus(capture);
	while (capture->nr_tables)
		lockstat_table_free(capture->tables[--capture->nr_tables]);
	if (capture->stream)
		lockstat_stream_destroy(capture->stream);
	lockstat_free(capture->holds);
	lockstat_filter_free(&capture->filter);
	if (capture->pid_ns)
		put_pid_ns(capture->pid_ns);
	mutex_destroy(&capture->lock);
	lockstat_free(capture);
}

size_t lockstat_capture_bytes(const struct lockstat_capture *capture)
{
	size_t bytes = sizeof(*capture) + lockstat_filter_bytes(&capture->filter);
	unsigned int cpu, i;

	if (capture->holds)
		bytes += sizeof(*capture->holds);
	if (capture->stream)
		bytes += sizeof(*capture->stream);
	for (i = 0; i < capture->nr_tables; i++)
		bytes += lockstat_table_bytes(capture->tables[i]);
	for_each_possible_cpu(cpu)
		for (i = 0; i < LOCKSTAT_NR_TALLY_PAIRS; i++)
			if (READ_ONCE(per_cpu_ptr(capture->cpus, cpu)->pairs[i].spare))
				bytes += 2 * tally_bytes[i];
	return bytes;
}

int lockstat_captures_init(void)
{
	int ret = lockstat_workqueue_init();

	if (ret)
		return ret;

	ret = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "lockstat:prepare", prepare_cpu, NULL);
	if (ret < 0) {
		lockstat_workqueue_exit();
		return ret;
	}
	hotplug_state = ret;
	return 0;
}

void lockstat_captures_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
	lockstat_workqueue_exit();
}
