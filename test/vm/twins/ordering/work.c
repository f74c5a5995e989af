// SPDX-License-Identifier: MIT OR GPL-2.0
/* Queueing, flushing and cancelling work. */
#include <linux/workqueue.h>

#include "../harness.h"

struct flushed_work {
	spinlock_t lock;
	struct work_struct work, bystander;
	int racy, safe;
};

static void flushed_function(struct work_struct *work)
{
	struct flushed_work *s = container_of(work, struct flushed_work, work);

	write_both_locked(s);
}

static void bystander_function(struct work_struct *work)
{
}

static int flushed_setup(struct flushed_work *s)
{
	INIT_WORK(&s->work, flushed_function);
	INIT_WORK(&s->bystander, bystander_function);
	return 0;
}

static void flush_wrong_then_right(struct flushed_work *s)
{
	s->safe++;
	queue_work(system_unbound_wq, &s->work);
	queue_work(system_unbound_wq, &s->bystander);
	flush_work(&s->bystander);
	s->racy++;
	flush_work(&s->work);
	s->safe++;
}

struct cancelled_work {
	spinlock_t lock;
	struct delayed_work work;
	int racy, safe;
};

static void periodic_function(struct work_struct *work)
{
	struct cancelled_work *s = container_of(work, struct cancelled_work, work.work);

	write_both_locked(s);
	schedule_delayed_work(&s->work, HZ / 50);
}

static int cancelled_setup(struct cancelled_work *s)
{
	INIT_DELAYED_WORK(&s->work, periodic_function);
	return 0;
}

static void cancel_then_wait(struct cancelled_work *s)
{
	s->safe++;
	schedule_delayed_work(&s->work, 1);
	msleep(70);
	cancel_delayed_work(&s->work);
	s->racy++;
	cancel_delayed_work_sync(&s->work);
	s->safe++;
}

/* Flushing a queue waits for its own items, and for no other queue's. */
struct flushed_queue {
	spinlock_t lock;
	struct workqueue_struct *queue;
	struct work_struct inside, outside;
	int racy, safe;
};

static void inside_function(struct work_struct *work)
{
	struct flushed_queue *s = container_of(work, struct flushed_queue, inside);

	locked(s)
		s->safe++;
}

static void outside_function(struct work_struct *work)
{
	struct flushed_queue *s = container_of(work, struct flushed_queue, outside);

	locked(s)
		s->racy++;
}

static int flushed_queue_setup(struct flushed_queue *s)
{
	INIT_WORK(&s->inside, inside_function);
	INIT_WORK(&s->outside, outside_function);
	s->queue = alloc_workqueue("twin_flushed", WQ_UNBOUND, 0);
	return s->queue ? 0 : -ENOMEM;
}

static void flush_own_queue(struct flushed_queue *s)
{
	queue_work(system_unbound_wq, &s->outside);
	queue_work(s->queue, &s->inside);
	flush_workqueue(s->queue);
	s->safe++;
	s->racy++;
	flush_work(&s->outside);
}

static void flushed_queue_teardown(struct flushed_queue *s)
{
	destroy_workqueue(s->queue);
}

struct ordered_queue {
	spinlock_t lock;
	struct workqueue_struct *queue, *other_queue;
	struct work_struct careful, on_same_queue, on_other_queue;
	int racy, safe;
};

static void careful_function(struct work_struct *work)
{
	struct ordered_queue *s = container_of(work, struct ordered_queue, careful);

	write_both_locked(s);
}

static void same_queue_function(struct work_struct *work)
{
	container_of(work, struct ordered_queue, on_same_queue)->safe++;
}

static void other_queue_function(struct work_struct *work)
{
	container_of(work, struct ordered_queue, on_other_queue)->racy++;
}

static int ordered_setup(struct ordered_queue *s)
{
	INIT_WORK(&s->careful, careful_function);
	INIT_WORK(&s->on_same_queue, same_queue_function);
	INIT_WORK(&s->on_other_queue, other_queue_function);
	s->queue = alloc_ordered_workqueue("twin_ordered", 0);
	if (!s->queue)
		return -ENOMEM;
	s->other_queue = create_singlethread_workqueue("twin_other");
	if (!s->other_queue) {
		destroy_workqueue(s->queue);
		return -ENOMEM;
	}
	return 0;
}

static void queue_careful(struct ordered_queue *s)
{
	queue_work(s->queue, &s->careful);
}

static void queue_lockless(struct ordered_queue *s)
{
	queue_work(s->queue, &s->on_same_queue);
	queue_work(s->other_queue, &s->on_other_queue);
}

static void ordered_teardown(struct ordered_queue *s)
{
	destroy_workqueue(s->queue);
	destroy_workqueue(s->other_queue);
}

const struct twin work_twins[] = {
	TWIN(flushed_work, flushed_setup, flush_wrong_then_right, NULL, NULL),
	RARE_TWIN(cancelled_work, cancelled_setup, NULL, cancel_then_wait, NULL),
	TWIN(flushed_queue, flushed_queue_setup, flush_own_queue, NULL, flushed_queue_teardown),
	RARE_TWIN(ordered_queue, ordered_setup, queue_careful, queue_lockless, ordered_teardown),
	{}
};
