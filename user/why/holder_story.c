// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "why/holder_story.h"

static void tell_other_takers(const struct story *story)
{
	const struct finding *finding = story->finding;
	bool could_tell =
		story->findings->tells_spinlock_holders && finding->type == LOCKSTAT_TYPE_SPINLOCK;
	const char *gap = could_tell ? "Its holder was mostly not seen" :
				       intern_format("This kernel cannot tell who holds a %s",
						     type_kind_name(finding->type));
	struct word_list list = {};

	for (size_t i = 1; i < finding->waiters.count; i++) {
		const struct waiting *other = &finding->waiters.all[i];
		const char *function = other->code.functions.all[0], *by = "";
		const char *comm = other->parties.all[0].comm;

		if (!function || (i > 1 && other->ns < finding->wait_ns / WORTH_TELLING))
			continue;
		if (comm && comm != finding->waiters.all[0].parties.all[0].comm)
			by = intern_format(" by %s", say_party(other->parties.all));
		words_add(&list, intern_format("in %s (%s)%s", say_name(story->style, function),
					       say_share(other->ns, finding->wait_ns), by));
	}
	if (findings_are_of_history(story->findings))
		gap = intern_format("A history does not tell who held a %s",
				    type_kind_name(finding->type));
	if (list.count)
		gap = intern_format("%s. It is also taken %s", gap, say_list(&list, 0, NULL));
	else if (finding->waiters.count == 1 && finding->waiters.all->code.functions.count)
		gap = intern_format("%s. No other code waited for it", gap);
	tell(story, false, intern_format("%s.", gap));
}

static const char *say_cgroups(const struct story *story, const struct holding *holding)
{
	const struct share *first = holding->cgroups.all;
	struct word_list list = {};

	if (!holding->cgroups.count)
		return "";
	if (holding->cgroups.count == 1 || is_nearly_all(first->ns, holding->ns))
		return !strcmp(first->name ?: "/", "/") ?
			       "" :
			       intern_format(" of cgroup %s", say_name(story->style, first->name));
	for_each_listed(cgroup, &holding->cgroups)
		words_add(&list, intern_format("%s (%s)", say_name(story->style, cgroup->name),
					       say_share(cgroup->ns, holding->ns)));
	return intern_format(" of cgroups %s", say_list(&list, 0, NULL));
}

static const char *holding_sentence(const struct story *story, const struct holding *holding)
{
	const struct finding *finding = story->finding;
	const char *who =
		intern_format("%s%s", say_party(&holding->party), say_cgroups(story, holding));
	const char *share = say_share(holding->ns, finding->blame_ns);
	const char *code = say_code(story->style, &holding->code, 1), *longest = "";

	/* Only some holds have a stack of their taking or release, and those may be atypical. */
	if (holding->code.ns <= holding->ns / 2)
		code = "";
	if (holding->hold_max_ns)
		longest = intern_format(", up to %s at a time", say_time(holding->hold_max_ns));
	if (holding->basis == LOCKSTAT_BASIS_READERS)
		return intern_format("Readers %s it. A guess at one is the last to enter, %s.",
				     is_now(finding) ? "hold" : "held", who);
	if (is_now(finding))
		return intern_format("%s holds it%s.", who,
				     share_unless_all(holding->ns, finding->blame_ns));
	if (holding->basis == LOCKSTAT_BASIS_LAST_READER)
		return intern_format("Readers held it for %s of the waiting%s. %s was %s%s.", share,
				     longest, who, "the last to leave", code);
	if (holding->basis == LOCKSTAT_BASIS_RELEASED)
		return intern_format("%s released it%s, after %s of the waiting%s.", who, code,
				     share, longest);
	return intern_format("%s held it%s for %s of the waiting%s.", who, code, share, longest);
}

static const char *say_state(const struct story *story, u8 doing, const char *throttler)
{
	static const char *const states[] = {
		[DOING_UNKNOWN] = "unseen",	 [DOING_RUNNING] = "running",
		[DOING_PREEMPTED] = "preempted", [DOING_ASLEEP] = "asleep",
		[DOING_WAITING] = "waiting",	 [DOING_DEADLOCKED] = "deadlocked",
	};

	if (doing != DOING_THROTTLED)
		return states[doing];
	return intern_format("throttled by the CPU limit of cgroup %s",
			     say_name(story->style, throttler));
}

static const char *say_chain(const struct story *story, const struct activity *activity)
{
	const char *text = intern_format(" %s %s", activity->doing == DOING_WAITING ? "for" : "on",
					 say_lock(story->style, activity->lock, activity->object));

	if (!activity->root.comm)
		return text;
	text = intern_format("%s, behind %s", text, say_party(&activity->root));
	if (!activity->root_doing || activity->doing == DOING_DEADLOCKED)
		return text;
	return intern_format("%s, which %s %s%s", text, is_now(story->finding) ? "is" : "was",
			     say_state(story, activity->root_doing, activity->throttler),
			     say_code(story->style, &activity->root_code, 2));
}

static const char *say_activity(const struct story *story, const struct activity *activity)
{
	const struct finding *finding = story->finding;
	bool is_first = activity == finding->activities.all;
	const char *text = say_state(story, activity->doing, activity->throttler), *code;

	if (finding->sampled_ns)
		text = intern_format("%s (%s)", text, say_share(activity->ns, finding->sampled_ns));
	if (activity->doing >= DOING_WAITING)
		return intern_format("%s%s", text, say_chain(story, activity));
	/* Where a task happened to lose its CPU says little. */
	if (!is_first && activity->doing != DOING_RUNNING && activity->doing != DOING_ASLEEP)
		return text;
	code = say_code(story->style, &activity->code, is_first ? 3 : 1);
	if (*code && activity->code.ns < activity->ns - activity->ns / 4)
		return intern_format("%s %s%s", text,
				     activity->code.ns > activity->ns / 2 ? "mostly" : "partly",
				     code);
	return intern_format("%s%s", text, code);
}

static bool activity_is_told(const struct finding *finding, const struct activity *activity)
{
	/* That a task was once seen running, somewhere, is no news. */
	if (activity->doing == DOING_RUNNING && !activity->code.functions.count &&
	    !finding->sampled_ns && !is_now(finding))
		return false;
	return activity == finding->activities.all ||
	       activity->ns >= (finding->sampled_ns ?: finding->activities.all->ns) / WORTH_TELLING;
}

static void tell_activities(const struct story *story)
{
	const struct finding *finding = story->finding;
	const struct party *first = &finding->holders.all->party;
	bool are_many = finding->of_all_holders || (!first->id && first->count > 1);
	const char *verb = are_many ? "The holders were" : "The holder was";
	struct word_list list = {};

	for_each_listed(activity, &finding->activities) {
		if (activity_is_told(finding, activity))
			words_add(&list, say_activity(story, activity));
	}
	if (is_now(finding) && !finding->sampled_ns)
		verb = are_many ? "The holders are" : "The holder is";
	if (list.count)
		tell(story, false,
		     intern_format("%s%s%s %s.", verb, finding->is_guessed ? " probably" : "",
				   finding->sampled_ns || finding->is_guessed || is_now(finding) ?
					   "" :
					   " seen",
				   say_list(&list, 0, NULL)));
}

static const char *say_other_holder(const struct story *story, const struct holding *holding)
{
	const char *caveat =
		holding->basis == LOCKSTAT_BASIS_READERS  ? "a guess" :
		holding->basis == LOCKSTAT_BASIS_RELEASED ? "seen only to release it" :
							    basis_caveat(holding->basis);
	const char *text =
		intern_format("%s behind %s%s", say_share(holding->ns, story->finding->blame_ns),
			      say_party(&holding->party), say_cgroups(story, holding));

	return caveat ? intern_format("%s (%s)", text, caveat) : text;
}

static void tell_other_holders(const struct story *story)
{
	const struct finding *finding = story->finding;
	u64 least_ns = finding->blame_ns / WORTH_TELLING ?: 1;
	struct word_list list = {};

	for (size_t i = 1; i < finding->holders.count; i++) {
		if (finding->holders.all[i].ns >= least_ns)
			words_add(&list, say_other_holder(story, &finding->holders.all[i]));
	}
	if (finding->unknown_ns >= least_ns && !is_now(finding))
		words_add(&list, intern_format("%s behind holders that were not seen",
					       say_share(finding->unknown_ns, finding->blame_ns)));
	if (list.count)
		tell(story, !finding->of_all_holders,
		     intern_format("The waiting was also %s.", say_list(&list, 0, NULL)));
}

/* Only a freeze keeps a task out of those. */
static bool is_frozen_filesystem(const struct finding *finding)
{
	return (is_now(finding) || finding->stalled_ns) &&
	       finding->waiters.all[0].type == LOCKSTAT_TYPE_PERCPU_RWSEM_READ &&
	       !strncmp(finding->name ?: "", FREEZE_LOCK, strlen(FREEZE_LOCK));
}

void tell_holders(const struct story *story)
{
	const struct finding *finding = story->finding;

	if (is_frozen_filesystem(finding)) {
		tell(story, false,
		     is_now(finding) ? "That filesystem is frozen." :
				       "That filesystem was frozen.");
	} else if (lacks_spinlock_holder(story)) {
		tell_other_takers(story);
	} else if (finding->holders.count) {
		tell(story, false, holding_sentence(story, finding->holders.all));
		if (finding->of_all_holders)
			tell_other_holders(story);
		tell_activities(story);
		if (!finding->of_all_holders)
			tell_other_holders(story);
	} else if (finding->at_least && !is_sleep(finding)) {
		tell(story, false,
		     "The wait began before the module was counting, so no holder is known.");
	} else if (finding->blame_ns) {
		tell(story, false, "No holder was seen.");
	}
}
