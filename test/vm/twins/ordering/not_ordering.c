// SPDX-License-Identifier: MIT OR GPL-2.0
/* What looks as if it ordered two accesses, and does not. */
#include <linux/completion.h>
#include <linux/etherdevice.h>
#include <linux/workqueue.h>

#include "../harness.h"

struct plain_atomic {
	spinlock_t lock;
	atomic_t relaxed, released;
	int racy, safe;
};

static void write_then_set(struct plain_atomic *s)
{
	if (!atomic_read_acquire(&s->released) && s->safe < 1) {
		s->safe++;
		atomic_set_release(&s->released, 1);
		s->racy++;
		atomic_set(&s->relaxed, 1);
	}
}

static void read_when_set(struct plain_atomic *s)
{
	locked(s) {
		if (atomic_fetch_add(0, &s->released))
			consume(s->safe);
		if (atomic_fetch_add(0, &s->relaxed))
			consume(s->racy);
	}
}

/* The completion is used up before the wait that is meant to follow the work. */
struct timed_out {
	spinlock_t lock;
	struct completion done;
	struct work_struct work;
	int racy;
};

static void complete_and_reset(struct work_struct *work)
{
	struct timed_out *s = container_of(work, struct timed_out, work);

	locked(s)
		s->racy++;
	complete(&s->done);
	reinit_completion(&s->done);
}

static int timed_out_setup(struct timed_out *s)
{
	init_completion(&s->done);
	INIT_WORK(&s->work, complete_and_reset);
	return 0;
}

static void wait_in_vain(struct timed_out *s)
{
	queue_work(system_unbound_wq, &s->work);
	msleep(50);
	if (!wait_for_completion_timeout(&s->done, 1))
		s->racy++;
	flush_work(&s->work);
}

struct poll_tail {
	spinlock_t lock;
	struct net_device *dev;
	struct napi_struct napi;
	int racy, safe;
};

static int poll_past_the_end(struct napi_struct *napi, int budget)
{
	struct poll_tail *s = container_of(napi, struct poll_tail, napi);

	locked(s)
		s->safe++;
	if (napi_complete_done(napi, 0)) {
		locked(s)
			s->racy++;
	}
	return 0;
}

static int poll_tail_setup(struct poll_tail *s)
{
	s->dev = alloc_etherdev(0);
	if (!s->dev)
		return -ENOMEM;
	netif_napi_add(s->dev, &s->napi, poll_past_the_end);
	napi_enable(&s->napi);
	return 0;
}

static void poll_then_disable(struct poll_tail *s)
{
	local_bh_disable();
	napi_schedule(&s->napi);
	local_bh_enable();
	napi_disable(&s->napi);
	s->safe++;
	s->racy++;
	napi_enable(&s->napi);
}

static void poll_tail_teardown(struct poll_tail *s)
{
	napi_disable(&s->napi);
	netif_napi_del(&s->napi);
	free_netdev(s->dev);
}

/* Many addresses and a barrier do not make a ring: no cursor leads to these fields. */
struct queue {
	int racy;
};

struct many_queues {
	spinlock_t lock;
	struct queue queues[16];
};

static void check_queues(struct many_queues *s)
{
	struct queue *queue;

	for (queue = s->queues; queue < s->queues + ARRAY_SIZE(s->queues); queue++) {
		/* As a driver does before it asks whether a queue has room. */
		smp_mb();
		consume(queue->racy);
	}
}

static void fill_queues(struct many_queues *s)
{
	struct queue *queue;

	for (queue = s->queues; queue < s->queues + ARRAY_SIZE(s->queues); queue++) {
		locked(s)
			queue->racy++;
	}
}

const struct twin not_ordering_twins[] = {
	RARE_TWIN(plain_atomic, NULL, read_when_set, write_then_set, NULL),
	TWIN(timed_out, timed_out_setup, wait_in_vain, NULL, NULL),
	TWIN(poll_tail, poll_tail_setup, poll_then_disable, NULL, poll_tail_teardown),
	TWIN(many_queues, NULL, check_queues, fill_queues, NULL),
	{}
};
