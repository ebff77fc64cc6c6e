// SPDX-License-Identifier: GPL-2.0
/* Choosing or configuring the table that answers a request. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "capture/capture.h"
#include "capture/comms.h"
#include "capture/programs.h"
#include "capture/standing.h"
#include "util/transient.h"

#define ADD_DURATION "add -d SECONDS for a capture of your own"

void capture_open(struct capture *capture, const struct capture_request *request)
{
	*capture = (struct capture){ .request = request };
	capture->origin = (struct origin){
		.command = "",
		.scope = ORIGIN_STANDING,
		.filters = filter_text(&request->filter),
		.max_stack = request->keys & STACK_KEYS ? request_max_stack(request) : 0,
	};
	device_open(&capture->device);
	hierarchies_settle(&capture->device);
	names_init(&capture->names, &capture->device, &request->symbol_files);
	capture->names.locks.filter = &request->filter;
}

void capture_close(struct capture *capture)
{
	children_close(&capture->children);
	free(capture->unseen_comms.words);
	names_free(&capture->names);
	device_close(&capture->device);
}

void capture_tidy(struct capture *capture, void (*keep)(const void *holder), const void *holder)
{
	if (capture->names.nr_cached < MAX_CACHED_NAMES && !transients_have_piled_up())
		return;
	names_keep_some(&capture->names);
	cgroups_keep_recent();
	if (keep)
		keep(holder);
	transients_sweep();
}

void capture_select(struct capture *capture, u32 table)
{
	const struct capture_request *request = capture->request;
	u32 keys = (table ? request->more_keys[table - 1] : request->keys) | KEY_TYPE;

	capture->table = table;
	capture->keys =
		keys | capture->scope_keys | filter_missing_keys(&capture->late_filter, keys);
	/* Where all depends on the names, a lock's one taker that comes for free is not enough. */
	if (capture->id == LOCKSTAT_CAPTURE_PRIVATE &&
	    (keys == (KEY_NAME | KEY_TYPE) || filter_has_members(&capture->late_filter)))
		capture->keys |= KEY_CALLER;
}

static void set_late_filter(struct capture *capture, const struct filter *filter)
{
	capture->late_filter = *filter;
	capture_select(capture, 0);
}

static __noreturn void refuse_keys(const struct capture *capture, bool stopped)
{
	const char *names = NULL;

	for_each_key(key, capture->keys) {
		if (key->in_module)
			names = intern_format("%s%s%s", names ?: "", names ? " and " : "",
					      key->name);
	}
	usage_error("the standing capture%s does not count by %s; " ADD_DURATION,
		    stopped ? " is stopped, and" : "", names ?: "type");
}

void capture_use_standing(struct capture *capture)
{
	const struct capture_request *request = capture->request;
	struct lockstat_status status;
	struct filter_ranges ranges;
	int table;

	capture->id = LOCKSTAT_CAPTURE_STANDING;
	capture->names.find_takers = standing_find_takers;
	set_late_filter(capture, &request->filter);
	device_status(&capture->device, capture->id, &status);

	if (programs_are_wanted(request))
		usage_error("the standing capture has no user %s; " ADD_DURATION,
			    request->user_types ? "locks" : "stacks");
	if (!status.tables[0].max_rows)
		usage_error("the standing capture was never started; run '%s start', or %s",
			    PROGRAM, ADD_DURATION);
	if (request->filter.min_wait_ns)
		usage_error("the standing capture cannot apply --min-wait; " ADD_DURATION);
	if (request->keys & KEY_OWNER_STACK)
		usage_error("the standing capture keeps no stacks of owners; " ADD_DURATION);
	if (request->keys & KEY_OBJECT)
		usage_error("the standing capture keeps no objects; " ADD_DURATION);
	if (request->keys & KEY_OWNER_CGROUP)
		usage_error("the standing capture keeps no cgroups of owners; " ADD_DURATION);
	if (request->max_rows)
		usage_error("-M cannot resize the standing capture; " ADD_DURATION);
	if (request->max_stack > DEFAULT_MAX_STACK &&
	    request->max_stack + LOCK_FRAMES > status.stack_depth)
		usage_error("the standing capture's stacks are too short for --max-stack %u; %s",
			    request->max_stack, ADD_DURATION);
	table = standing_choose_table(&status, capture->keys);
	if (table < 0)
		refuse_keys(capture, !(status.flags & LOCKSTAT_STATUS_RUNNING));
	capture->table = table;

	/* Only so that a misspelt name is an error, and not an empty result. */
	filter_ranges_find(&ranges, &capture->names, &request->filter);
	standing_check_names(&capture->names, &ranges);
	filter_ranges_free(&ranges);
}

static struct lockstat_list list_of(const void *elements, size_t count)
{
	return (struct lockstat_list){ .address = count ? (uintptr_t)elements : 0, .count = count };
}

static void configure_filter(struct capture *capture, const struct filter_ranges *ranges,
			     struct lockstat_config *config)
{
	struct filter late = capture->request->filter;

	config->types = late.types;
	config->min_wait_ns = late.min_wait_ns;
	/* A wait may end before it is known to be idle. */
	if (capture->request->user_types)
		late.types = late.types ?: KERNEL_TYPES | capture->request->user_types;
	if (ranges->locks.usable) {
		config->locks = list_of(ranges->locks.ranges, ranges->locks.count);
		config->slabs = list_of(ranges->slabs.ranges, ranges->slabs.count);
		config->roles = ranges->roles;
		if (!ranges->locks.has_modules)
			late.nr_locks = 0;
	}
	if (ranges->functions.usable) {
		config->functions = list_of(ranges->functions.ranges, ranges->functions.count);
		if (!ranges->functions.has_modules)
			late.functions.count = 0;
	}
	set_late_filter(capture, &late);
}

static void configure_scope(const struct scope *scope, const pid_t *command,
			    struct cgroup_ids *cgroups, struct lockstat_config *config)
{
	for (size_t i = 0; i < scope->cgroups.count; i++)
		cgroups_find(cgroups, scope->cgroups.words[i]);
	config->cgroups = list_of(cgroups->ids, cgroups->count);
	config->cpus = list_of(scope->cpus.ids, scope->cpus.count);
	config->threads = list_of(scope->threads.ids, scope->threads.count);
	config->processes = list_of(scope->processes.ids, scope->processes.count);
	if (scope->children && scope->processes.count)
		config->flags |= LOCKSTAT_CONFIG_CHILDREN | LOCKSTAT_CONFIG_DESCENDANTS;
	if (scope_is_command(scope)) {
		config->processes = list_of(command, 1);
		config->flags |= LOCKSTAT_CONFIG_DESCENDANTS;
	}
}

static void configure_comms(const struct word_list *comms, char (*names)[LOCKSTAT_COMM_LEN],
			    struct lockstat_config *config)
{
	for (size_t i = 0; i < comms->count; i++)
		snprintf(names[i], sizeof(*names), "%s", comms->words[i]);
	config->comms = list_of(names, comms->count);
}

static bool tells_objects(const struct capture *capture)
{
	return capture->device.info.keys & LOCKSTAT_KEY_OBJECT;
}

/* A lock always comes with its object. That of a per-CPU lock is known only by its address. */
static u32 keys_of_table(const struct capture *capture)
{
	u32 keys = capture->keys;

	if (keys & KEY_OBJECT)
		keys |= KEY_NAME;
	if (keys & KEY_LOCK)
		keys |= KEY_OBJECT;
	/* That is where the caller of a user lock is. */
	if (keys & KEY_CALLER && programs_are_wanted(capture->request))
		keys |= KEY_USER_STACK;
	return keys_in_module(tells_objects(capture) ? keys : keys & ~KEY_OBJECT);
}

/* Returns the keys of them all. */
static u32 configure_tables(struct capture *capture, struct lockstat_config *config)
{
	const struct capture_request *request = capture->request;
	u32 count = 1, of_all = 0;

	while (count < MAX_TABLES && request->more_keys[count - 1])
		count++;
	/* Backwards, to leave the first one selected. */
	while (count--) {
		struct lockstat_table_config *table =
			count < LOCKSTAT_MAX_TABLES ?
				&config->tables[count] :
				&config->more_tables[count - LOCKSTAT_MAX_TABLES];

		capture_select(capture, count);
		of_all |= capture->keys;
		if (config->flags & LOCKSTAT_CONFIG_STREAM)
			continue;
		table->keys |= keys_of_table(capture);
		table->max_rows = request->max_rows ?: DEFAULT_MAX_ROWS;
	}
	return of_all;
}

void capture_keep_objects(struct capture *capture, u64 min_age_ns)
{
	struct lockstat_config config = {};
	bool is_wanted = !min_age_ns;
	struct records records;

	if (!tells_objects(capture) || device_waiters(&capture->device, 0, &records))
		return;
	for (size_t i = 0; i < records.layout.count; i++) {
		const struct lockstat_waiter *waiter = records_at(&records, i);

		is_wanted |= waiter->age_ns >= min_age_ns;
	}
	config.max_objects = min_u64(FEW_OBJECTS + 2 * records.layout.count, DEFAULT_MAX_ROWS);
	records_unmap(&records);
	if (is_wanted)
		device_try_configure(&capture->device, &config);
}

void capture_look_into_programs(struct capture *capture)
{
	struct lockstat_config config = { .max_objects = DEFAULT_MAX_ROWS };

	programs_prepare(&capture->device, capture->request, &config);
	device_configure(&capture->device, &config);
	programs_open(&capture->names.user.stacks, &capture->device, capture->request);
	capture->names.user.stacks.patience_ns = FINAL_PATIENCE_NS;
	programs_search(&capture->names.user.stacks);
}

/* The module cannot look for a name that may be a program's, so rows are filtered by those. */
static struct filter names_in_kernel(const struct capture_request *request)
{
	struct filter filter = request->filter;

	if (request->user_types)
		filter.nr_locks = 0;
	if (programs_are_wanted(request))
		filter.functions.count = 0;
	return filter;
}

static bool configure(struct capture *capture, pid_t command, const struct lockstat_config *extras,
		      bool may_fail)
{
	const struct capture_request *request = capture->request;
	struct lockstat_config config = extras ? *extras : (struct lockstat_config){};
	char comms[LOCKSTAT_MAX_COMMS][LOCKSTAT_COMM_LEN] = {};
	const struct filter of_kernel = names_in_kernel(request);
	struct filter_ranges ranges;
	bool is_done = true;
	u32 keys;

	capture->id = LOCKSTAT_CAPTURE_PRIVATE;
	configure_scope(&request->scope, &command, &capture->cgroups, &config);
	configure_comms(&request->scope.comms, comms, &config);
	comms_find_unseen(&capture->unseen_comms, &request->scope.comms);
	/* Of several names, only the rows can tell which belong to tasks that came and went. */
	if (capture->unseen_comms.count && request->scope.comms.count > 1)
		capture->scope_keys = KEY_COMM;
	origin_set_scope(&capture->origin, &request->scope);
	filter_ranges_find(&ranges, &capture->names, &of_kernel);
	standing_check_names(&capture->names, &ranges);
	ranges.locks.usable &= !!of_kernel.nr_locks;
	ranges.functions.usable &= !!of_kernel.functions.count;
	configure_filter(capture, &ranges, &config);
	programs_prepare(&capture->device, request, &config);
	keys = configure_tables(capture, &config);
	if (tells_objects(capture) && !config.max_objects)
		config.max_objects = keys & (KEY_LOCK | KEY_NAME | KEY_OBJECT | KEY_OWNER_CGROUP) ?
					     max_u64(request->max_rows, DEFAULT_MAX_ROWS) :
					     FEW_OBJECTS;
	if (keys & OWNER_KEYS)
		config.flags |= capture->device.info.config_flags &
				(LOCKSTAT_CONFIG_RELEASES | LOCKSTAT_CONFIG_WAKERS);
	config.stack_depth = request_max_stack(request) + LOCK_FRAMES;
	if (may_fail)
		is_done = device_try_configure(&capture->device, &config);
	else
		device_configure(&capture->device, &config);
	if (is_done)
		programs_open(&capture->names.user.stacks, &capture->device, request);
	/* So that those who idle already are known to, and never reach a table. */
	if (!scope_is_command(&request->scope))
		programs_search(&capture->names.user.stacks);
	capture->children.user_types = request->user_types;
	capture->children.scope = &request->scope;
	capture->children.late_filter = &capture->late_filter;
	capture->children.names = &capture->names;
	children_configure(&capture->children, &config);
	filter_ranges_free(&ranges);

	/* Some may be gone by the time their waits are read. */
	if (keys & (KEY_CGROUP | KEY_OWNER_CGROUP))
		cgroups_scan();
	if (request->user_types && keys & KEY_NAME)
		keys |= KEY_OBJECT;
	if (keys & (KEY_LOCK | KEY_OBJECT) && config.max_objects)
		objects_follow_mounts(&capture->names.objects);
	return is_done;
}

void capture_configure(struct capture *capture, pid_t command, const struct lockstat_config *extras)
{
	configure(capture, command, extras, false);
}

bool capture_try_configure(struct capture *capture, pid_t command,
			   const struct lockstat_config *extras)
{
	return configure(capture, command, extras, true);
}

void capture_start(struct capture *capture)
{
	device_control(&capture->device, LOCKSTAT_IOC_START, capture->id);
	children_start(&capture->children);
	if (!scope_is_command(&capture->request->scope))
		programs_adopt(&capture->device);
	/* The probes learn only as they attach which slow paths a live patch holds. */
	device_refresh_info(&capture->device);
}

u64 capture_tend(struct capture *capture)
{
	return min_u64(names_tend(&capture->names), user_stacks_tend(&capture->children.stacks));
}
