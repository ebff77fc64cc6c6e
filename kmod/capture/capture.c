// SPDX-License-Identifier: GPL-2.0
/* A capture's memory, and the flush that moves waits from its tallies to its tables. */
#include <linux/cpuhotplug.h>
#include <linux/pid_namespace.h>
#include <linux/sizes.h>

#include "app/user_stacks.h"
#include "base/memory.h"
#include "capture/capture.h"
#include "capture/sharing.h"
#include "capture/stream.h"
#include "capture/user_wait.h"
#include "compat/compat.h"
#include "object/catalog.h"

/* For the entries on each shelf; 0 gives the fewest. The standing capture has 512 KiB a CPU. */
static const size_t entry_bytes[LOCKSTAT_NR_SHELVES] = { 240 * SZ_1K, 0, 0 };

static enum cpuhp_state hotplug_state;

static void flush_shelf(struct lockstat_capture *capture, struct lockstat_tallies **shelf)
{
	struct lockstat_tallies *tallies;

	/* Even empty ones: having had them in hand is what waits for a handler that is under way. */
	while (!READ_ONCE(*shelf) || !(tallies = xchg(shelf, NULL)))
		cpu_relax();
	capture->waits += lockstat_tallies_flush(tallies);
	lockstat_shelve(shelf, tallies);
}

/* Puts every wait that has ended so far into the tables. */
void lockstat_capture_flush(struct lockstat_capture *capture)
{
	unsigned int cpu, i;

	lockdep_assert_held(&capture->lock);
	if (capture->sharing)
		lockstat_sharing_flush(capture->sharing);
	/* A CPU that we take for unstocked will see what the caller has changed. */
	smp_mb();
	for_each_possible_cpu(cpu) {
		struct lockstat_capture_cpu *of_cpu = per_cpu_ptr(capture->cpus, cpu);

		/* See stock_cpu(): from then on, missing tallies are only out on loan. */
		if (!smp_load_acquire(&of_cpu->stocked))
			continue;
		/* Against the handlers' order, or one that is slow could find us at every shelf. */
		for (i = LOCKSTAT_NR_SHELVES; i; i--)
			flush_shelf(capture, &of_cpu->shelves[i - 1]);
		cond_resched();
	}
}

/*
 * Guests often have many more possible CPUs than they will ever run, so a CPU
 * gets its tallies as it comes online. It keeps them when it goes.
 */
static int stock_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct lockstat_capture *capture = container_of(node, struct lockstat_capture, hotplug);
	struct lockstat_capture_cpu *of_cpu = per_cpu_ptr(capture->cpus, cpu);
	unsigned int i;

	for (i = 0; i < LOCKSTAT_NR_SHELVES && !of_cpu->stocked; i++) {
		if (!of_cpu->shelves[i])
			of_cpu->shelves[i] = lockstat_tallies_alloc(capture->tables, entry_bytes[i],
								    cpu_to_node(cpu));
		if (!of_cpu->shelves[i])
			return -ENOMEM;
	}
	smp_store_release(&of_cpu->stocked, true); /* see lockstat_capture_flush() */
	return 0;
}

static int alloc_cpus(struct lockstat_capture *capture)
{
	capture->cpus = lockstat_alloc_percpu(sizeof(*capture->cpus), __alignof__(*capture->cpus));
	if (!capture->cpus)
		return -ENOMEM;
	return capture->nr_tables ? cpuhp_state_add_instance(hotplug_state, &capture->hotplug) : 0;
}

static void free_cpus(struct lockstat_capture *capture)
{
	unsigned int cpu, i;

	if (!capture->cpus)
		return;
	if (!hlist_unhashed(&capture->hotplug))
		cpuhp_state_remove_instance_nocalls(hotplug_state, &capture->hotplug);

	for_each_possible_cpu(cpu)
		for (i = 0; i < LOCKSTAT_NR_SHELVES; i++)
			lockstat_free(per_cpu_ptr(capture->cpus, cpu)->shelves[i]);
	free_percpu(capture->cpus);
}

static u32 nr_types(const struct lockstat_capture *capture)
{
	if (capture->flags & LOCKSTAT_CONFIG_USER_LOCKS)
		return LOCKSTAT_NR_ALL_TYPES;
	return capture->counts_contention ? LOCKSTAT_NR_LOCK_TYPES : LOCKSTAT_NR_TYPES;
}

static int alloc_tables(struct lockstat_capture *capture, const struct lockstat_config *config)
{
	unsigned int i;

	for (i = 0; i < LOCKSTAT_ALL_TABLES && lockstat_table_config(config, i)->max_rows; i++) {
		capture->tables[i] = lockstat_table_alloc(lockstat_table_config(config, i),
							  capture->stack_depth, nr_types(capture));
		if (!capture->tables[i])
			return -ENOMEM;
		capture->nr_tables++;
	}
	return 0;
}

static int alloc_stream(struct lockstat_capture *capture, const struct lockstat_config *config,
			const struct lockstat_opener *opener)
{
	struct lockstat_stream *stream;

	if (!(config->flags & LOCKSTAT_CONFIG_STREAM))
		return 0;
	stream = lockstat_stream_create(config, opener, capture->stack_depth);
	if (IS_ERR(stream))
		return PTR_ERR(stream);
	capture->stream = stream;
	capture->needs |= stream->layout.keys;
	return 0;
}

static int alloc_catalog(struct lockstat_capture *capture, u32 max_objects)
{
	if (!max_objects)
		return 0;
	capture->max_objects = max_objects;
	capture->catalog = lockstat_catalog_alloc(max_objects, capture->pid_ns ?: &init_pid_ns);
	return capture->catalog ? 0 : -ENOMEM;
}

static int alloc_user_side(struct lockstat_capture *capture, u32 types)
{
	struct lockstat_user_stacks *stacks;

	if (!(capture->flags & LOCKSTAT_USER_FLAGS))
		return 0;
	stacks = lockstat_user_stacks_create(capture->flags & LOCKSTAT_CONFIG_USER_STACKS,
					     capture->pid_ns ?: &init_pid_ns);
	if (IS_ERR(stacks))
		return PTR_ERR(stacks);
	capture->user_stacks = stacks;
	if (!(capture->flags & LOCKSTAT_CONFIG_USER_LOCKS))
		return 0;

	capture->user_types = LOCKSTAT_USER_TYPES & (types ?: ~BIT(LOCKSTAT_TYPE_CONDVAR));
	if (capture->user_types & LOCKSTAT_FUTEX_TYPES)
		capture->user_types |= BIT(LOCKSTAT_TYPE_UNSORTED);
	capture->user_beds =
		lockstat_beds_alloc(LOCKSTAT_USER_ROOMS, sizeof(struct lockstat_user_wait));
	return capture->user_beds ? 0 : -ENOMEM;
}

static int alloc_sharing(struct lockstat_capture *capture)
{
	u32 depth = capture->needs & LOCKSTAT_KEY_OWNER_STACK ? capture->stack_depth : 0;

	capture->sharing = lockstat_sharing_alloc(capture->pid_ns, depth);
	if (!capture->sharing)
		return -ENOMEM;
	if (capture->flags & LOCKSTAT_CONFIG_USER_STACKS &&
	    capture->needs & LOCKSTAT_KEY_OWNER_USER_STACK)
		capture->sharing->histories.user_stacks = capture->user_stacks;
	capture->sharing->histories.catalog = capture->catalog;
	capture->sharing->histories.hierarchy = capture->hierarchy;
	capture->sharing->histories.wants_cgroups = capture->needs & LOCKSTAT_KEY_OWNER_CGROUP;
	capture->sharing->histories.wants_namesakes =
		capture->needs & (LOCKSTAT_KEY_OWNER_COMM | LOCKSTAT_KEY_OWNER_CGROUP);
	capture->sharing->cpus = capture->cpus;
	capture->sharing->stream = capture->stream;
	capture->sharing->first_epoch = &capture->first_epoch;
	return 0;
}

/* How little of the handlers' work it can do with. */
static void choose_paths(struct lockstat_capture *capture)
{
	if (capture->flags & LOCKSTAT_CONFIG_SAMPLED) {
		/* The end finds the rest, for the waits in the sample. */
		capture->needs = LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK | LOCKSTAT_KEY_THREAD |
				 LOCKSTAT_KEY_OWNER;
		capture->plain = true;
		return;
	}
	capture->changes_key = capture->has_coarse_keys || capture->hierarchy || capture->pid_ns ||
			       capture->flags & LOCKSTAT_CONFIG_USER_STACKS;
	capture->counts_as_is = !capture->changes_key && !capture->min_wait_ns &&
				!capture->sharing && !capture->stream;
	capture->plain = capture->counts_as_is && !capture->filter.selective &&
			 !capture->filter.functions.count;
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
	if (config->flags & LOCKSTAT_USER_FLAGS && opener->programs_hidden)
		return ERR_PTR(-EPERM);
	ret = lockstat_hierarchy_check(config->hierarchy);
	if (ret)
		return ERR_PTR(ret);

	capture = lockstat_alloc(sizeof(*capture));
	if (!capture)
		return ERR_PTR(-ENOMEM);

	mutex_init(&capture->lock);
	capture->first_epoch = ULONG_MAX;
	capture->running_index = -1;
	capture->flags = config->flags;
	/* One that only keeps objects for the open waits counts nothing, even if it is started. */
	capture->counts_contention = !capabilities->terms.replaces_contention &&
				     (config->tables[0].max_rows || config->stream_port);
	capture->min_wait_ns = config->min_wait_ns;
	capture->needs = keys | (config->functions.count ? LOCKSTAT_KEY_STACK : 0);
	if (keys & LOCKSTAT_KEY_COMM)
		capture->needs |= LOCKSTAT_KEY_THREAD;
	capture->has_coarse_keys = keys & (LOCKSTAT_KEY_NAME | LOCKSTAT_KEY_COMM);
	capture->stack_depth =
		round_up(config->stack_depth, sizeof(u64) / sizeof(lockstat_frame_t));
	capture->attributes = config->attributes;
	if (opener->pid_ns != &init_pid_ns)
		capture->pid_ns = get_pid_ns(opener->pid_ns);

	ret = lockstat_filter_init(&capture->filter, config, opener);
	if (ret)
		goto err_destroy;
	ret = alloc_stream(capture, config, opener);
	if (ret)
		goto err_destroy;
	if (capture->needs & (LOCKSTAT_KEY_CGROUP | LOCKSTAT_KEY_OWNER_CGROUP))
		capture->hierarchy = config->hierarchy;
	ret = alloc_tables(capture, config);
	if (ret)
		goto err_destroy;
	ret = alloc_cpus(capture);
	if (ret)
		goto err_destroy;
	ret = alloc_catalog(capture, config->max_objects);
	if (ret)
		goto err_destroy;
	ret = alloc_user_side(capture, config->types);
	if (ret)
		goto err_destroy;
	capture->uses_ledgers =
		capabilities->is_standing || config->flags & LOCKSTAT_CONFIG_SAMPLED;
	if (capture->needs & LOCKSTAT_OWNER_KEYS && !capture->uses_ledgers)
		ret = alloc_sharing(capture);
	if (ret)
		goto err_destroy;

	choose_paths(capture);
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
	if (capture->sharing)
		lockstat_sharing_free(capture->sharing);
	if (capture->user_stacks)
		lockstat_user_stacks_destroy(capture->user_stacks);
	lockstat_free(capture->user_beds);
	lockstat_catalog_free(capture->catalog);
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

	if (capture->sharing)
		bytes += lockstat_sharing_bytes(capture->sharing);
	if (capture->catalog)
		bytes += lockstat_catalog_bytes(capture->max_objects);
	if (capture->user_stacks)
		bytes += lockstat_user_stacks_bytes(capture->user_stacks);
	if (capture->user_beds)
		bytes += lockstat_beds_bytes(capture->user_beds);
	if (capture->stream)
		bytes += sizeof(*capture->stream);
	for (i = 0; i < capture->nr_tables; i++)
		bytes += lockstat_table_bytes(capture->tables[i]);
	for_each_possible_cpu(cpu)
		for (i = 0; i < LOCKSTAT_NR_SHELVES; i++)
			if (READ_ONCE(per_cpu_ptr(capture->cpus, cpu)->stocked))
				bytes += lockstat_tallies_bytes(capture->tables, entry_bytes[i]);
	return bytes;
}

int lockstat_captures_init(void)
{
	int ret =
		cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "lockstat:prepare", stock_cpu, NULL);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	return 0;
}

void lockstat_captures_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
