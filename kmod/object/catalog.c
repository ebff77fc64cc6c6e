// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/jhash.h>
#include <linux/log2.h>
#include <linux/nospec.h>

#include "base/memory.h"
#include "key/describe.h"
#include "key/export.h"
#include "object/catalog.h"
#include "object/peek.h"

#define WAYS 8
#define WAYS_PER_OBJECT 4
#define WORDS_PER_OBJECT 32
#define MIN_OBJECTS 256
#define POSITION_MASK GENMASK_ULL(39, 0)
/* The lock functions, and enough of their callers to tell which struct was theirs. */
#define TAKER_FRAMES LOCKSTAT_USUAL_DEPTH

struct record {
	u32 checksum; /* of the rest */
	u32 length; /* of the text or the frames that follow */
	u64 id;
	const struct super_block *sb;
	struct lockstat_object_facts facts;
};

/* The last record of a round goes on past the ring's end. */
#define MAX_RECORD_BYTES (sizeof(struct record) + LOCKSTAT_OBJECT_TEXT_LEN)

static DEFINE_PER_CPU(u16, stack_guess);

static size_t rounded(u32 max_objects)
{
	return roundup_pow_of_two(max_t(u32, max_objects, MIN_OBJECTS));
}

/* Of the struct and what follows it. */
static size_t block_bytes(u32 max_objects)
{
	return sizeof(struct lockstat_catalog) + MAX_RECORD_BYTES +
	       rounded(max_objects) * (WAYS_PER_OBJECT + WORDS_PER_OBJECT) * sizeof(u64);
}

size_t lockstat_catalog_bytes(u32 max_objects)
{
	return block_bytes(max_objects) + num_possible_cpus() * sizeof(struct lockstat_text);
}

void lockstat_catalog_free(struct lockstat_catalog *catalog)
{
	if (catalog)
		free_percpu(catalog->texts);
	lockstat_free(catalog);
}

struct lockstat_catalog *lockstat_catalog_alloc(u32 max_objects, struct pid_namespace *ns)
{
	struct lockstat_catalog *catalog = lockstat_alloc(block_bytes(max_objects));

	if (!catalog)
		return NULL;
	catalog->texts =
		lockstat_alloc_percpu(sizeof(*catalog->texts), __alignof__(*catalog->texts));
	if (!catalog->texts) {
		lockstat_free(catalog);
		return NULL;
	}
	catalog->pid_ns = ns;
	catalog->nr_buckets = rounded(max_objects) * WAYS_PER_OBJECT / WAYS;
	catalog->nr_words = rounded(max_objects) * WORDS_PER_OBJECT;
	catalog->max_age = catalog->nr_words / 4 * 3;
	catalog->index = (u64 *)(catalog + 1);
	catalog->ring = catalog->index + catalog->nr_buckets * WAYS;
	/* So that an empty way is older than any record. */
	atomic64_set(&catalog->next, 2 * catalog->nr_words);
	return catalog;
}

static __always_inline u64 *bucket_of(const struct lockstat_catalog *catalog, u64 id)
{
	return &catalog->index[(id >> 8 & (catalog->nr_buckets - 1)) * WAYS];
}

static __always_inline bool is_way_of(u64 way, u64 id)
{
	return (way ^ id) <= POSITION_MASK;
}

static __always_inline u64 age_of(const struct lockstat_catalog *catalog, u64 way)
{
	return (atomic64_read(&catalog->next) - way) & POSITION_MASK;
}

/* And will have it for a while yet. */
bool lockstat_catalog_has(const struct lockstat_catalog *catalog, u64 id)
{
	const u64 *bucket = bucket_of(catalog, id), *end = bucket + WAYS;
	u64 way, next;

	while (unlikely(!is_way_of(way = READ_ONCE(*bucket), id)))
		if (++bucket == end)
			return false;

	next = atomic64_read(&catalog->next);
	return ((next - way) & POSITION_MASK) <=
	       min(next - READ_ONCE(catalog->renewed_at), catalog->max_age);
}

/* What is waited for from now on is described anew: a taker's address may have changed hands. */
void lockstat_catalog_renew(struct lockstat_catalog *catalog)
{
	if (catalog)
		WRITE_ONCE(catalog->renewed_at, atomic64_read(&catalog->next));
}

static u64 *way_for(const struct lockstat_catalog *catalog, u64 id)
{
	u64 *bucket = bucket_of(catalog, id), *oldest = bucket;
	unsigned int i;

	for (i = 0; i < WAYS; i++) {
		u64 way = READ_ONCE(bucket[i]);

		if (is_way_of(way, id))
			return &bucket[i];
		if (age_of(catalog, way) > age_of(catalog, READ_ONCE(*oldest)))
			oldest = &bucket[i];
	}
	return oldest;
}

static void *record_at(const struct lockstat_catalog *catalog, u64 position)
{
	return &catalog->ring[position & (catalog->nr_words - 1)];
}

static u32 checksum(const struct record *record, const void *body)
{
	u32 sum = jhash(&record->length, sizeof(*record) - sizeof(record->checksum), 0);

	return jhash(body, record->length, sum);
}

static void add_record(struct lockstat_catalog *catalog, struct record *record, const void *body)
{
	u64 id = record->id;
	size_t words = DIV_ROUND_UP(sizeof(*record) + record->length, sizeof(u64));
	u64 position = atomic64_add_return(words, &catalog->next) - words;
	struct record *to = record_at(catalog, position);

	record->checksum = checksum(record, body);
	*to = *record;
	memcpy(to + 1, body, record->length);
	/* Whoever finds the position finds the record. */
	smp_store_release(way_for(catalog, id), (id & ~POSITION_MASK) | (position & POSITION_MASK));
}

/* What is too dear for every wait, or would make the same object another for each waiter. */
static void finish_facts(struct lockstat_object_facts *facts, const struct lockstat_sketch *sketch,
			 struct task_struct *waiter, struct pid_namespace *ns)
{
	const struct super_block *sb = sketch->sb;

	if (sb) {
		const struct file_system_type *type = lockstat_peek_pointer(sb->s_type);

		lockstat_peek_text(facts->type, lockstat_peek_pointer(type->name),
				   sizeof(facts->type));
	}
	if (waiter && (sb || facts->kind == LOCKSTAT_OBJECT_SOCKET))
		lockstat_describe_task(&facts->task, waiter->tgid, waiter);
	lockstat_make_id_local(&facts->task, ns);
}

static void add_object(struct lockstat_catalog *catalog, u64 id,
		       const struct lockstat_sketch *sketch, struct task_struct *waiter)
{
	struct lockstat_text *text = this_cpu_ptr(catalog->texts);
	struct lockstat_sketch draft = *sketch;
	struct record record;

	text->length = 0;
	if (draft.dentry && !lockstat_write_path(&draft, text))
		return;
	if (draft.facts.kind == LOCKSTAT_OBJECT_CGROUP)
		lockstat_write_cgroup(&draft, text);
	memcpy(lockstat_text_prepend(text, draft.name_length), draft.name, draft.name_length);

	record = (struct record){ 0, text->length, id, draft.sb, draft.facts };
	finish_facts(&record.facts, sketch, waiter, catalog->pid_ns);
	add_record(catalog, &record, text->bytes + sizeof(text->bytes) - text->length);
}

/* @waiter is NULL for an interrupt. The caller holds rcu_read_lock(). */
void lockstat_catalog_add(struct lockstat_catalog *catalog, u64 id,
			  const struct lockstat_sketch *sketch, struct task_struct *waiter)
{
	struct lockstat_sketch filesystem = {};

	/* It may have landed in the making of another text. */
	if (in_nmi())
		return;
	add_object(catalog, id, sketch, waiter);

	/* So that a reader can look for its mounts while they last. */
	if (!lockstat_sketch_filesystem(&filesystem, sketch->sb))
		return;
	id = lockstat_sketch_id(&filesystem);
	if (!lockstat_catalog_has(catalog, id))
		add_object(catalog, id, &filesystem, waiter);
}

/* @origin is as for lockstat_stack_save(). */
void lockstat_catalog_add_stack(struct lockstat_catalog *catalog, u64 id, unsigned long *origin)
{
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
	struct record record = {
		.length = TAKER_FRAMES * sizeof(*frames),
		.id = id,
		.facts.kind = LOCKSTAT_OBJECT_STACK,
	};

	record.facts.number =
		lockstat_stack_save(origin, frames, TAKER_FRAMES, this_cpu_ptr(&stack_guess))
			.generation;
	add_record(catalog, &record, frames);
}

void lockstat_catalog_add_user_stack(struct lockstat_catalog *catalog, u64 id, u32 user_stack)
{
	struct record record = {
		.id = id,
		.facts = { LOCKSTAT_OBJECT_USER_STACK, .number = user_stack },
	};

	add_record(catalog, &record, "");
}

/* Returns its id, or 0 without a catalog or a cgroup. The caller holds rcu_read_lock(). */
u64 lockstat_catalog_cgroup(struct lockstat_catalog *catalog, struct lockstat_cgroup cgroup)
{
	struct lockstat_sketch sketch = {};
	u64 id;

	/* Without an inode number it is none, or one that could not be read. */
	if (!catalog || !(u32)cgroup.id)
		return 0;
	lockstat_sketch_cgroup(&sketch, cgroup);
	id = lockstat_sketch_id(&sketch);
	if (!lockstat_catalog_has(catalog, id))
		lockstat_catalog_add(catalog, id, &sketch, NULL);
	return id;
}

static bool copy_record(const struct lockstat_catalog *catalog, u64 id, struct record *record,
			void *body)
{
	u64 way = smp_load_acquire(way_for(catalog, id)); /* see add_record() */
	const struct record *from = record_at(catalog, way);

	*record = *from;
	barrier(); /* the length that is checked is the one that is used */
	if (!is_way_of(way, id) || record->length >= LOCKSTAT_OBJECT_TEXT_LEN)
		return false;
	memcpy(body, from + 1, record->length);
	return id && record->id == id && record->checksum == checksum(record, body);
}

/* A cursor is one more than the way at which to go on. */
static bool copy_next_filesystem(const struct lockstat_catalog *catalog, u64 *cursor,
				 struct record *record, void *body)
{
	size_t nr_ways = catalog->nr_buckets * WAYS;

	while (*cursor <= nr_ways) {
		u64 way = READ_ONCE(catalog->index[array_index_nospec(*cursor - 1, nr_ways)]);
		const struct record *found = record_at(catalog, way);

		++*cursor;
		if (age_of(catalog, way) >= catalog->nr_words ||
		    READ_ONCE(found->facts.kind) != LOCKSTAT_OBJECT_FILESYSTEM)
			continue;
		/* A handler may be writing over it, and that must not end the walk. */
		if (copy_record(catalog, READ_ONCE(found->id), record, body) &&
		    record->facts.kind == LOCKSTAT_OBJECT_FILESYSTEM)
			return true;
		memset(body, 0, LOCKSTAT_OBJECT_TEXT_LEN);
	}
	return false;
}

static void export_frames(struct lockstat_object *object, const struct lockstat_opener *opener)
{
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES] = {};

	memcpy(frames, object->text, TAKER_FRAMES * sizeof(*frames));
	memset(object->text, 0, sizeof(object->text));
	object->length = lockstat_export_stack(object->frames, frames, opener) * sizeof(u64);
}

static bool text_is_path(const struct lockstat_object_facts *facts)
{
	return facts->kind == LOCKSTAT_OBJECT_FILE || facts->kind == LOCKSTAT_OBJECT_SOCKET ||
	       facts->kind == LOCKSTAT_OBJECT_CGROUP;
}

/* @object is zeroed but for its id, its cgroup or its cursor. */
int lockstat_catalog_read(const struct lockstat_catalog *catalog, struct lockstat_object *object,
			  const struct lockstat_opener *opener)
{
	struct lockstat_object_facts *facts = &object->facts;
	struct record record;

	if (object->cursor) {
		if (!copy_next_filesystem(catalog, &object->cursor, &record, object->text))
			return -ENOENT;
		object->id = lockstat_address_export(opener, record.id);
	} else {
		u64 id = object->cgroup ? lockstat_cgroup_object(object->cgroup) :
					  lockstat_address_import(opener, object->id);

		if (!copy_record(catalog, id, &record, object->text))
			return -ENOENT;
	}

	*facts = record.facts;
	object->length = record.length;
	facts->task = (struct lockstat_task){};
	lockstat_export_task(&facts->task, &record.facts.task);
	if (lockstat_filesystem_is_mounted(record.sb, facts->filesystem))
		facts->flags |= LOCKSTAT_OBJECT_MOUNTED;
	facts->filesystem = lockstat_address_export(opener, facts->filesystem);
	if (facts->kind == LOCKSTAT_OBJECT_STACK)
		export_frames(object, opener);
	if (opener->paths_hidden && object->length && text_is_path(facts)) {
		memset(object->text, 0, sizeof(object->text));
		object->length = 0;
		facts->flags |= LOCKSTAT_OBJECT_HIDDEN;
	}
	return 0;
}
