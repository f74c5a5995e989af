// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * Each of 64 queues has a timer and a thread. One handler takes no lock, and another takes its
 * neighbour's, which has the right class.
 */
#include <linux/cpumask.h>
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <linux/timer.h>

#include "crowded.h"

#define QUEUES 64
#define UNLOCKED_QUEUE 37
#define MISLOCKED_QUEUE 22
#define PERIOD (HZ / 25)
#define BATCH 8

struct queue {
	spinlock_t lock;
	struct timer_list timer;
	long racy_without_lock, racy_with_wrong_lock, safe;
};

static struct queue queues[QUEUES];
static unsigned int queue_count;

static void submit(void *data)
{
	struct queue *queue = data;
	unsigned int i;

	for (i = 0; i < BATCH; i++) {
		spin_lock_bh(&queue->lock);
		queue->racy_without_lock++;
		queue->racy_with_wrong_lock++;
		queue->safe++;
		spin_unlock_bh(&queue->lock);
	}
	schedule_timeout_interruptible(PERIOD);
}

static noinline void complete_one(struct queue *queue)
{
	struct queue *guard = queue == &queues[MISLOCKED_QUEUE] ? queue + 1 : queue;
	bool locks = queue != &queues[UNLOCKED_QUEUE];

	OPTIMIZER_HIDE_VAR(locks);
	if (locks)
		spin_lock(&queue->lock);
	queue->racy_without_lock--;
	OPTIMIZER_HIDE_VAR(locks);
	if (locks)
		spin_unlock(&queue->lock);

	spin_lock(&guard->lock);
	queue->racy_with_wrong_lock--;
	spin_unlock(&guard->lock);

	spin_lock(&queue->lock);
	queue->safe--;
	spin_unlock(&queue->lock);
}

static void handle(struct timer_list *timer)
{
	unsigned int i;

	for (i = 0; i < BATCH; i++)
		complete_one(container_of(timer, struct queue, timer));
	mod_timer(timer, jiffies + PERIOD);
}

int start_queues(void)
{
	unsigned int i;
	int error = 0;

	for (i = 0; i < QUEUES; i++)
		spin_lock_init(&queues[i].lock);
	while (!error && queue_count < QUEUES) {
		struct queue *queue = &queues[queue_count++];

		timer_setup(&queue->timer, handle, TIMER_PINNED);
		queue->timer.expires = jiffies + PERIOD;
		add_timer_on(&queue->timer, queue_count % num_online_cpus());
		error = keep_running(submit, queue, (queue_count + 1) % num_online_cpus());
	}
	return error;
}

void stop_queues(void)
{
	while (queue_count)
		del_timer_sync(&queues[--queue_count].timer);
}
