// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/stable.h"
#include "why/code.h"
#include "why/evidence.h"

/* A chain is followed through at most this many waits. */
#define MAX_CHAIN 64

static const char *kept(const char *text)
{
	return text && *text && strcmp(text, OTHER_LABEL) != 0 ? intern(text) : NULL;
}

static bool has_keys(u32 keys, u32 wanted)
{
	return !keys_missing(keys, wanted);
}

static struct task known_task(const struct task *task)
{
	if (task->id == LOCKSTAT_TASK_UNKNOWN || !task->comm ||
	    (task->id == LOCKSTAT_TASK_ANY && !kept(task->comm)))
		return (struct task){};
	if (task->id == LOCKSTAT_TASK_INTERRUPT)
		return (struct task){ .comm = intern(INTERRUPT_COMM) };
	return (struct task){ task->id > 0 ? task->id : 0, intern(task->comm) };
}

static struct clue clue_of_lock(const struct row *row, u32 keys)
{
	struct clue clue = { .type = row->type };

	if (has_keys(keys, KEY_NAME))
		clue.name = kept(row->symbol);
	clue.is_nameless = !clue.name;
	/* The tables of one capture must agree on a name, and only some of them have the caller. */
	if (!has_keys(keys, KEY_NAME) && keys & KEY_CALLER)
		clue.name = intern(stable_function(row->caller));
	return clue;
}

/* A wait for a user lock has only its program's stack, and so has its release. */
static struct path path_for(u8 type, const struct stack *kernel, const struct stack *user)
{
	return type_is_user(type) && !kernel->depth ? path_of(user) : path_above(kernel, user);
}

static struct path path_of_wait(const struct row *row)
{
	return path_for(row->type, &row->stack, &row->user_stack);
}

static struct path waiters_path(const struct row *row, u32 keys)
{
	const struct frame caller = { .symbol = row->caller };

	if (keys & KEY_CALLER && !kept(row->caller))
		keys = 0;
	if (keys & (type_is_user(row->type) ? KEY_USER_STACK : KEY_STACK))
		return path_of_wait(row);
	return path_of(&(struct stack){ &caller, keys & KEY_CALLER ? 1 : 0 });
}

static enum doing doing_of(u8 state, const char *throttler)
{
	switch (state) {
	case LOCKSTAT_OWNER_RUNNING:
		return DOING_RUNNING;
	case LOCKSTAT_OWNER_PREEMPTED:
		return throttler ? DOING_THROTTLED : DOING_PREEMPTED;
	case LOCKSTAT_OWNER_ASLEEP:
		return DOING_ASLEEP;
	default:
		return DOING_UNKNOWN;
	}
}

static void add_to_views(struct dossier *dossier, u32 views, const struct clue *clue)
{
	for (int view = 0; view < NR_VIEWS; view++) {
		if (views & BIT(view))
			pile_add(&dossier->views[view], clue);
	}
}

static void add_waiter(struct dossier *dossier, u32 views, struct clue clue, const struct row *row,
		       u32 keys)
{
	if (has_keys(keys, KEY_COMM))
		clue.task = known_task(&row->thread);
	else if (keys & KEY_PROCESS)
		clue.task = known_task(&row->process);
	if (keys & KEY_PROCESS && row->process.id > 0)
		clue.pid = row->process.id;
	if (has_keys(keys, KEY_OBJECT))
		clue.object = kept(row->object);
	clue.path = waiters_path(row, keys);
	clue.ns = row->stats.total_ns;
	clue.spin_ns = min_u64(row->stats.spin.ns, clue.ns);
	clue.count = row->stats.count;
	clue.longest_ns = row->stats.max_ns;
	clue.stuck_tasks = row->stats.nr_stuck;
	if (clue.count)
		add_to_views(dossier, views & ~HOLDER_VIEWS, &clue);
}

static void add_holder(struct dossier *dossier, u32 views, struct clue clue, const struct row *row,
		       u32 keys)
{
	if (!has_keys(keys, KEY_OWNER_COMM))
		return;
	clue.task = known_task(&row->owner);
	if (has_keys(keys, KEY_OBJECT))
		clue.object = kept(row->object);
	if (keys & KEY_OWNER_CGROUP && row->owner_cgroup && *row->owner_cgroup == '/')
		clue.cgroup = intern(row->owner_cgroup);
	if (keys & KEY_OWNER_STACK) {
		clue.path = path_for(row->type, &row->owner_stack, &row->owner_user_stack);
		if (row->owner_origin == LOCKSTAT_ORIGIN_RELEASE)
			clue.path = path_past_unlock(clue.path);
		clue.throttler = kept(row->owner_throttler);
		if (row->owner_origin == LOCKSTAT_ORIGIN_SLEEP)
			clue.doing = doing_of(row->owner_state, clue.throttler);
	}
	clue.longest_ns = row->stats.blame.hold_max_ns;
	for (clue.basis = 0; clue.basis < NR_BLAME_BASES; clue.basis++) {
		clue.ns = blame_part_ns(&row->stats.blame, clue.basis);
		if (clue.ns)
			add_to_views(dossier, views & HOLDER_VIEWS, &clue);
	}
}

void evidence_add_rows(struct evidence *evidence, const struct result *result, u32 views)
{
	for (size_t i = 0; i < result->nr_rows; i++) {
		const struct row *row = &result->rows[i];
		struct clue lock;

		if (row->other && views & BIT(VIEW_WAITERS) && AMBIGUOUS_TYPES & BIT(row->type)) {
			evidence->folded_idle_ns += row->stats.total_ns;
		} else if (row->other && views & BIT(VIEW_WAITERS)) {
			evidence->folded_ns += row->stats.total_ns;
			evidence->folded_spin_ns +=
				min_u64(row->stats.spin.ns, row->stats.total_ns);
		}
		if (row->other) {
			evidence->locks.folded_views |= views;
			continue;
		}
		lock = clue_of_lock(row, result->keys);
		add_waiter(&evidence->locks, views, lock, row, result->keys);
		add_holder(&evidence->locks, views, lock, row, result->keys);
	}
}

/* These functions ask for no other percpu-rwsem. */
static bool is_kept_by_freeze(const struct row *row)
{
	static const char *const callers[] = {
		"mnt_want_write", "__sb_start_write", "sb_start_",	  "vfs_write",
		"do_writev",	  "vfs_fallocate",    "do_sys_ftruncate", "xfs_trans_alloc",
	};

	for (size_t i = 0; i < ARRAY_SIZE(callers); i++) {
		if (row->type == LOCKSTAT_TYPE_PERCPU_RWSEM_READ &&
		    !strncmp(row->caller, callers[i], strlen(callers[i])))
			return true;
	}
	return false;
}

static void add_hang(struct dossier *dossier, u32 views, const struct hang *hang, u32 keys,
		     bool is_stuck)
{
	struct row row = hang->row;
	struct clue lock;

	if (!hang_has_lock(hang))
		keys = (keys & ~(KEY_LOCK | KEY_NAME)) | KEY_OBJECT;
	lock = clue_of_lock(&row, keys);
	if (!hang_has_lock(hang) && is_kept_by_freeze(&row))
		lock = (struct clue){ intern(FREEZE_LOCK), .type = row.type };
	lock.at_least = !hang_has_lock(hang);
	row.stats = (struct stats){
		.count = hang->tasks,
		.total_ns = hang->waited_ns,
		.max_ns = hang->age_ns,
		.nr_stuck = is_stuck ? hang->tasks : 0,
		.blame.ns = hang->waited_ns,
		.spin.ns = spinning_types() & BIT(row.type) ? hang->waited_ns : 0,
	};
	add_waiter(dossier, views, lock, &row, keys);
	add_holder(dossier, views, lock, &row, keys);
}

void evidence_add_hangs(struct evidence *evidence, const struct hangs *hangs, bool with_holders)
{
	for (int state = 0; state < NR_HANG_STATES; state++) {
		const struct hang_list *list = &hangs->lists[state];
		bool is_stuck = state == HANG_STUCK;
		u32 views = is_stuck && !with_holders ? TABLE_VIEWS & ~HOLDER_VIEWS : TABLE_VIEWS;

		for (size_t i = 0; i < list->count; i++)
			add_hang(is_stuck ? &evidence->stuck : &evidence->locks, views,
				 &list->all[i], list->keys, is_stuck);
	}
}

/* A reader behind a queued writer is kept by whoever keeps that. */
static const struct waiter *next_to_holder(const struct waiter *waiter)
{
	return waiter->ahead == AHEAD_QUEUED_WRITER ? waiter->blocker : waiter;
}

static struct clue present_holder(const struct waiter *waiter)
{
	const struct row *row = &waiter->row;
	struct clue clue = clue_of_lock(row, KEY_LOCK);

	if (waiter->read_held)
		clue.basis = LOCKSTAT_BASIS_READERS;
	if (waiter->ahead == AHEAD_UNKNOWN)
		return clue;
	clue.task = known_task(waiter_task_ahead(waiter));
	clue.path = waiter->read_held ?
			    path_above(&waiter->guess.stack, &waiter->guess.user_stack) :
			    path_above(&row->owner_stack, &row->owner_user_stack);
	clue.throttler = kept(row->owner_throttler);
	clue.doing = doing_of(waiter->read_held ? waiter->guess.state : row->owner_state,
			      clue.throttler);
	if (row->owner_cgroup && *row->owner_cgroup == '/')
		clue.cgroup = intern(row->owner_cgroup);
	return clue;
}

static void follow_chain(struct clue *clue, const struct waiter *own_wait)
{
	const struct waiter *last = next_to_holder(own_wait);
	struct clue root;

	for (int step = 0; step < MAX_CHAIN && last->blocker && !last->deadlocked; step++)
		last = next_to_holder(last->blocker);
	root = present_holder(last->deadlocked ? next_to_holder(own_wait) : last);

	clue->doing = own_wait->deadlocked == DEADLOCK_CERTAIN ? DOING_DEADLOCKED : DOING_WAITING;
	clue->path = path_of_wait(&own_wait->row);
	clue->awaited = kept(own_wait->row.symbol);
	clue->awaited_object =
		row_has_own_object(&own_wait->row) ? kept(own_wait->row.object) : NULL;
	/* A guess at the end of a chain would be too far from the evidence. */
	if (root.basis == LOCKSTAT_BASIS_READERS)
		return;
	clue->root = root.task;
	clue->root_doing = root.doing;
	clue->root_path = root.path;
	clue->throttler = root.throttler;
}

/* A user lock's waiters are read one by one, so two may each seem to wait for the other. */
static bool waits_for_another(const struct waiter *holder, const struct row *held)
{
	if (holder->row.address != held->address)
		return true;
	if (!type_is_user(held->type))
		return holder->deadlocked;
	return holder->deadlocked == DEADLOCK_CERTAIN ||
	       compare_names(holder->row.object, held->object);
}

struct clue clue_of_holder(const struct waiter *waiter)
{
	struct clue clue;

	waiter = next_to_holder(waiter);
	clue = present_holder(waiter);
	if (!waiter->blocker)
		return clue;
	/* A lock is handed to a waiter before that runs again and ends its wait. */
	if (waits_for_another(waiter->blocker, &waiter->row))
		follow_chain(&clue, waiter->blocker);
	/* Or it has let go and come back since it was read, and its stack is of the new wait. */
	else if (clue.doing == DOING_ASLEEP || clue.doing == DOING_RUNNING)
		clue.doing = DOING_UNKNOWN;
	return clue;
}

struct clue clue_of_queue(const struct waiter *waiter)
{
	struct clue clue = clue_of_lock(&waiter->row, KEY_LOCK);

	clue.path = path_of_wait(&waiter->row);
	if (waiter->ahead == AHEAD_QUEUED_WRITER)
		clue.task = known_task(waiter_task_ahead(waiter));
	return clue;
}

void evidence_add_stuck_holder(struct evidence *evidence, const struct waiter *waiter, u64 ns)
{
	struct clue holder = clue_of_holder(waiter), queue = clue_of_queue(waiter);

	holder.object = kept(waiter->row.object);
	holder.ns = ns;
	queue.ns = ns;
	add_to_views(&evidence->stuck, BIT(VIEW_ACTIVITIES), &holder);
	add_to_views(&evidence->stuck, BIT(VIEW_QUEUES), &queue);
	holder.path = (struct path){};
	add_to_views(&evidence->stuck, HOLDER_VIEWS, &holder);
}

/* Readers leave no owner in a row, so a guess at one can only have time that is nobody's yet. */
static void give_unknown_time(struct pile *holds, struct clue guess)
{
	const struct pile own = pile_like(*holds, clues_by_name, guess);
	u64 left_ns = guess.ns;

	for_each_clue(hold, own) {
		u64 ns = hold->task.comm ? 0 : min_u64(hold->ns, left_ns);

		hold->ns -= ns;
		left_ns -= ns;
	}
	guess.ns -= left_ns;
	guess.path = (struct path){};
	holds->ns -= guess.ns;
	if (guess.ns)
		pile_add(holds, &guess);
}

void evidence_add_stall(struct evidence *evidence, const struct stall *stall, bool lasts)
{
	struct waiters waiters;
	const struct waiter *waiter = stall_link(stall, &waiters);
	struct clue holder = clue_of_holder(waiter), queue = clue_of_queue(waiter);
	struct dossier *dossier = &evidence->locks;

	holder.object = kept(waiter->row.object);
	holder.ns = stall_weight_ns(stall);
	queue.ns = holder.ns;
	if (lasts && pile_like(evidence->stuck.views[VIEW_WAITERS], clues_by_name, queue).count)
		dossier = &evidence->stuck;
	/* The line with its end may be damaged, or have had room only for totals. */
	if (!pile_like(dossier->views[VIEW_WAITERS], clues_by_name, queue).count) {
		add_hang(dossier, TABLE_VIEWS,
			 &(struct hang){ waiter->row, stall->tasks, waiter->age_ns, holder.ns },
			 WAITER_KEYS & ~KEY_OWNER_STACK, false);
		evidence->folded_ns -= min_u64(holder.ns, evidence->folded_ns);
	}
	add_to_views(dossier, BIT(VIEW_ACTIVITIES), &holder);
	add_to_views(dossier, BIT(VIEW_QUEUES), &queue);
	if (holder.basis == LOCKSTAT_BASIS_READERS && holder.task.comm) {
		give_unknown_time(&dossier->views[VIEW_HOLDERS], holder);
		give_unknown_time(&dossier->views[VIEW_HOLDER_TASKS], holder);
	}
	waiters_free(&waiters);
}

void evidence_add_sleep(struct evidence *evidence, const struct row *row, bool at_least)
{
	struct path path = path_of(&row->stack);
	const struct clue sleep = {
		.name = path_start(path),
		.call = path.depth > 1 ? path_call(path) : NULL,
		.type = LOCKSTAT_TYPE_SLEEP,
		.at_least = at_least,
	};

	add_waiter(&evidence->sleeps, TABLE_VIEWS, sleep, row,
		   KEY_CALLER | KEY_STACK | KEY_COMM | KEY_OBJECT);
}

void evidence_free(struct evidence *evidence)
{
	for (int view = 0; view < NR_VIEWS; view++) {
		free(evidence->locks.views[view].clues);
		free(evidence->stuck.views[view].clues);
		free(evidence->sleeps.views[view].clues);
	}
}
