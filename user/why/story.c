// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "util/moment.h"
#include "why/holder_story.h"
#include "why/story.h"
#include "why/verdict.h"

#define MAX_NAMED_PARTIES 3
#define WORKER_PREFIX "kworker/"

static const char *sole_object(const struct finding *finding)
{
	const struct lock_object *first = finding->objects.all;

	return finding->objects.count && is_nearly_all(first->ns, finding->wait_ns) ? first->name :
										      NULL;
}

static const char *say_user_lock(const struct style *style, const struct finding *finding,
				 const char *object)
{
	const char *kind = type_kind_name(finding->type), *name = finding->name, *text;

	if (finding->type == LOCKSTAT_TYPE_FILE_LOCK)
		return intern_format("the file lock on %s", say_name(style, name));
	if (finding->type == LOCKSTAT_TYPE_MALLOC)
		text = "malloc's arena lock";
	else if (is_taker_name(name))
		text = intern_format("the %s taken in %s", kind,
				     say_name(style, name + strlen(TAKER_PREFIX)));
	else
		text = intern_format("the %s %s", kind, say_name(style, name));
	return object ? intern_format("%s, of %s", text, say_name(style, object)) : text;
}

const char *say_subject(const struct style *style, const struct finding *finding)
{
	const char *kind = (KERNEL_TYPES | USER_TYPES) & BIT(finding->type) ?
				   type_kind_name(finding->type) :
				   "lock";
	const char *object = sole_object(finding), *text;

	if (is_sleep(finding) && finding->call)
		text = intern_format("%s, at %s", say_name(style, finding->call),
				     say_name(style, finding->name));
	else if (is_sleep(finding))
		text = finding->name ? say_name(style, finding->name) : "an unknown function";
	else if (!finding->is_nameless && type_is_user(finding->type))
		return say_user_lock(style, finding, object);
	else if (!finding->is_nameless)
		return say_lock(style, finding->name, object);
	else if (finding->name)
		text = intern_format("the %s taken in %s", kind, say_name(style, finding->name));
	else
		text = intern_format("some %s", kind);
	return object ? intern_format("%s, on %s", text, say_name(style, object)) : text;
}

static const char *stuck_heading(const struct story *story)
{
	const struct finding *finding = story->finding;

	return intern_format("Stuck %s: %s, for %s%s, %s %s.",
			     story->findings->since_ns ? "at the end" : "now",
			     say_count(finding->stuck_tasks, "task"),
			     finding->at_least	      ? "at least " :
			     finding->stuck_tasks > 1 ? "up to " :
							"",
			     say_time(finding->longest_ns), is_sleep(finding) ? "asleep in" : "on",
			     say_subject(story->style, finding));
}

static const char *heading(const struct story *story)
{
	const struct finding *finding = story->finding;
	const struct figures *figures = &story->findings->figures;
	const char *share = "", *spin = "";

	if (figures->is_timed)
		share = intern_format("%s of the time, ",
				      say_share(finding->wait_ns, figures_time_ns(figures)));
	if (finding->spin_ns && is_nearly_all(finding->spin_ns, finding->wait_ns))
		spin = ", all spinning";
	else if (finding->spin_ns > finding->wait_ns / WORTH_TELLING)
		spin = intern_format(", %s of it spinning",
				     say_share(finding->spin_ns, finding->wait_ns));
	return intern_format("%u. %s%s: %s%s in %s%s.", story->number,
			     is_sleep(finding) ? "Asleep in " : "",
			     say_subject(story->style, finding), share, say_time(finding->wait_ns),
			     say_count(finding->waits, is_sleep(finding) ? "sleep" : "wait"), spin);
}

static bool is_per_cpu(const struct finding *finding)
{
	return !fnmatch("cpu[0-9]*", finding->objects.all[0].name ?: "", 0);
}

static bool objects_have_own_parties(const struct finding *finding)
{
	const struct lock_object *first = finding->objects.all;

	for_each_listed(object, &finding->objects) {
		if (object->waiter && object->ns >= finding->wait_ns / WORTH_TELLING &&
		    (object->waiter != first->waiter ||
		     (object->holder && first->holder && object->holder != first->holder)))
			return true;
	}
	return false;
}

static const char *say_object(const struct story *story, const struct lock_object *object)
{
	const struct finding *finding = story->finding;
	const char *text = say_share(object->ns, finding->wait_ns);

	if (object->waiter && !is_per_cpu(finding) && objects_have_own_parties(finding)) {
		text = intern_format("%s: %s", text, say_comm(object->waiter));
		if (object->holder)
			text = intern_format("%s behind %s", text, say_comm(object->holder));
		else
			text = intern_format("%s waited", text);
	}
	return intern_format("%s (%s)", say_name(story->style, object->name), text);
}

static void tell_objects(const struct story *story)
{
	const struct finding *finding = story->finding;
	const struct lock_object *first = finding->objects.all;
	u64 more = finding->nr_objects - min_u64(finding->nr_objects, finding->objects.count);
	/* Those files are of the system calls, and the lock may be another's. */
	bool are_files = is_sleep(finding) || finding->at_least;
	struct word_list list = {};

	if (!finding->objects.count || sole_object(finding))
		return;
	if (more && first->ns < finding->wait_ns / WORTH_TELLING) {
		tell(story, false,
		     intern_format("It is spread over at least %llu objects, led by %s.",
				   finding->nr_objects, say_object(story, first)));
		return;
	}
	for_each_listed(object, &finding->objects) {
		if (object == first || object->ns >= finding->wait_ns / 50)
			APPEND(list.words, list.count, say_object(story, object));
		else
			more++;
	}
	tell(story, false,
	     intern_format("%s %s.",
			   are_files					      ? "The calls are on" :
			   is_per_cpu(finding) || type_is_user(finding->type) ? "It is that of" :
										"It protects",
			   say_list(&list, more, "other")));
}

static const char *say_parties(const struct waiting *waiting, size_t most)
{
	size_t count = min_u64(waiting->parties.count, most);
	struct word_list list = {};

	for (size_t i = 0; i < count; i++)
		APPEND(list.words, list.count, say_party(&waiting->parties.all[i]));
	if (!count)
		return "Tasks";
	return say_list(&list, waiting->nr_parties - min_u64(waiting->nr_parties, count), "other");
}

static const char *waiting_verb(const struct finding *finding, const struct waiting *waiting)
{
	const struct party *first = waiting->parties.all;
	bool is_one = waiting->nr_parties == 1 && (first->id || first->count < 2);
	const char *mode = strchr(type_name(waiting->type), ':'), *verb = "waited";

	if (is_sleep(finding) && finding->stuck_tasks)
		return is_one ? "sleeps there" : "sleep there";
	if (is_sleep(finding))
		return "slept there";
	if (is_now(finding))
		verb = is_one ? "waits" : "wait";
	/* A freeze holds a filesystem's writers up as readers, which would only confuse. */
	if (!mode || type_kind(waiting->type) == LOCKSTAT_TYPE_PERCPU_RWSEM_READ)
		return verb;
	return intern_format("%s as %s%s%s", verb, is_one ? "a " : "",
			     mode[1] == 'R' ? "reader" : "writer", is_one ? "" : "s");
}

/* Kernel workers can queue by the dozen, and hide the program that somebody is waiting for. */
static bool is_first_program(const struct finding *finding, const struct waiting *waiting)
{
	for_each_listed(each, &finding->waiters) {
		if (strncmp(each->parties.all[0].comm ?: "", WORKER_PREFIX,
			    strlen(WORKER_PREFIX)) != 0)
			return each == waiting;
	}
	return false;
}

static bool waiting_is_told(const struct story *story, const struct waiting *waiting)
{
	const struct finding *finding = story->finding;

	if (!waiting->parties.count && !waiting->code.functions.count)
		return false;
	if (waiting == finding->waiters.all || waiting->queued_writer.comm)
		return true;
	return !lacks_spinlock_holder(story) && (waiting->ns >= finding->wait_ns / WORTH_TELLING ||
						 is_first_program(finding, waiting));
}

static bool share_a_sentence(const struct waiting *a, const struct waiting *b)
{
	return a->type == b->type && a->queued_writer.comm == b->queued_writer.comm &&
	       !strcmp(say_parties(a, MAX_NAMED_PARTIES), say_parties(b, MAX_NAMED_PARTIES));
}

static const char *say_place(const struct story *story, const struct waiting *waiting, bool in_full)
{
	const struct finding *finding = story->finding;
	const char *code = say_code(story->style, &waiting->code, in_full ? 2 : 1);

	if (is_sleep(finding))
		return say_callers(story->style, &waiting->code);
	return intern_format("%s%s", code, share_unless_all(waiting->ns, finding->wait_ns));
}

/* Also tells of the later places where the same tasks wait, and returns those as a set. */
static u32 tell_waiting(const struct story *story, size_t first)
{
	const struct finding *finding = story->finding;
	const struct waiting *waiting = &finding->waiters.all[first];
	const char *text = say_place(story, waiting, true);
	u32 told = 0;

	for (size_t i = first + 1; i < finding->waiters.count; i++) {
		const struct waiting *other = &finding->waiters.all[i];

		if (!waiting_is_told(story, other) || !share_a_sentence(waiting, other))
			continue;
		text = intern_format("%s,%s", text, say_place(story, other, false));
		told |= BIT(i);
	}
	if (waiting->queued_writer.comm)
		text = intern_format("%s, behind the queued writer %s", text,
				     say_party(&waiting->queued_writer));
	tell(story, first && !waiting->queued_writer.comm,
	     intern_format("%s %s%s.", say_parties(waiting, MAX_NAMED_PARTIES),
			   waiting_verb(finding, waiting), text));
	return told;
}

static void tell_waiters(const struct story *story)
{
	const struct finding *finding = story->finding;
	u32 told = 0;

	for (size_t i = 0; i < finding->waiters.count; i++) {
		if (!(told & BIT(i)) && waiting_is_told(story, &finding->waiters.all[i]))
			told |= tell_waiting(story, i);
	}
}

void story_tell(const struct story *story)
{
	page_add(story->page, RANK_HEADING, (struct margins){ 0, INDENT + 2 },
		 story->finding->stuck_tasks ? stuck_heading(story) : heading(story));
	if (story->finding->stalled_ns)
		tell(story, false,
		     intern_format("Its worst stall began at %s.",
				   moment_text(story->finding->stalled_ns, 0)));
	tell_objects(story);
	tell_waiters(story);
	tell_holders(story);
	if (story->finding->type == LOCKSTAT_TYPE_FUTEX)
		tell(story, false,
		     "Its waiters take turns, but a futex may also be a wait for work.");
	if (finding_is_futex_queue(story->finding))
		tell(story, false,
		     "It guards the kernel's queue of a futex, which the program keeps busy.");
}
