// SPDX-License-Identifier: GPL-2.0
#include <linux/kthread.h>
#include <linux/sched/task.h>

#include "crew.h"

static int member(void *data)
{
	struct crew *crew = data;
	unsigned int i;

	/* Woken from another CPU, they would join in at any moment. */
	if (current == crew->threads[0])
		for (i = 1; i < crew->size; i++)
			wake_up_process(crew->threads[i]);

	crew->work(crew);
	if (++crew->finished == crew->size)
		complete(&crew->all_finished);
	return 0;
}

/* Has each of @size threads call @work, and returns when all have. */
int crew_run(struct crew *crew, unsigned int size, void (*work)(struct crew *crew))
{
	unsigned int made;
	int err = 0;

	if (!size || size > CREW_MAX)
		return -EINVAL;
	crew->work = work;
	crew->size = size;
	crew->finished = 0;
	init_completion(&crew->all_finished);

	for (made = 0; made < size; made++) {
		struct task_struct *thread = kthread_create(member, crew, "bench_crew/%u", made);

		err = PTR_ERR_OR_ZERO(thread);
		if (err)
			goto out;
		crew->threads[made] = get_task_struct(thread);
		kthread_bind(thread, cpumask_last(cpu_online_mask));
		sched_set_fifo(thread);
	}
	wake_up_process(crew->threads[0]);
	wait_for_completion(&crew->all_finished);
out:
	while (made--) {
		kthread_stop(crew->threads[made]);
		put_task_struct(crew->threads[made]);
	}
	return err;
}
