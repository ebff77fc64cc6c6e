// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/mount_views.h"
#include "util/proc.h"

#define MAX_OTHERS_BYTES (4 << 20)
#define MAX_AGE_NS (10 * NSEC_PER_SEC)
#define MAX_ANCESTORS 32

/* The kernel's PROC_PID_INIT_INO and PROC_CGROUP_INIT_INO. */
#define FIRST_PID_NAMESPACE 0xEFFFFFFCU
#define FIRST_CGROUP_NAMESPACE 0xEFFFFFFBU

/* A kernel that lacks the file has no other. */
static bool in_first_namespace(const char *path, ino_t first)
{
	struct stat status;

	if (!stat(path, &status))
		return status.st_ino == first;
	return errno == ENOENT && !access("/proc/self/ns", F_OK);
}

bool in_first_pid_namespace(void)
{
	return in_first_namespace("/proc/self/ns/pid", FIRST_PID_NAMESPACE);
}

bool in_first_cgroup_namespace(void)
{
	return in_first_namespace("/proc/self/ns/cgroup", FIRST_CGROUP_NAMESPACE);
}

static void free_view(struct mount_view *view)
{
	free(view->identity);
	free(view->prefix);
	mount_table_free(&view->table);
	*view = (struct mount_view){};
}

void mount_views_free(struct mount_views *views)
{
	deputy_close(&views->reader);
	free_view(&views->own);
	while (views->nr_others)
		free_view(&views->others[--views->nr_others]);
	free(views->others);
}

static bool read_table(struct mount_views *views, pid_t pid, struct mount_view *view)
{
	u64 began_ns = monotonic_ns();
	char *text = mount_reader_table(&views->reader, pid);

	if (!text)
		return false;
	mount_table_free(&view->table);
	mount_table_parse(&view->table, text, in_first_cgroup_namespace());
	view->read_ns = began_ns;
	return true;
}

const struct mount_view *mount_views_own(struct mount_views *views, u64 since_ns)
{
	struct mount_view *own = &views->own;
	bool is_recent = own->read_ns && own->read_ns >= since_ns;

	return is_recent || read_table(views, MOUNTS_OF_SELF, own) ? own : NULL;
}

/* No mount is in two namespaces, and another root would give it another point. */
static bool is_like_own(const struct mount_views *views, const struct mount_view *view)
{
	const struct mount_table *ours = &views->own.table, *theirs = &view->table;

	return ours->count && theirs->count && ours->mounts->id == theirs->mounts->id &&
	       !strcmp(ours->mounts->point, theirs->mounts->point);
}

static bool has_identity(struct mount_views *views, pid_t pid, const char *identity)
{
	char *found = pid > 0 ? mount_reader_identity(&views->reader, pid) : NULL;
	bool is_same = found && !strcmp(found, identity);

	free(found);
	return is_same;
}

/* A file should keep its name whichever process of a container waits for it. */
static bool name_view(struct mount_views *views, struct mount_view *view, pid_t pid)
{
	char *comm;

	if (has_identity(views, view->pid, view->identity))
		pid = view->pid;
	for (int i = 0; i < MAX_ANCESTORS; i++) {
		pid_t parent = proc_status(pid).parent;

		if (!has_identity(views, parent, view->identity))
			break;
		pid = parent;
	}
	comm = proc_read(pid, "comm");
	if (comm && *comm) {
		free(view->prefix);
		view->pid = pid;
		view->prefix = format_string("%.*s[%d]:", (int)strlen(comm) - 1, comm, pid);
	}
	free(comm);
	return view->prefix;
}

/* The newest are last. */
static void drop_old_views(struct mount_views *views)
{
	size_t bytes = 0, old = views->nr_others;

	for (; old; old--) {
		const struct mount_view *view = &views->others[old - 1];

		bytes += view->table.bytes;
		if (bytes > MAX_OTHERS_BYTES || monotonic_ns() - view->read_ns > MAX_AGE_NS)
			break;
	}
	if (!old)
		return;
	for (size_t i = 0; i < old; i++)
		free_view(&views->others[i]);
	views->nr_others -= old;
	memmove(views->others, views->others + old, views->nr_others * sizeof(*views->others));
}

static struct mount_view *find_view(struct mount_views *views, const char *identity)
{
	for (size_t i = 0; i < views->nr_others; i++) {
		if (!strcmp(views->others[i].identity, identity))
			return &views->others[i];
	}
	return NULL;
}

static struct mount_view *read_view(struct mount_views *views, pid_t pid, const char *identity,
				    struct mount_view *stale)
{
	struct mount_view view = {};

	if (stale) {
		view.pid = stale->pid;
		free_view(stale);
		memmove(stale, stale + 1,
			(views->others + --views->nr_others - stale) * sizeof(*stale));
	}
	view.identity = must(strdup(identity));
	/* A container's first process changes its root as it starts. */
	if (!read_table(views, pid, &view) || !has_identity(views, pid, identity) ||
	    !name_view(views, &view, pid)) {
		free_view(&view);
		return NULL;
	}
	drop_old_views(views);
	APPEND(views->others, views->nr_others, view);
	return &views->others[views->nr_others - 1];
}

const struct mount_view *mount_views_of(struct mount_views *views, pid_t pid, u64 since_ns)
{
	char *identity = proc_is_ours() ? mount_reader_identity(&views->reader, pid) : NULL;
	struct mount_view *view;

	if (!identity)
		return NULL;
	view = find_view(views, identity);
	if (!view || view->read_ns < since_ns)
		view = read_view(views, pid, identity, view);
	free(identity);
	return view && mount_views_own(views, since_ns) && is_like_own(views, view) ? &views->own :
										      view;
}

/* Whoever may enter the root of the first process sees what it does. Anyone can read its table. */
static bool sees_as_init(struct mount_views *views)
{
	struct mount_view init = { .identity = mount_reader_identity(&views->reader, 1) };
	bool sees = init.identity || (mount_views_own(views, 0) && read_table(views, 1, &init) &&
				      is_like_own(views, &init));

	free_view(&init);
	return sees;
}

bool mount_views_are_confined(struct mount_views *views)
{
	u64 failures = views->reader.failures;

	if (!views->knows_confinement) {
		views->is_confined = !in_first_pid_namespace() || !sees_as_init(views);
		views->knows_confinement = views->reader.failures == failures;
	}
	return views->is_confined;
}
