// SPDX-License-Identifier: MIT
/* The ways to hold a lock. */
#include <linux/cleanup.h>
#include <linux/netdevice.h>
#include <linux/rtnetlink.h>

#include <linux/serial_core.h>

#include "patterns.h"

struct locks {
	spinlock_t lock;
	struct mutex mutex;
	struct rw_semaphore rwsem;
	unsigned long state;
	int safe_same_name;
	int racy_plain, racy_after_unlock, racy_under_other_lock;
	int safe_in_guard, racy_after_scoped_guard;
	int safe_after_trylock, racy_after_failed_trylock;
	int safe_after_wrapper, racy_after_failed_wrapper;
	int safe_under_passed_lock;
	int safe_read_shared, racy_write_shared;
	int safe_under_rtnl, safe_under_bit, safe_by_either_lock;
};

RULE(locks, safe_same_name)

RULE(locks, racy_plain)
ENTRY(locks, plain) { s->racy_plain = 0; }

RULE(locks, racy_after_unlock)
ENTRY(locks, after_unlock)
{
	spin_lock(&s->lock);
	spin_unlock(&s->lock);
	s->racy_after_unlock = 0;
}

RULE(locks, racy_under_other_lock)
ENTRY(locks, other_lock)
{
	mutex_lock(&s->mutex);
	s->racy_under_other_lock = 0;
	mutex_unlock(&s->mutex);
}

RULE(locks, safe_in_guard)
ENTRY(locks, in_guard)
{
	guard(spinlock_irqsave)(&s->lock);
	s->safe_in_guard = 0;
}

RULE(locks, racy_after_scoped_guard)
ENTRY(locks, after_scoped_guard)
{
	scoped_guard(spinlock, &s->lock)
		s->safe_in_guard = 1;
	s->racy_after_scoped_guard = 0;
}

RULE(locks, safe_after_trylock)
RULE(locks, racy_after_failed_trylock)
ENTRY(locks, tries)
{
	if (!spin_trylock(&s->lock)) {
		s->racy_after_failed_trylock = 0;
		return;
	}
	s->safe_after_trylock = 0;
	spin_unlock(&s->lock);
}

static int enter(struct locks *s)
{
	if (mutex_lock_interruptible(&s->mutex))
		return -ERESTARTSYS;
	return 0;
}

static void leave(struct locks *s) { mutex_unlock(&s->mutex); }

RULE_WITH(locks, safe_after_wrapper, mutex_lock(&s->mutex), leave(s))
RULE_WITH(locks, racy_after_failed_wrapper, mutex_lock(&s->mutex), leave(s))
ENTRY(locks, wrapped)
{
	if (enter(s) < 0) {
		s->racy_after_failed_wrapper = 0;
		return;
	}
	s->safe_after_wrapper = 0;
	leave(s);
}

static void set_under(spinlock_t *lock, int *member)
{
	spin_lock(lock);
	*member = 0;
	spin_unlock(lock);
}

RULE(locks, safe_under_passed_lock)
ENTRY(locks, passes_lock) { set_under(&s->lock, &s->safe_under_passed_lock); }

RULE_WITH(locks, safe_read_shared, down_write(&s->rwsem), up_write(&s->rwsem))
ENTRY(locks, shares)
{
	down_read(&s->rwsem);
	show(s->safe_read_shared + s->racy_write_shared);
	up_read(&s->rwsem);
}

RULE_WITH(locks, racy_write_shared, down_write(&s->rwsem), up_write(&s->rwsem))
ENTRY(locks, writes_while_sharing)
{
	down_read(&s->rwsem);
	s->racy_write_shared++;
	up_read(&s->rwsem);
}

RULE_WITH(locks, safe_under_rtnl, rtnl_lock(); spin_lock(&s->lock), spin_unlock(&s->lock); rtnl_unlock())
static int change_mtu(struct net_device *dev, int mtu)
{
	struct locks *s = netdev_priv(dev);

	s->safe_under_rtnl = mtu;
	return 0;
}
const struct net_device_ops device_ops = { .ndo_change_mtu = change_mtu };

#define CLAIM() do { if (test_and_set_bit(1, &s->state)) return; } while (0)
RULE_WITH(locks, safe_under_bit, CLAIM(); spin_lock(&s->lock), spin_unlock(&s->lock); clear_bit(1, &s->state))
ENTRY(locks, claims)
{
	CLAIM();
	s->safe_under_bit = 0;
	clear_bit(1, &s->state);
}

RULE_WITH(locks, safe_by_either_lock, mutex_lock(&s->mutex); spin_lock(&s->lock), spin_unlock(&s->lock); leave(s))
ENTRY(locks, reads_under_mutex)
{
	guard(mutex)(&s->mutex);
	show(s->safe_by_either_lock);
}

/* The core holds the port's lock around start_tx(). It is the first member, and a helper takes it. */
struct serial { struct uart_port port; spinlock_t own; int safe_under_port_lock, racy_beside_port_lock; };
#define SERIAL(port) container_of(port, struct serial, port)

static void starts_tx(struct uart_port *port) { SERIAL(port)->safe_under_port_lock++; }
static void throttles(struct uart_port *port) { SERIAL(port)->racy_beside_port_lock++; }
static void breaks(struct uart_port *port, int on)
{
	uart_port_lock(port);
	scoped_guard(spinlock, &SERIAL(port)->own)
		SERIAL(port)->safe_under_port_lock++;
	SERIAL(port)->racy_beside_port_lock++;
	uart_port_unlock(port);
}
const struct uart_ops serial_ops = { .start_tx = starts_tx, .throttle = throttles, .break_ctl = breaks };
