// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "symbols/cgroups.h"
#include "model/stable.h"
#include "model/type.h"
#include "symbols/objects.h"
#include "symbols/sockets.h"
#include "util/transient.h"

#define MAX_CACHED_OBJECTS 16384
/* Messages come one by one, and each cannot have a table read for it. */
#define MESSAGE_SLACK_NS NSEC_PER_SEC
#define REFRESH_NS (200 * NSEC_PER_MSEC)
/* A file keeps its id when its filesystem is mounted elsewhere. */
#define PATH_LIFETIME_NS (5 * NSEC_PER_SEC)

enum gap {
	GAP_HIDDEN,
	GAP_DISPLACED,
	GAP_OUTSIDE,
	GAP_NO_MOUNT,
	GAP_STALLED,
	GAP_CGROUPS_STALLED,
	NR_GAPS
};

/* A file or a filesystem whose mount is being looked for. */
struct file_query {
	struct mount_query query;
	const struct device *device;
	u64 id;
};

/* What an object is looked up by. */
enum handle {
	BY_ID,
	BY_ADDRESS, /* of a lock that has no id */
	BY_CGROUP,
};

struct object {
	u64 key;
	enum handle handle;
	u64 resolved_ns;
	u32 kind;
	u32 gaps;
	const char *text;
};

void objects_init(struct objects *objects, const struct device *device)
{
	*objects = (struct objects){ .device = device, .next_refresh_ns = ~0ULL };
}

static void forget_all(struct objects *objects)
{
	tdestroy(objects->cache, free);
	objects->cache = NULL;
	objects->nr_cached = 0;
}

void objects_free(struct objects *objects)
{
	forget_all(objects);
	mounts_free(&objects->mounts);
}

static void keep_text(const void *node, VISIT visit, int depth)
{
	(void)depth;
	if (visit == postorder || visit == leaf)
		transient_keep((*(const struct object *const *)node)->text);
}

void objects_keep_some(struct objects *objects)
{
	if (objects->nr_cached < MAX_CACHED_OBJECTS)
		twalk(objects->cache, keep_text);
	else
		forget_all(objects);
}

static bool is_still_mounted(const struct mount_query *query)
{
	const struct file_query *file = (const struct file_query *)query;
	struct lockstat_object now;

	return device_object(file->device, file->id, 0, &now) &&
	       now.facts.flags & LOCKSTAT_OBJECT_MOUNTED;
}

static bool has_whole_path(const struct lockstat_object *found)
{
	if (found->facts.flags & (LOCKSTAT_OBJECT_HIDDEN | LOCKSTAT_OBJECT_PARTIAL))
		return false;
	return found->facts.kind == LOCKSTAT_OBJECT_FILESYSTEM ||
	       (found->facts.kind == LOCKSTAT_OBJECT_FILE && *found->text == '/');
}

static struct file_query query_for(const struct objects *objects,
				   const struct lockstat_object *found, u64 known_ns)
{
	const struct lockstat_object_facts *facts = &found->facts;
	const struct mount_query query = {
		.device = makedev(facts->major, facts->minor),
		.filesystem = facts->filesystem,
		.path = facts->kind == LOCKSTAT_OBJECT_FILE ? found->text : NULL,
		.is_deleted = facts->flags & LOCKSTAT_OBJECT_DELETED,
		.waiter = facts->task.id > 0 ? facts->task.id : 0,
		.known_ns = known_ns ?: monotonic_ns(),
		.slack_ns = known_ns ? 0 : MESSAGE_SLACK_NS,
		.was_mounted = facts->flags & LOCKSTAT_OBJECT_MOUNTED,
		.is_mounted = is_still_mounted,
	};

	return (struct file_query){ query, objects->device, found->id };
}

void objects_follow_mounts(struct objects *objects)
{
	if (!(objects->device->info.flags & LOCKSTAT_INFO_PATHS_HIDDEN))
		objects->next_refresh_ns = 0;
}

u64 objects_refresh(struct objects *objects)
{
	struct file_query *all = NULL;
	struct lockstat_object found;
	size_t count = 0;
	u64 listed_ns;

	if (monotonic_ns() < objects->next_refresh_ns)
		return objects->next_refresh_ns;
	for (u64 cursor = 1; device_next_filesystem(objects->device, &cursor, &found);)
		APPEND(all, count, query_for(objects, &found, 0));

	/* It can be found out while namespace_sem is held, but not after a table has got stuck. */
	if (count)
		mount_views_are_confined(&objects->mounts.views);
	/* They are listed first so that one table will do for them all. */
	listed_ns = monotonic_ns();
	for (size_t i = 0; i < count; i++) {
		all[i].query.known_ns = listed_ns;
		mounts_note(&objects->mounts, &all[i].query);
	}
	free(all);
	objects->next_refresh_ns = monotonic_ns() + REFRESH_NS;
	return objects->next_refresh_ns;
}

static const char *filesystem_label(const struct lockstat_object_facts *facts)
{
	return transient_format("%s %u:%u", facts->type, facts->major, facts->minor);
}

static const char *inode_label(const struct lockstat_object_facts *facts)
{
	return transient_format("%s inode %llu", filesystem_label(facts), facts->number);
}

/* The kernel backs it with files of these names, which only their inodes tell apart. */
static bool is_anonymous_memory(const struct lockstat_object *found)
{
	return !strcmp(found->text, "dev/zero") || !strcmp(found->text, "anon_hugepage");
}

/* What is certain without a mount. A container is not told the host's names. */
static const char *unplaced_text(const struct lockstat_object *found, bool is_confined)
{
	const struct lockstat_object_facts *facts = &found->facts;
	const char *text = found->text;

	if (facts->kind == LOCKSTAT_OBJECT_FILESYSTEM)
		return filesystem_label(facts);
	if (is_anonymous_memory(found))
		return transient_format(SHARED_MEMORY_LABEL " %llu", facts->number);
	if (!*text || (is_confined && (has_whole_path(found) || facts->task.id <= 0)))
		return inode_label(facts);
	if (has_whole_path(found) || *text != '/')
		return transient_format("%s:%s", filesystem_label(facts), text);
	return transient_format("%s:...%s", filesystem_label(facts),
				is_confined ? strrchr(text, '/') : text);
}

static void describe_file(struct objects *objects, struct object *object,
			  const struct lockstat_object *found, u64 taken_ns)
{
	struct mount_views *views = &objects->mounts.views;
	u64 failures = views->reader.failures;
	bool is_confined = mount_views_are_confined(views);
	struct file_query file = query_for(objects, found, taken_ns);
	char *path = has_whole_path(found) ? mounts_find(&objects->mounts, &file.query) : NULL;
	bool is_deleted = found->facts.flags & LOCKSTAT_OBJECT_DELETED;

	object->text = transient_format("%s%s", path ?: unplaced_text(found, is_confined),
					is_deleted ? " (deleted)" : "");
	if (!path && views->reader.failures != failures)
		object->gaps = BIT(GAP_STALLED);
	else if (!path && has_whole_path(found))
		object->gaps = BIT(is_confined ? GAP_OUTSIDE : GAP_NO_MOUNT);
	free(path);
}

static const char *task_text(const struct lockstat_task *task)
{
	if (task->id == LOCKSTAT_TASK_FOREIGN)
		return transient("(outside)");
	return task->id < 0 ? NULL : transient_format("%s[%d]", task->comm, task->id);
}

static const char *device_text(const struct lockstat_object *found)
{
	const struct lockstat_object_facts *facts = &found->facts;

	if (!*found->text)
		return facts->major ? transient_format("block %u:%u", facts->major, facts->minor) :
				      NULL;
	if (facts->number == LOCKSTAT_NO_QUEUE)
		return transient(found->text);
	return transient_format("%s queue %llu", found->text, facts->number);
}

static bool tells_cgroup_path(const struct lockstat_object *found)
{
	return *found->text && cgroup_has_kernel_path(found->facts.number, found->text);
}

static const char *cgroup_text(const struct lockstat_object *found)
{
	const char *cut = found->facts.flags & LOCKSTAT_OBJECT_PARTIAL ? "..." : "";

	return tells_cgroup_path(found) ? transient_format("%s%s", cut, found->text) :
					  cgroup_path(found->facts.number);
}

/* Under v1 the limit is in a hierarchy of its own, which is named as -G takes it. */
static const char *throttler_text(const struct lockstat_object *found)
{
	u64 id = found->facts.number;

	if (!id)
		return transient("(cgroup v1)");
	if (!tells_cgroup_path(found))
		cgroups_scan_for(id);
	return transient_format("%s%s", LOCKSTAT_CGROUP_HIERARCHY(id) ? "cpu:" : "",
				cgroup_text(found));
}

/* A Unix socket's address is a path, and perhaps one of another container. */
static void describe_socket(struct objects *objects, struct object *object,
			    struct lockstat_object *found)
{
	if (*found->text && found->facts.task.id <= 0 &&
	    mount_views_are_confined(&objects->mounts.views)) {
		*found->text = '\0';
		object->gaps = BIT(GAP_OUTSIDE);
	}
	object->text = socket_text(found);
}

static void resolve_id(struct objects *objects, struct object *object, u64 taken_ns)
{
	struct lockstat_object found;

	if (!device_object(objects->device, object->key, 0, &found)) {
		if (!object->kind)
			object->gaps = BIT(GAP_DISPLACED);
		return;
	}
	object->gaps = found.facts.flags & LOCKSTAT_OBJECT_HIDDEN ? BIT(GAP_HIDDEN) : 0;
	object->kind = found.facts.kind;
	switch (object->kind) {
	case LOCKSTAT_OBJECT_FILE:
	case LOCKSTAT_OBJECT_FILESYSTEM:
		if (!object->gaps)
			describe_file(objects, object, &found, taken_ns);
		break;
	case LOCKSTAT_OBJECT_PROCESS:
	case LOCKSTAT_OBJECT_THREAD:
		object->text = task_text(&found.facts.task);
		break;
	case LOCKSTAT_OBJECT_SOCKET:
		describe_socket(objects, object, &found);
		break;
	case LOCKSTAT_OBJECT_BLOCK_DEVICE:
	case LOCKSTAT_OBJECT_NET_DEVICE:
		object->text = device_text(&found);
		break;
	case LOCKSTAT_OBJECT_CGROUP:
		object->text = throttler_text(&found);
		break;
	}
}

static void resolve_address(struct objects *objects, struct object *object)
{
	struct lockstat_symbol symbol;

	device_symbol(objects->device, object->key, false, 0, &symbol);
	if (symbol.flags & LOCKSTAT_SYMBOL_PERCPU)
		object->text = transient_format("cpu%u", symbol.cpu);
}

static void resolve_cgroup(struct objects *objects, struct object *object)
{
	struct lockstat_object kept;

	if (device_object(objects->device, 0, object->key, &kept))
		object->text = cgroup_text(&kept);
}

static int compare_objects(const void *left, const void *right)
{
	const struct object *a = left, *b = right;

	return compare_u64(a->key, b->key) ?: compare_u64(a->handle, b->handle);
}

static bool needs_another_look(const struct object *object, u64 taken_ns)
{
	if (object->gaps & (BIT(GAP_DISPLACED) | BIT(GAP_STALLED)))
		return true;
	/* One of v1 can be renamed. */
	if (object->handle == BY_CGROUP)
		return !object->text || monotonic_ns() > object->resolved_ns + PATH_LIFETIME_NS;
	return (object->kind == LOCKSTAT_OBJECT_FILE ||
		object->kind == LOCKSTAT_OBJECT_FILESYSTEM) &&
	       (taken_ns ?: monotonic_ns()) > object->resolved_ns + PATH_LIFETIME_NS;
}

static const struct object *look_up(struct objects *objects, u64 key, enum handle handle,
				    u64 taken_ns)
{
	struct object wanted = { .key = key, .handle = handle };
	struct object *object;

	/* Those without a text bring no sweep about. */
	if (objects->nr_cached >= 4 * MAX_CACHED_OBJECTS)
		forget_all(objects);
	object = tree_get(&objects->cache, &wanted, sizeof(wanted), compare_objects);
	objects->nr_cached += !object->resolved_ns;
	if (!object->resolved_ns || needs_another_look(object, taken_ns)) {
		if (handle == BY_ADDRESS)
			resolve_address(objects, object);
		else if (handle == BY_CGROUP)
			resolve_cgroup(objects, object);
		else
			resolve_id(objects, object, taken_ns);
		object->resolved_ns = monotonic_ns();
	}
	objects->gaps |= object->gaps;
	return object;
}

static const struct object *object_of(struct objects *objects, const struct wait_record *record)
{
	static const struct object none;

	if (record->object)
		return look_up(objects, record->object, BY_ID, record->taken_ns);
	if (!record->wait->lock || *record->slab.cache || type_is_user(record->wait->type))
		return &none;
	return look_up(objects, record->wait->lock, BY_ADDRESS, 0);
}

const char *object_text(struct objects *objects, const struct wait_record *record)
{
	return object_of(objects, record)->text;
}

u32 object_kind(struct objects *objects, const struct wait_record *record)
{
	return object_of(objects, record)->kind;
}

const char *object_cgroup(struct objects *objects, u64 id)
{
	const char *path = cgroup_path(id);

	if (id && *path != '/')
		path = look_up(objects, id, BY_CGROUP, 0)->text ?: path;
	if (id && *path == '(' && cgroups_scan_stalled())
		objects->gaps |= BIT(GAP_CGROUPS_STALLED);
	return path;
}

const char *object_throttler(struct objects *objects, const struct wait_record *record)
{
	return record->throttler ? look_up(objects, record->throttler, BY_ID, 0)->text : NULL;
}

void objects_remark(struct objects *objects, struct word_list *remarks)
{
	static const char *const texts[NR_GAPS] = {
		[GAP_HIDDEN] =
			"paths are hidden; to see them, run as root or with CAP_DAC_READ_SEARCH",
		[GAP_DISPLACED] = "some objects made way for newer ones; a larger -M keeps more",
		[GAP_OUTSIDE] =
			"files outside this container are given by inode; for their paths, run on the host",
		[GAP_NO_MOUNT] =
			"no mount shows some files, so they are given by filesystem and device",
		[GAP_STALLED] =
			"the mount table could not be read in time, so some files are given by device",
		[GAP_CGROUPS_STALLED] =
			"the cgroups could not be listed in time, so some are given by id",
	};

	for (int gap = 0; gap < NR_GAPS; gap++) {
		if (objects->gaps & BIT(gap))
			words_add(remarks, intern(texts[gap]));
	}
	objects->gaps = 0;
}
