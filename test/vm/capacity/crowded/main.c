// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/kthread.h>
#include <linux/module.h>

#include "crowded.h"

static bool flows, ring, queues;
module_param(flows, bool, 0444);
module_param(ring, bool, 0444);
module_param(queues, bool, 0444);

static struct runner {
	struct task_struct *thread;
	void (*step)(void *data);
	void *data;
} runners[128];
static unsigned int runner_count;

static int repeat(void *data)
{
	const struct runner *runner = data;

	while (!kthread_should_stop()) {
		runner->step(runner->data);
		cond_resched();
	}
	return 0;
}

int keep_running(void (*step)(void *data), void *data, int cpu)
{
	struct runner *runner = &runners[runner_count];

	runner->step = step;
	runner->data = data;
	runner->thread = kthread_create(repeat, runner, "crowded");
	if (IS_ERR(runner->thread))
		return PTR_ERR(runner->thread);
	if (cpu >= 0)
		kthread_bind(runner->thread, cpu);
	runner_count++;
	wake_up_process(runner->thread);
	return 0;
}

static void stop_all(void)
{
	while (runner_count)
		kthread_stop(runners[--runner_count].thread);
	stop_queues();
	free_flows();
}

static int __init crowded_init(void)
{
	int error = (flows ? start_flows() : 0) ?: (ring ? start_ring() : 0) ?:
		    (queues ? start_queues() : 0);

	if (error)
		stop_all();
	return error;
}
module_init(crowded_init);

static void __exit crowded_exit(void)
{
	stop_all();
}
module_exit(crowded_exit);

MODULE_DESCRIPTION("Races that sampling by time alone would miss");
MODULE_LICENSE("Dual MIT/GPL");
