// SPDX-License-Identifier: MIT
/* Objects that change hands, each beside a variant in which they do not. */
#include <linux/interrupt.h>
#include <linux/netdevice.h>
#include <linux/seq_file.h>
#include <linux/usb.h>

#include "patterns.h"

struct owned {
	spinlock_t lock;
	struct mutex io, unrelated;
	struct urb *urb;
	struct completion done;
	int users;
	int hidden_before_submit, hidden_after_failure, hidden_after_kill;
	int racy_after_submit, racy_count_before_submit;
	int hidden_while_awaited, racy_under_other_mutex;
	int hidden_for_first_user, racy_for_every_user, hidden_after_last_user;
	int hidden_before_start, racy_after_start;
	struct mutex table;
	int hidden_while_iterating;
};

#define COMPLETION(name)							\
	static void name(struct urb *urb)					\
	{									\
		struct owned *s = urb->context;					\
										\
		guard(spinlock)(&s->lock);					\
		s->hidden_before_submit = s->hidden_after_failure = urb->status; \
		s->hidden_after_kill = s->racy_after_submit = urb->status;	\
		s->racy_count_before_submit--;					\
	}									\
	ENTRY(owned, name##_is_set) { s->urb->complete = name; }
COMPLETION(first_completion)
COMPLETION(second_completion)

ENTRY(owned, submits)
{
	s->hidden_before_submit = 1;
	s->racy_count_before_submit++;
	if (usb_submit_urb(s->urb, GFP_KERNEL))
		s->hidden_after_failure = 1;
	else
		s->racy_after_submit = 1;
}

ENTRY(owned, kills)
{
	usb_kill_urb(s->urb);
	s->hidden_after_kill = 0;
}

static void awaited(struct urb *urb)
{
	struct owned *s = urb->context;

	s->hidden_while_awaited = s->racy_under_other_mutex = urb->status;
	complete(&s->done);
}

RULE_WITH(owned, hidden_while_awaited, mutex_lock(&s->io), mutex_unlock(&s->io))
RULE_WITH(owned, racy_under_other_mutex, mutex_lock(&s->unrelated), mutex_unlock(&s->unrelated))
ENTRY(owned, awaited_is_set) { s->urb->complete = awaited; }
ENTRY(owned, submits_and_waits)
{
	guard(mutex)(&s->io);
	if (!usb_submit_urb(s->urb, GFP_KERNEL))
		wait_for_completion(&s->done);
}

RULE(owned, hidden_for_first_user)
RULE(owned, racy_for_every_user)
RULE(owned, hidden_after_last_user)

static int user_comes(struct inode *inode, struct file *file)
{
	struct owned *s = inode->i_private;

	guard(mutex)(&s->io);
	if (!s->users++)
		s->hidden_for_first_user = 0;
	s->racy_for_every_user = 0;
	return 0;
}

static int user_goes(struct inode *inode, struct file *file)
{
	struct owned *s = inode->i_private;

	guard(mutex)(&s->io);
	if (!--s->users)
		s->hidden_after_last_user = 0;
	return 0;
}

const struct file_operations users_ops = { .open = user_comes, .release = user_goes };

#define HANDLER(name)					\
	static irqreturn_t name(int irq, void *data)	\
	{						\
		struct owned *s = data;			\
							\
		guard(spinlock)(&s->lock);		\
		s->hidden_before_start++;		\
		s->racy_after_start++;			\
		return IRQ_HANDLED;			\
	}
HANDLER(receives)
HANDLER(has_sent)

static int starts(struct net_device *dev)
{
	struct owned *s = netdev_priv(dev);

	if (request_irq(1, receives, 0, "rx", s) || request_irq(2, has_sent, 0, "tx", s))
		return -EBUSY;
	s->hidden_before_start = 0;
	netif_start_queue(dev);
	s->racy_after_start = 0;
	return 0;
}

const struct net_device_ops starting_ops = { .ndo_open = starts };

RULE_WITH(owned, hidden_while_iterating, mutex_lock(&s->table), mutex_unlock(&s->table))

static void *first_row(struct seq_file *file, loff_t *position)
{
	struct owned *s = file->private;

	mutex_lock(&s->table);
	return s;
}

static int show_row(struct seq_file *file, void *row)
{
	show(((struct owned *)row)->hidden_while_iterating);
	return 0;
}

const struct seq_operations rows_ops = { .start = first_row, .show = show_row };
