// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "util/moment.h"
#include "why/screen.h"
#include "why/story.h"
#include "why/verdict.h"

#define SCOPE_COLUMNS 40
#define REMARK_COLUMNS 220
#define MAX_SHOWN_REMARKS 2
#define MAX_STORIES 4
#define MAX_MENTIONED 3

#define RANK_NOTE 3
#define RANK_REST 12
#define RANK_REMARK 15
#define RANK_MARGIN 19
#define RANK_GAP 1000

/* The findings that are worth telling, in the order of the screen. */
struct agenda {
	const struct finding *all[3 * MAX_FINDINGS];
	size_t count;
};

/* From the roomiest to the tightest. */
static const struct style styles[] = { { 160, 3, false }, { 60, 2, false }, { 32, 1, false } };

static const struct style unbounded = { PATH_MAX, MAX_FUNCTIONS, .is_whole = true };

static void add(struct page *page, unsigned int rank, const char *text)
{
	page_add(page, rank, (struct margins){}, text);
}

static const char *say_scope(const struct findings *findings)
{
	const char *scope = findings->scope;

	if (!scope)
		return "";
	if (!strcmp(scope, "-a") || !strcmp(scope, ORIGIN_STANDING) ||
	    !strcmp(scope, ORIGIN_HISTORY))
		return " on the whole machine";
	if (!strcmp(scope, "command"))
		return intern_format(" with -- %s", elided(findings->command ?: "", SCOPE_COLUMNS));
	return intern_format(" with %s", elided(scope, SCOPE_COLUMNS));
}

static const char *past_headline(const struct findings *findings)
{
	if (findings->stuck.count || findings->has_stalls)
		return "Tasks were stuck on a lock";
	return verdict_of(findings) == VERDICT_LOCKS ? "Locks mattered" : "No stall was recorded";
}

static const char *headline(const struct findings *findings)
{
	if (findings_are_of_history(findings))
		return past_headline(findings);
	switch (verdict_of(findings)) {
	case VERDICT_STUCK:
		return "Tasks are stuck on a lock";
	case VERDICT_LOCKS:
		return "Locks matter here";
	case VERDICT_SLEEPS:
		return findings->sleeps.all[0].stuck_tasks ?
			       "Tasks are stuck, asleep in the kernel" :
			       "Other sleeps outweigh the locks";
	case VERDICT_MINOR:
		return "Locks matter little here";
	case VERDICT_BUSY:
		return "The CPUs are busy, with few lock waits";
	case VERDICT_CALM:
		if (children_are_notable(findings))
			return "The process itself hardly waits for locks";
		if (findings->lost_waits || findings->unavailable.count || findings->has_parking)
			return "The locks that could be seen do not matter here";
		return intern_format("%s do not matter here%s",
				     findings->has_user_locks ? "Locks" : "Kernel locks",
				     figures_are_idle(&findings->figures, findings->duration_ns) ?
					     ", where little is running" :
					     "");
	default:
		return "No verdict";
	}
}

static const char *untimed_figures(const struct findings *findings)
{
	const struct figures *figures = &findings->figures;
	const char *span = findings->since_ns ?
				   moments_text(findings->since_ns, findings->until_ns) :
				   intern_format("in %s", say_time(findings->duration_ns));

	return intern_format("%s%s, tasks waited %s for locks, and spun for %s of that. %s", span,
			     say_scope(findings), say_time(figures->wait_ns),
			     say_time(figures->spin_ns),
			     "Their CPU time and their other sleeps were not measured.");
}

static const char *timed_figures(const struct findings *findings)
{
	const struct figures *figures = &findings->figures;
	u64 time_ns = figures_time_ns(figures), cpu_ns = figures_cpu_ns(figures);
	const char *sleeps = ",", *shares;

	/* A share of next to nothing would only mislead. */
	if (verdict_of(findings) == VERDICT_CALM &&
	    figures_are_idle(figures, findings->duration_ns))
		return intern_format(
			"in %s%s, the tasks waited %s for locks, spun for %s of that, and ran for %s.",
			say_time(findings->duration_ns), say_scope(findings),
			say_time(figures->wait_ns), say_time(figures->spin_ns), say_time(cpu_ns));
	if (verdict_of(findings) == VERDICT_SLEEPS)
		sleeps = intern_format(", %s to other sleeps,",
				       say_share(figures->sleep_ns, time_ns));
	shares = intern_format("%s of the tasks' time went to lock waits%s and %s of %s",
			       say_share(figures->wait_ns, time_ns), sleeps,
			       say_share(figures->spin_ns, cpu_ns), "their CPU time to spinning");
	return intern_format("%s. In %s%s they ran for %s, waited %s for locks, and were %s %s.",
			     shares, say_time(findings->duration_ns), say_scope(findings),
			     say_time(cpu_ns), say_time(figures->wait_ns),
			     "in other uninterruptible sleep for", say_time(figures->sleep_ns));
}

static const char *children_text(const struct findings *findings, const struct style *style)
{
	const struct figures *figures = &findings->children.figures;
	enum verdict_id verdict = verdict_on(figures, findings->duration_ns);
	const char *judgement = "Locks matter little for them", *waits = say_time(figures->wait_ns);
	u64 time_ns = figures_time_ns(figures);

	if (verdict == VERDICT_LOCKS)
		judgement = "Locks matter for them";
	if (verdict == VERDICT_SLEEPS)
		judgement = intern_format("Other sleeps, at %s of their time, outweigh the locks",
					  say_share(figures->sleep_ns, time_ns));
	if (figures->is_timed)
		waits = intern_format("%s, %s of their time", waits,
				      say_share(figures->wait_ns, time_ns));
	if (findings->children.lock)
		waits = intern_format("%s, most of all for %s", waits,
				      say_lock(style, findings->children.lock, NULL));
	return intern_format("Its children are left out without --children. %s: they waited %s.",
			     judgement, waits);
}

static const char *busy_text(const struct findings *findings)
{
	const char *kernel = "";

	if (findings->machine.busy_ns)
		kernel = intern_format(", and %s of the machine's CPU time was in the kernel",
				       say_share(findings->machine.kernel_ns,
						 findings->machine.busy_ns));
	return intern_format("The tasks kept %.1f CPUs busy%s. %s",
			     (double)findings->figures.cpu_ns /
				     (double)(findings->duration_ns ?: 1),
			     kernel,
			     "Locks are not ruled out as a cause of that: some spin unseen.");
}

static void add_verdict(struct page *page, const struct findings *findings,
			const struct style *style)
{
	const struct figures *figures = &findings->figures;

	add(page, RANK_ALWAYS,
	    intern_format("%s: %s", headline(findings),
			  figures->is_timed ? timed_figures(findings) : untimed_figures(findings)));
	if (children_are_notable(findings) ||
	    verdict_on(&findings->children.figures, findings->duration_ns) == VERDICT_LOCKS)
		add(page, RANK_NOTE, children_text(findings, style));
	if (verdict_of(findings) <= VERDICT_MINOR &&
	    figures_are_busy(figures, findings->duration_ns))
		add(page, RANK_NOTE, busy_text(findings));
}

static void list_sleeps(struct agenda *agenda, const struct findings *findings, bool stuck)
{
	for_each_listed(sleep, &findings->sleeps) {
		if (!!sleep->stuck_tasks == stuck && sleep_is_notable(findings, sleep))
			*LIST_ADD(agenda) = sleep;
	}
}

/* Of equals, the one that comes first in the findings. */
static int heaviest_first(const void *left, const void *right)
{
	const struct finding *const *a = left, *const *b = right;

	return compare_u64((*b)->wait_ns, (*a)->wait_ns) ?: (*a > *b) - (*a < *b);
}

static struct agenda agenda_of(const struct findings *findings)
{
	bool sleeps_lead = verdict_of(findings) == VERDICT_SLEEPS;
	struct agenda agenda = {};
	size_t nr_leading;

	for_each_listed(stuck, &findings->stuck)
		*LIST_ADD(&agenda) = stuck;
	list_sleeps(&agenda, findings, true);
	nr_leading = agenda.count + 1;
	if (sleeps_lead)
		list_sleeps(&agenda, findings, false);
	for_each_listed(lock, &findings->locks) {
		if (lock_is_notable(findings, lock))
			*LIST_ADD(&agenda) = lock;
	}
	if (!sleeps_lead)
		list_sleeps(&agenda, findings, false);
	/* The first bears the verdict out. Others of its sort must not crowd out what is worse. */
	if (agenda.count > nr_leading)
		qsort(agenda.all + nr_leading, agenda.count - nr_leading, sizeof(agenda.all[0]),
		      heaviest_first);
	return agenda;
}

static const char *say_amount(const struct findings *findings, u64 ns)
{
	const struct figures *figures = &findings->figures;

	return figures->is_timed ? say_share(ns, figures_time_ns(figures)) : say_time(ns);
}

static const char *say_briefly(const struct findings *findings, const struct finding *finding)
{
	const char *amount = say_amount(findings, finding->wait_ns);

	if (finding->stuck_tasks)
		amount = intern_format("%s stuck", say_count(finding->stuck_tasks, "task"));
	return intern_format("%s%s (%s)", finding->type == LOCKSTAT_TYPE_SLEEP ? "sleeps in " : "",
			     say_subject(&styles[1], finding), amount);
}

/* The findings that have no room for a story, and what it takes for the waiting to add up. */
static void add_rest(struct page *page, const struct findings *findings,
		     const struct agenda *agenda, size_t nr_told)
{
	size_t end = min_u64(agenda->count, nr_told + MAX_MENTIONED);
	u64 all_ns = findings->figures.wait_ns, named_ns = findings->folded_ns;
	struct word_list list = {};

	for (size_t i = 0; i < end; i++) {
		if (i >= nr_told)
			APPEND(list.words, list.count, say_briefly(findings, agenda->all[i]));
		if (agenda->all[i]->type != LOCKSTAT_TYPE_SLEEP)
			named_ns += agenda->all[i]->wait_ns;
	}
	if (named_ns < all_ns - all_ns / 10 && named_ns > findings->folded_ns)
		words_add(&list, intern_format("other locks (%s)",
					       say_amount(findings, all_ns - named_ns)));
	if (list.count)
		page_add(page, RANK_REST, (struct margins){ .rest = 5 },
			 intern_format("Also: %s.", say_list(&list, 0, NULL)));
}

static void add_findings(struct page *page, const struct findings *findings,
			 const struct style *style, size_t nr_told)
{
	const struct agenda agenda = agenda_of(findings);
	struct story story = { page, style, .findings = findings };
	const struct finding *worst = findings->locks.all;

	for (; story.place < nr_told; story.place++) {
		add(page, story.place ? RANK_GAP : RANK_MARGIN, "");
		story.finding = agenda.all[story.place];
		story.number += !story.finding->stuck_tasks;
		story_tell(&story);
	}
	add_rest(page, findings, &agenda, nr_told);
	if (!agenda.count && findings->locks.count &&
	    !figures_are_idle(&findings->figures, findings->duration_ns))
		add(page, RANK_DETAIL,
		    intern_format("The lock most waited for was %s: %s in %s.",
				  say_subject(style, worst), say_time(worst->wait_ns),
				  say_count(worst->waits, "wait")));
}

static void add_remarks(struct page *page, const struct findings *findings,
			const struct style *style)
{
	size_t shown =
		min_u64(findings->remarks.count, style->is_whole ? MAX_REMARKS : MAX_SHOWN_REMARKS);
	size_t more = findings->remarks.count - shown;

	if (findings_are_of_history(findings)) {
		if (findings->folded_ns > findings->figures.wait_ns / WORTH_TELLING)
			add(page, RANK_NOTE,
			    intern_format("%s of the waiting was too thinly spread to be named.",
					  say_share(findings->folded_ns,
						    findings->figures.wait_ns)));
	} else if (findings->folded_ns) {
		add(page, RANK_NOTE,
		    intern_format("A table was full, so %s of the waiting is under no lock's name.",
				  say_share(findings->folded_ns, findings->figures.wait_ns)));
	}
	for (size_t i = 0; i < shown; i++)
		add(page, i ? RANK_REMARK : RANK_NOTE,
		    intern_format("Note: %s.", elided(findings->remarks.all[i], REMARK_COLUMNS)));
	if (more)
		add(page, RANK_REMARK, intern_format("-v shows %s.", say_count(more, "more note")));
}

static const char *unseen_text(const struct findings *findings)
{
	struct word_list list = {};
	const char *types = "";

	for_each_listed(type, &findings->unavailable)
		types = with_element(types, *type);
	if (*types)
		words_add(&list,
			  intern_format("%s waits (hidden here)", elided(types, PAGE_COLUMNS)));
	if (findings->lost_waits)
		words_add(&list, say_count(findings->lost_waits, "lost wait"));
	words_add(&list, findings->has_user_locks ? "user spinlocks" : "user-space locks");
	words_add(&list, "trylock loops");
	words_add(&list, "bit spinlocks");
	return intern_format("Not seen: %s.%s", say_list(&list, 0, NULL),
			     findings->closer ? " To look closer:" : "");
}

static void compose(struct page *page, const struct findings *findings, const struct style *style,
		    size_t nr_told)
{
	add_verdict(page, findings, style);
	add_findings(page, findings, style, nr_told);
	add(page, RANK_MARGIN, "");
	add_remarks(page, findings, style);
	add(page, RANK_ALWAYS, unseen_text(findings));
	if (findings->closer)
		page_add_unbroken(page, findings->closer);
}

/* Makes @page anew. Returns whether all fits that must, for another story to be worth its room. */
static bool try_to_fit(struct page *page, const struct findings *findings,
		       const struct style *style, size_t nr_told)
{
	page_free(page);
	compose(page, findings, style, nr_told);
	return page_fit(page) > RANK_EXTRA;
}

/* As many stories as fit, and for the first alone the tightest style too. */
static void fit(struct page *page, const struct findings *findings)
{
	size_t nr_told = min_u64(agenda_of(findings).count, MAX_STORIES);

	for (; nr_told > 1; nr_told--) {
		if (try_to_fit(page, findings, &styles[0], nr_told) ||
		    try_to_fit(page, findings, &styles[1], nr_told))
			return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(styles); i++) {
		if (try_to_fit(page, findings, &styles[i], nr_told))
			return;
	}
}

void screen_print_whole(FILE *out, const struct findings *findings)
{
	struct page page = {};

	compose(&page, findings, &unbounded, agenda_of(findings).count);
	page_print(out, &page);
	page_free(&page);
}

void screen_print(FILE *out, const struct findings *findings)
{
	struct page page = {};

	fit(&page, findings);
	page_print(out, &page);
	page_free(&page);
}
