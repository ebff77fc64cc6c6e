/* SPDX-License-Identifier: GPL-2.0 */
/* A capture in the module, as a source of results. */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include <sys/types.h>

#include "capture/children.h"
#include "capture/request.h"
#include "device/device.h"
#include "symbols/cgroup_scope.h"
#include "symbols/cgroups.h"
#include "symbols/names.h"

struct capture {
	struct device device;
	struct names names;
	const struct capture_request *request;
	enum lockstat_capture_id id;
	struct origin origin;
	struct cgroup_ids cgroups; /* of the scope */
	struct word_list unseen_comms; /* likewise */
	struct children children;
	u32 table;
	u32 scope_keys; /* that it takes to strike off @unseen_comms */
	u32 keys; /* the request's, those, and those that @late_filter needs */
	u64 losses_read[LOCKSTAT_NR_LOSSES]; /* by capture_read_interval() */
	struct filter late_filter; /* what the module does not settle, and capture_read() does */
	u32 unknown_causes_told; /* by capture_explain_unknown() */
	bool was_read;
	bool shortfall_told; /* by capture_explain_names() */
	bool defer_heap_names; /* the caller uses capture_name_heap_locks() on what it shows */
};

/* Then call capture_use_standing() or capture_configure(). @request must outlive @capture. */
void capture_open(struct capture *capture, const struct capture_request *request);
void capture_close(struct capture *capture);

/* A usage error if the standing capture cannot answer the request. */
void capture_use_standing(struct capture *capture);
/*
 * Sets up a private capture, stopped. @command is the held process of the scope's command.
 * @extras is NULL, or has flags, keys and a stream to add; a capture with a stream gets no table.
 */
void capture_configure(struct capture *capture, pid_t command,
		       const struct lockstat_config *extras);
/*
 * Without a private capture, lets the open waits have objects, if the module has room. Unless
 * @min_age_ns is 0, it does so only if one is that old.
 */
void capture_keep_objects(struct capture *capture, u64 min_age_ns);
/* Without a private capture, lets the open waits have the request's user locks and user stacks. */
void capture_look_into_programs(struct capture *capture);
/* The same as capture_configure(), but it returns false if the module refuses. */
bool capture_try_configure(struct capture *capture, pid_t command,
			   const struct lockstat_config *extras);
/* Chooses the table of a private capture that is read from now on. At first it is table 0. */
void capture_select(struct capture *capture, u32 table);
void capture_start(struct capture *capture);
/* While it runs. Returns when this is next due, as monotonic_ns(). */
u64 capture_tend(struct capture *capture);

/* Fills a new result, filtered and not yet regrouped. @flags are LOCKSTAT_SNAPSHOT_* bits. */
void capture_read(struct capture *capture, u32 flags, struct result *result);
/* The same for the waits and losses since the previous call. The capture must be private. */
void capture_read_interval(struct capture *capture, struct result *result);
/* Steps of those: naming the rows of a snapshot, and taking off the losses that were told before. */
void capture_add_rows(struct capture *capture, u32 keys, const struct records *records,
		      struct result *result);
void capture_count_new_losses(struct capture *capture, struct result *result);
/* All the steps for a result of the standing capture by @keys, with no filter. */
void capture_read_standing(u32 keys, struct result *result);
/* Calls the locks of the first @nr_rows rows by their members or takers; see names_set_member(). */
void capture_name_heap_locks(struct capture *capture, struct result *result, size_t nr_rows);
/* Of a sorted result with so many rows shown: says once what is missing for a top lock's name. */
void capture_explain_names(struct capture *capture, struct result *result, size_t nr_rows);
/* Gives @row the @keys of one wait, from a table or from elsewhere, and no figures. */
void capture_name_wait(struct capture *capture, u32 keys, const struct wait_record *record,
		       struct row *row);
struct task capture_name_task(const struct lockstat_task *task);
struct spin capture_spin(const struct capture *capture, const struct wait_record *record);

/*
 * These add remarks: on each cgroup of the scope that is gone, or a hierarchy that does not serve;
 * and on why objects that were named since the last call are missing. capture_read() does both.
 */
void capture_check_cgroups(const struct capture *capture, struct result *result);
void capture_check_objects(struct capture *capture, struct result *result);
/* After the last read of a private capture: those on --comm, and on the children of -p. */
void capture_check_tasks(struct capture *capture, struct result *result);
/* The first of them, or NULL, without another search of /proc. */
const char *capture_comms_remark(const struct capture *capture);
/* Transient. The owner's cgroup, or UNKNOWN_LABEL. */
const char *capture_owner_cgroup(struct capture *capture, const struct wait_record *record);
/*
 * For long runs: now and then frees the names, stacks and histograms of all rows but those that
 * @keep, unless it is NULL, passes to row_keep().
 */
void capture_tidy(struct capture *capture, void (*keep)(const void *holder), const void *holder);

/* Fills in all of a new result but its keys and rows. */
void result_from_status(struct result *result, const struct device *device,
			const struct lockstat_status *status);

#endif /* CAPTURE_CAPTURE_H */
