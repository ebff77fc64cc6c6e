// SPDX-License-Identifier: GPL-2.0
/*
 * Walking page tables that may be freed under us. A table is unlinked before it is freed, so an
 * entry is genuine if the one that led to it is still the same afterwards.
 */
#include <linux/mm.h>

#include "app/view.h"
#include "object/peek.h"

struct walk {
	const void *at;
	union {
		unsigned long word;
		pgd_t pgd;
		p4d_t p4d;
		pud_t pud;
		pmd_t pmd;
		pte_t pte;
	} entry;
};

/* A level that the build has folded away gives the address of the entry that we have. */
static __always_inline bool descend(struct walk *walk, const void *next)
{
	unsigned long word;

	if (next == &walk->entry)
		return true;
	word = lockstat_peek_word(next);
	smp_rmb(); /* that was read while its table was still linked */
	if (walk->at && lockstat_peek_word(walk->at) != walk->entry.word)
		return false;
	walk->at = next;
	walk->entry.word = word;
	return true;
}

/* Returns the frame, or 0. */
static unsigned long walk_down(struct walk *walk, struct mm_struct *mm, unsigned long address)
{
	if (!descend(walk, pgd_offset(mm, address)) || !pgd_present(walk->entry.pgd) ||
	    !descend(walk, p4d_offset_lockless((pgd_t *)walk->at, walk->entry.pgd, address)) ||
	    !p4d_present(walk->entry.p4d) ||
	    !descend(walk, pud_offset_lockless((p4d_t *)walk->at, walk->entry.p4d, address)) ||
	    !pud_present(walk->entry.pud))
		return 0;
	if (pud_leaf(walk->entry.pud))
		return pud_pfn(walk->entry.pud) + PHYS_PFN(address & ~PUD_MASK);

	if (!descend(walk, pmd_offset(&walk->entry.pud, address)) || !pmd_present(walk->entry.pmd))
		return 0;
	if (pmd_leaf(walk->entry.pmd))
		return pmd_pfn(walk->entry.pmd) + PHYS_PFN(address & ~PMD_MASK);

	if (!descend(walk, pte_offset_kernel(&walk->entry.pmd, address)) ||
	    !pte_present(walk->entry.pte))
		return 0;
	return pte_pfn(walk->entry.pte);
}

bool lockstat_view_page(const struct lockstat_view *view, unsigned long address,
			struct lockstat_page *page)
{
	struct walk walk = {};

	address = lockstat_user_data_address(address);
	if (address >= LOCKSTAT_USER_END)
		return false;
	page->pfn = walk_down(&walk, view->mm, address);
	page->is_executable = lockstat_entry_is_executable(walk.entry.word);
	return page->pfn && pfn_valid(page->pfn);
}

/* The page may have gone to another use while it was read. */
static bool copy_within_page(const struct lockstat_view *view, unsigned long *to,
			     unsigned long address, size_t bytes)
{
	struct lockstat_page before, after;

	if (!lockstat_view_page(view, address, &before) ||
	    !lockstat_peek_bytes(to, __va(PFN_PHYS(before.pfn)) + offset_in_page(address), bytes))
		return false;
	smp_rmb(); /* that was read before we look again */
	return lockstat_view_page(view, address, &after) && after.pfn == before.pfn;
}

size_t lockstat_view_copy(const struct lockstat_view *view, unsigned long *to,
			  unsigned long address, size_t count)
{
	size_t done = 0, words = 1;

	for (; done < count; done += words, address += words * sizeof(*to)) {
		if (view->is_own) {
			if (!lockstat_view_word(view, to + done, address))
				break;
			continue;
		}
		words = min(count - done, (PAGE_SIZE - offset_in_page(address)) / sizeof(*to));
		if (!copy_within_page(view, to + done, address, words * sizeof(*to)))
			break;
	}
	return done;
}

/*
 * The task's lock keeps its mm, and so its kernel stack too. A reference would leave us to tear down
 * a process that exits.
 */
bool lockstat_view_open(struct lockstat_view *view, struct task_struct *task)
{
	if (!spin_trylock(&task->alloc_lock))
		return false;
	if (!lockstat_has_program(task)) {
		task_unlock(task);
		return false;
	}
	*view = (struct lockstat_view){ task, task->mm };
	local_irq_disable();
	__release(&task->alloc_lock); /* sparse cannot follow a lock that only success keeps */
	return true;
}

void lockstat_view_close(const struct lockstat_view *view)
{
	__acquire(&view->task->alloc_lock);
	local_irq_enable();
	task_unlock(view->task);
}
