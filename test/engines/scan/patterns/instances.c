// SPDX-License-Identifier: MIT
/* Two objects of one type, each beside a variant in which the two sides have the same one. */
#include <linux/interrupt.h>
#include <linux/netdevice.h>

#include <linux/interrupt.h>

#include "patterns.h"

struct queue { int hidden_in_other_queue, racy_in_same_queue; };
struct ring { int hidden_in_other_ring, racy_however_deep; };
struct admin { struct ring in, out; };
struct job { struct list_head node; int hidden_once_unlinked; };
struct waiter { struct list_head racy_node; };
struct buffer { int hidden_in_own_buffer, racy_in_current_buffer; };
struct slot { int hidden_in_slot; };

struct instances {
	spinlock_t lock;
	struct queue rx, tx;
	struct admin admin;
	struct list_head jobs, waiters;
	struct buffer *active;
	struct slot slots[8];
	unsigned int head, tail;
};

ENTRY(instances, receives)
{
	guard(spinlock)(&s->lock);
	s->rx.hidden_in_other_queue++;
	s->rx.racy_in_same_queue++;
}
ENTRY(instances, sends) { s->tx.hidden_in_other_queue++; s->rx.racy_in_same_queue++; }

static void counts_in(struct admin *admin) { admin->in.racy_however_deep++; }
ENTRY(instances, takes_reply)
{
	guard(spinlock)(&s->lock);
	s->admin.in.hidden_in_other_ring++;
	s->admin.in.racy_however_deep++;
}
ENTRY(instances, commands) { s->admin.out.hidden_in_other_ring++; counts_in(&s->admin); }

ENTRY(instances, ages_jobs)
{
	struct job *job;

	guard(spinlock)(&s->lock);
	list_for_each_entry(job, &s->jobs, node)
		job->hidden_once_unlinked++;
}

ENTRY(instances, takes_job)
{
	struct job *job;

	spin_lock(&s->lock);
	job = list_first_entry(&s->jobs, struct job, node);
	list_del(&job->node);
	spin_unlock(&s->lock);
	job->hidden_once_unlinked++;
}

#define DROPS_WAITERS(s)							\
	struct waiter *waiter, *next;						\
										\
	list_for_each_entry_safe(waiter, next, &s->waiters, racy_node)		\
		list_del_init(&waiter->racy_node)
ENTRY(instances, wakes_waiters) { guard(spinlock)(&s->lock); DROPS_WAITERS(s); }
ENTRY(instances, aborts_waiters) { DROPS_WAITERS(s); }

struct buffer *from_pool(void);
ENTRY(instances, fills_active)
{
	guard(spinlock)(&s->lock);
	s->active->hidden_in_own_buffer++;
	s->active->racy_in_current_buffer++;
}
ENTRY(instances, uses_pool) { from_pool()->hidden_in_own_buffer++; }
ENTRY(instances, uses_active) { READ_ONCE(s->active)->racy_in_current_buffer++; }

static netdev_tx_t fills_slot(struct sk_buff *skb, struct net_device *dev)
{
	struct instances *s = netdev_priv(dev);

	guard(spinlock)(&s->lock);
	s->slots[s->head++ % 8].hidden_in_slot = 1;
	return NETDEV_TX_OK;
}
const struct net_device_ops ring_ops = { .ndo_start_xmit = fills_slot };

static irqreturn_t empties_slot(int irq, void *data)
{
	struct instances *s = data;

	show(s->slots[s->tail++ % 8].hidden_in_slot);
	return IRQ_HANDLED;
}
ENTRY(instances, wants_completions) { show(request_irq(1, empties_slot, 0, "ring", s)); }

/* A node's lock is that of the list which the other side puts it on. */
struct frame { struct list_head racy_link; };
struct camera { spinlock_t lock; struct list_head racy_frames; };
struct camera *the_camera(void);

ENTRY(frame, queues_frame)
{
	struct camera *camera = the_camera();

	spin_lock(&camera->lock);
	list_add_tail(&s->racy_link, &camera->racy_frames);
	spin_unlock(&camera->lock);
}
ENTRY(camera, takes_frame)
{
	if (!list_empty(&s->racy_frames))
		list_del(&list_first_entry(&s->racy_frames, struct frame, racy_link)->racy_link);
}

/* A ring whose consumer is a tasklet, which gets its object as a number. */
struct event { int hidden_behind_own_cursor, racy_behind_any_index; };
struct events { spinlock_t lock; struct tasklet_struct tasklet; struct event ring[8]; unsigned int in, out; };

static void consumes(unsigned long data)
{
	struct events *s = (struct events *)data;

	s->ring[READ_ONCE(s->out) % 8].hidden_behind_own_cursor++;
	WRITE_ONCE(s->out, s->out + 1);
}
ENTRY(events, makes_consumer) { tasklet_init(&s->tasklet, consumes, (unsigned long)s); }
ENTRY(events, produces)
{
	guard(spinlock)(&s->lock);
	s->ring[s->in % 8].hidden_behind_own_cursor++;
	s->ring[s->in % 8].racy_behind_any_index++;
	s->in++;
}
ENTRY(events, alters_event) { s->ring[command % 8].racy_behind_any_index++; }
